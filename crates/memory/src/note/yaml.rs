//! Front matter to values and back.
//!
//! Scalars are read as the text that was written, so that `value: no` or `id: 1.10` means what it says. Aliases are
//! refused, since a few lines of them can stand for gigabytes.

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Value};

const MAX_DEPTH: usize = 32;
/// What YAML 1.1 reads as something other than text.
const KEYWORDS: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];

/// A collection that has begun, with the key whose value comes next.
enum Open {
    List(Vec<Value>),
    Mapping(Map<String, Value>, Option<String>),
}

/// An error names its line, counting `lines_above` too.
pub(super) fn parse(text: &str, lines_above: usize) -> Result<Map<String, Value>, String> {
    let at = |line: usize, cause: &str| format!("line {}: {cause}", line + lines_above);
    let mut open = vec![Open::List(Vec::new())];
    for parsed in Parser::new_from_str(text) {
        let (event, span) = parsed.map_err(|error| at(error.marker().line(), error.info()))?;
        take(&mut open, event).map_err(|cause| at(span.start.line(), &cause))?;
    }
    let Some(Open::List(documents)) = open.pop() else { unreachable!("the parser closes what it opens") };
    match documents.into_iter().next() {
        Some(Value::Object(fields)) => Ok(fields),
        Some(Value::Null) | None => Ok(Map::new()),
        Some(_) => Err("its front matter is not a list of `key: value` lines".to_owned()),
    }
}

fn take(open: &mut Vec<Open>, event: Event) -> Result<(), String> {
    let value = match event {
        Event::Alias(_) => return Err("YAML aliases are not read; write the value out".to_owned()),
        Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > MAX_DEPTH => {
            return Err("it is nested too deeply".to_owned());
        }
        Event::SequenceStart(..) | Event::MappingStart(..) => {
            let is_list = matches!(event, Event::SequenceStart(..));
            open.push(if is_list { Open::List(Vec::new()) } else { Open::Mapping(Map::new(), None) });
            return Ok(());
        }
        Event::Scalar(text, ScalarStyle::Plain, ..) if ["", "~", "null"].contains(&&*text) => Value::Null,
        Event::Scalar(text, ..) => text.into(),
        Event::SequenceEnd | Event::MappingEnd => match open.pop().expect("the parser opens what it closes") {
            Open::List(items) => items.into(),
            Open::Mapping(fields, _) => fields.into(),
        },
        _ => return Ok(()),
    };
    match open.last_mut().expect("the list of documents stays open") {
        Open::List(items) => items.push(value),
        Open::Mapping(fields, key) => match key.take() {
            Some(key) => drop(fields.insert(key, value)),
            // A template's `{{date}}` has a mapping for a key.
            None => match value.as_str().map_or_else(|| value.to_string(), str::to_owned) {
                name if fields.contains_key(&name) => return Err(format!("the key `{name}` stands twice")),
                name => *key = Some(name),
            },
        },
    }
    Ok(())
}

/// The lines of one key.
pub(super) fn entry(key: &str, value: &Value) -> String {
    match value.as_array() {
        Some(items) if !items.is_empty() => format!("{key}:\n{}", list(items, "")),
        _ => format!("{key}: {}\n", scalar(value)),
    }
}

/// The lines of a list's items.
pub(super) fn list(items: &[Value], indent: &str) -> String {
    let item = |item: &Value| match item.as_object() {
        Some(fields) => {
            let lines: Vec<_> = fields.iter().map(|(key, value)| format!("{key}: {}", scalar(value))).collect();
            format!("{indent}- {}\n", lines.join(&format!("\n{indent}  ")))
        }
        None => format!("{indent}- {}\n", scalar(item)),
    };
    items.iter().map(item).collect()
}

/// Plain where no reader could take it for anything but this text, and otherwise as JSON, which is YAML too.
fn scalar(value: &Value) -> String {
    let is_plain = |text: &&str| {
        text.starts_with(char::is_alphabetic)
            && !text.ends_with(' ')
            && text.chars().all(|letter| letter.is_alphanumeric() || " _-./".contains(letter))
            && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text))
    };
    value.as_str().filter(is_plain).map_or_else(|| value.to_string().chars().map(escaped).collect(), str::to_owned)
}

/// JSON leaves some characters as they are that YAML forbids, or takes for line ends.
fn escaped(letter: char) -> String {
    let is_special =
        letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    if is_special { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() }
}
