//! Changes one key or one marked block of a note, and leaves every other byte as it is.

use std::ops::Range;

use serde_json::Value;

use super::{FENCE, Note, lines_with_ranges, yaml};
use crate::error::Result;
use crate::{MemoryError, Problem};

/// The part of a note between `<!-- graph-engineering:NAME -->` and `<!-- /graph-engineering:NAME -->`.
#[derive(Clone, Copy)]
pub(crate) struct Block(pub(crate) &'static str);

impl Note {
    /// `fields` is an object, whose keys are written in order of name.
    pub(crate) fn new(path: &str, fields: &Value, body: &str) -> Note {
        let mut fields: Vec<_> = fields.as_object().into_iter().flatten().collect();
        fields.sort_by_key(|(key, _)| *key);
        let entries: String = fields.into_iter().map(|(key, value)| yaml::entry(key, value)).collect();
        Note::parse(path, format!("{FENCE}\n{entries}{FENCE}\n{body}").as_bytes())
    }

    pub(crate) fn with_field(&self, key: &str, value: &Value) -> Result<Note> {
        let key = self.spelling_of(key);
        let entry = yaml::entry(key, value);
        let wanted = as_read(key, &entry);
        if self.fields.get(key) == Some(&wanted) {
            return Ok(self.clone());
        }
        let changed = match &self.front_matter {
            Some(front_matter) => self.spliced(self.place_of(key, front_matter), &entry),
            None => self.spliced(self.body_start..self.body_start, &format!("{FENCE}\n{entry}{FENCE}\n")),
        };
        self.verified(changed, key, wanted)
    }

    /// Adds to a list. One that is written as lines keeps its comments and its indentation.
    pub(crate) fn with_items(&self, key: &str, items: &[Value]) -> Result<Note> {
        let key = self.spelling_of(key);
        let present = self.field(key).map(|value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]));
        let all = Value::from([&present.unwrap_or_default(), items].concat());
        let appended = self.front_matter.as_ref().and_then(|front_matter| {
            let place = self.place_of(key, front_matter);
            let first = self.text[place.clone()].lines().find(|line| line.trim_start().starts_with('-'))?;
            let changed = self.spliced(place.end..place.end, &yaml::list(items, &first[..first.find('-')?]));
            self.verified(changed, key, as_read(key, &yaml::entry(key, &all))).ok()
        });
        appended.map_or_else(|| self.with_field(key, &all), Ok)
    }

    /// Takes an item out of a list. One that is written as lines keeps the others as they are.
    pub(crate) fn without_item(&self, key: &str, position: usize) -> Result<Note> {
        let key = self.spelling_of(key);
        let mut rest = self.field(key).and_then(Value::as_array).cloned().unwrap_or_default();
        rest.remove(position);
        let cut = self.front_matter.as_ref().and_then(|front_matter| {
            let place = self.place_of(key, front_matter);
            let lines = lines_with_ranges(&self.text[..place.end], place.start);
            let lines: Vec<_> = lines.skip(1).filter(|(line, _)| is_content(line.trim_start())).collect();
            let bullet = &lines.first()?.0[..=lines[0].0.find('-')?];
            let item = lines.chunk_by(|_, (next, _)| !next.starts_with(bullet)).nth(position)?;
            let changed = self.spliced(item[0].1.start..item[item.len() - 1].1.end, "");
            self.verified(changed, key, rest.clone().into()).ok()
        });
        cut.map_or_else(|| self.with_field(key, &rest.into()), Ok)
    }

    /// `None` if the note has no such block.
    pub(crate) fn block(&self, block: Block) -> Result<Option<&str>> {
        Ok(self.inside(block)?.map(|range| &self.text[range]))
    }

    /// `content` is whole lines. A note that lacks the block gets it at its end.
    pub(crate) fn with_block(&self, block: Block, content: &str) -> Result<Note> {
        let [opening, closing] = block.markers();
        Ok(match self.inside(block)? {
            Some(range) => self.spliced(range, &format!("\n{content}")),
            None => self.with_paragraph(&format!("{opening}\n{content}{closing}\n")),
        })
    }

    /// Adds lines at the end, after a blank one.
    pub(crate) fn with_paragraph(&self, lines: &str) -> Note {
        let ends = self.text.bytes().rev().take_while(|byte| b"\r\n".contains(byte)).filter(|&byte| byte == b'\n');
        let gap = if self.body().is_empty() && self.front_matter.is_none() { 0 } else { 2 - ends.count().min(2) };
        self.spliced(self.text.len()..self.text.len(), &("\n".repeat(gap) + lines))
    }

    /// Replaces a range of the body.
    pub(crate) fn with_body_text(&self, range: Range<usize>, text: &str) -> Note {
        self.spliced(self.body_start + range.start..self.body_start + range.end, text)
    }

    fn inside(&self, block: Block) -> Result<Option<Range<usize>>> {
        let markers = block.markers();
        let [openings, closings] =
            markers.each_ref().map(|marker| self.text.match_indices(marker).map(|(at, _)| at).collect::<Vec<_>>());
        match (&openings[..], &closings[..]) {
            ([], []) => Ok(None),
            (&[opening], &[closing]) if opening < closing => Ok(Some(opening + markers[0].len()..closing)),
            _ => Err(self.refusal(format!("it must have one `{}` and then one `{}`", markers[0], markers[1]))),
        }
    }

    /// The lines of a key with its value; or if it is absent, the place before the first key that sorts after it.
    fn place_of(&self, key: &str, front_matter: &Range<usize>) -> Range<usize> {
        let lines = lines_with_ranges(&self.text[..front_matter.end], front_matter.start);
        let mut entries: Vec<(&str, Range<usize>)> = Vec::new();
        for (line, range) in lines.filter(|(line, _)| is_content(line)) {
            match entries.last_mut() {
                Some((_, entry)) if line.starts_with([' ', '\t', '-', ']', '}']) => entry.end = range.end,
                _ => entries.push((line.split(':').next().unwrap_or(line).trim_matches([' ', '"', '\'']), range)),
            }
        }
        let next = entries.iter().find(|(name, _)| *name > key).map_or(front_matter.end, |(_, entry)| entry.start);
        entries.into_iter().find(|(name, _)| *name == key).map_or(next..next, |(_, entry)| entry)
    }

    /// The new text takes the line ends of the note.
    fn spliced(&self, range: Range<usize>, text: &str) -> Note {
        let is_crlf = self.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        let text = if is_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        Note::parse(&self.path, [&self.text[..range.start], &text, &self.text[range.end..]].concat().as_bytes())
    }

    /// Splicing goes by lines, so the parser has the last word on whether only this key changed.
    fn verified(&self, changed: Note, key: &str, value: Value) -> Result<Note> {
        let mut expected = self.fields.clone();
        expected.insert(key.to_owned(), value);
        match changed.fields == expected && changed.body() == self.body() {
            true => Ok(changed),
            false => Err(self.refusal(format!("its front matter is not laid out a key a line; set `{key}` by hand"))),
        }
    }

    fn refusal(&self, cause: String) -> MemoryError {
        MemoryError::Malformed(Problem::new(&self.path, cause))
    }
}

impl Block {
    fn markers(self) -> [String; 2] {
        ["", "/"].map(|slash| format!("<!-- {slash}graph-engineering:{} -->", self.0))
    }
}

fn is_content(line: &str) -> bool {
    !line.is_empty() && !line.starts_with('#')
}

fn as_read(key: &str, entry: &str) -> Value {
    yaml::parse(entry, 0).ok().and_then(|mut fields| fields.remove(key)).unwrap_or_default()
}
