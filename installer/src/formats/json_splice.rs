//! Adds to and takes from JSON with comments, leaving every other byte as it is.

use std::ops::Range;

use graphflow_base::jsonc::OPTIONS;
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy};
use serde::Serialize;
use serde_json::Value;

use super::{BOM, Refusal, Traces, in_style_of, spliced};

/// The trace of a text that held no value at all.
const NO_VALUE: &str = "no value";

/// Keys and, in arrays, positions.
pub(super) type Path<'a> = &'a [&'a str];

pub(super) struct Document {
    has_bom: bool,
    text: String,
}

/// Where a value stands, with its key if it has one, and where its members or items do.
struct Outline {
    whole: Range<usize>,
    value: Range<usize>,
    key: String,
    children: Vec<Outline>,
}

impl Outline {
    fn of(node: &Node, start: usize, key: String) -> Outline {
        let children = match node {
            Node::Object(object) => object
                .properties
                .iter()
                .map(|it| Outline::of(&it.value, it.start(), it.name.as_str().to_owned()))
                .collect(),
            Node::Array(array) => {
                array.elements.iter().enumerate().map(|(at, it)| Outline::of(it, it.start(), at.to_string())).collect()
            }
            _ => Vec::new(),
        };
        Outline { whole: start..node.end(), value: node.start()..node.end(), key, children }
    }

    /// Of two members with one key, hosts take the last.
    fn find(self, path: Path) -> Option<Outline> {
        path.iter().try_fold(self, |outline, key| outline.children.into_iter().rfind(|child| child.key == *key))
    }
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Document, Refusal> {
        let document = Document { has_bom: text.starts_with(BOM), text: text.trim_start_matches(BOM).to_owned() };
        match jsonc_parser::parse_to_ast(&document.text, &CollectOptions::default(), &OPTIONS) {
            Ok(parsed) if parsed.value.as_ref().is_none_or(|root| root.as_object().is_some()) => Ok(document),
            Ok(_) => Err(Refusal("it is not a JSON object".to_owned())),
            Err(error) => Err(Refusal(format!("it is not valid JSON: {error}"))),
        }
    }

    pub(super) fn into_text(self) -> String {
        [if self.has_bom { BOM } else { "" }, &self.text].concat()
    }

    fn outline(&self, path: Path) -> Option<Outline> {
        let root = jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &OPTIONS).ok()?.value?;
        Outline::of(&root, root.start(), String::new()).find(path)
    }

    pub(super) fn get(&self, path: Path) -> Option<Value> {
        jsonc_parser::parse_to_serde_value(&self.text[self.outline(path)?.value], &OPTIONS).ok()
    }

    /// Makes the objects on the way, if need be.
    pub(super) fn set(&mut self, path: Path, value: &Value, traces: &mut Traces) -> Result<(), Refusal> {
        match (self.outline(path), path.split_last()) {
            (Some(_), _) if self.get(path).as_ref() == Some(value) => {}
            (Some(old), _) => {
                self.text = spliced(&self.text, old.value, &self.rendered(value, self.indent_at(old.whole.start)))
            }
            (None, None) => {
                traces.insert(NO_VALUE.to_owned(), String::new());
                self.text = super::with_lines(&self.text, &self.rendered(value, "").replace('\r', ""));
            }
            (None, Some((key, parent))) => match self.get(parent) {
                None => self.set(parent, &serde_json::json!({*key: value}), traces)?,
                Some(Value::Object(_)) => self.append(parent, Some(key), value, traces),
                Some(_) => return Err(Refusal(format!("`{}` is not an object", parent.join(".")))),
            },
        }
        Ok(())
    }

    pub(super) fn push(&mut self, path: Path, item: &Value, traces: &mut Traces) -> Result<(), Refusal> {
        match self.get(path) {
            None => self.set(path, &serde_json::json!([item]), traces),
            Some(Value::Array(_)) => {
                self.append(path, None, item, traces);
                Ok(())
            }
            Some(_) => Err(Refusal(format!("`{}` is not a list", path.join(".")))),
        }
    }

    /// After the last child and its comments, in the container's own style.
    fn append(&mut self, path: Path, key: Option<&str>, value: &Value, traces: &mut Traces) {
        let container = self.outline(path).expect("the caller has found it");
        let inside = container.value.start + 1..container.value.end - 1;
        let interior = &self.text[inside.clone()];
        let (end, is_blank) = (inside.start + interior.trim_end().len(), interior.trim().is_empty());
        let closes_on_own_line = self.text[end..inside.end].contains('\n');
        let outer = self.indent_at(container.whole.start);
        let first_indent = container
            .children
            .first()
            .map(|first| self.indent_at(first.whole.start))
            .filter(|it| it.len() > outer.len());
        let indent = first_indent.map_or_else(|| [outer, self.indent_unit()].concat(), str::to_owned);
        let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let mut addition = match is_blank || closes_on_own_line {
            true => in_style_of(&self.text, &format!("\n{indent}{label}")) + &self.rendered(value, &indent),
            false => format!(" {label}{value}"),
        };
        if is_blank {
            traces.insert(path.join("/"), interior.to_owned());
            addition +=
                &if closes_on_own_line { String::new() } else { in_style_of(&self.text, &format!("\n{outer}")) };
        }
        let last = container.children.last().map(|last| last.whole.end);
        let has_trailing_comma = last.is_some_and(|last| self.comma_in(last..inside.end).is_some());
        self.text.insert_str(end, &(addition + if has_trailing_comma { "," } else { "" }));
        last.filter(|_| !has_trailing_comma).into_iter().for_each(|last| self.text.insert(last, ','));
    }

    /// Also takes out the containers that this leaves empty, unless they were there before us.
    pub(super) fn remove(&mut self, path: Path, traces: &mut Traces) {
        let Some((key, parent_path)) = path.split_last() else { return self.remove_root(traces) };
        let Some(parent) = self.outline(parent_path) else { return };
        let Some(position) = parent.children.iter().rposition(|child| child.key == *key) else { return };
        let child = &parent.children[position].whole;
        let next = parent.children.get(position + 1).map_or(parent.value.end - 1, |next| next.whole.start);
        let previous = position.checked_sub(1).map(|before| parent.children[before].whole.end..child.start);
        let comma = self.comma_in(child.end..next).or_else(|| self.comma_in(previous?));
        let mut start = self.text[..child.start].trim_end().len();
        let rest_of_line = self.text[child.end..].lines().next().unwrap_or_default();
        // What follows on our line must not end up behind a line comment.
        if !rest_of_line.trim_matches([',', ' ', '\t']).is_empty() && self.text[start..child.start].contains('\n') {
            start = child.start;
        }
        let mut cuts: Vec<_> =
            comma.map(|at| at..at + 1).into_iter().chain(std::iter::once(start..child.end)).collect();
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        cuts.into_iter().for_each(|cut| self.text.replace_range(cut, ""));

        let parent = self.outline(parent_path).expect("only a child was taken out").value;
        let inside = parent.start + 1..parent.end - 1;
        if self.text[inside.clone()].trim().is_empty() {
            match traces.remove(&parent_path.join("/")) {
                Some(interior) => self.text.replace_range(inside, &interior),
                None => self.remove(parent_path, traces),
            }
        }
    }

    fn remove_root(&mut self, traces: &mut Traces) {
        let root = self.outline(&[]).expect("its last member was just taken out").value;
        self.text = match traces.remove(NO_VALUE) {
            Some(_) => super::without_lines(&self.text, root),
            None => spliced(&self.text, root, "{}"),
        };
    }

    /// The comma between two values, where only blanks and comments stand beside it.
    fn comma_in(&self, gap: Range<usize>) -> Option<usize> {
        let text = format!("[0{}0]", &self.text[gap.clone()]);
        let collect = CollectOptions { comments: CommentCollectionStrategy::Off, tokens: true };
        let tokens = jsonc_parser::parse_to_ast(&text, &collect, &OPTIONS).ok()?.tokens?;
        tokens.iter().find(|token| token.token == Token::Comma).map(|token| gap.start + token.range.start - 2)
    }

    fn indent_at(&self, offset: usize) -> &str {
        let line = &self.text[self.text[..offset].rfind('\n').map_or(0, |end| end + 1)..offset];
        &line[..line.len() - line.trim_start().len()]
    }

    fn indent_unit(&self) -> &str {
        let first = self.outline(&[]).and_then(|root| root.children.into_iter().next());
        first.map(|first| self.indent_at(first.whole.start)).filter(|unit| !unit.is_empty()).unwrap_or("  ")
    }

    fn rendered(&self, value: &Value, indent: &str) -> String {
        let (mut bytes, formatter) =
            (Vec::new(), serde_json::ser::PrettyFormatter::with_indent(self.indent_unit().as_bytes()));
        value
            .serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))
            .expect("a vector takes any write");
        in_style_of(&self.text, &String::from_utf8_lossy(&bytes).replace('\n', &format!("\n{indent}")))
    }
}
