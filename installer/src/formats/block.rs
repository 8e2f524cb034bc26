//! Blocks between two marker lines, and files that are ours alone.

use std::ops::Range;

use super::{BOM, Change, Refusal, Traces, in_style_of, spliced, with_lines, without_lines};

pub(super) struct Markers {
    pub(super) begin: &'static str,
    pub(super) end: &'static str,
}

impl Markers {
    /// From the start of the first marker's line to the end of the second marker.
    pub(super) fn find(&self, text: &str) -> Result<Option<Range<usize>>, Refusal> {
        let lines_of = |marker: &'static str| {
            text.match_indices(marker).filter_map(move |(at, _)| {
                let start = text[..at].trim_end_matches([' ', '\t']);
                let is_alone = text[at + marker.len()..].lines().next().is_none_or(|rest| rest.trim().is_empty());
                (is_alone && (start.trim_start_matches(BOM).is_empty() || start.ends_with('\n')))
                    .then_some(start.len()..at + marker.len())
            })
        };
        match (&lines_of(self.begin).collect::<Vec<_>>()[..], &lines_of(self.end).collect::<Vec<_>>()[..]) {
            ([], []) => Ok(None),
            ([begin], [end]) if begin.start < end.start => Ok(Some(begin.start..end.end)),
            _ => Err(Refusal(format!("it must have one `{}` and after it one `{}`", self.begin, self.end))),
        }
    }

    pub(super) fn around(&self, body: &str) -> String {
        format!("{}\n{}\n{}", self.begin, body.trim_end(), self.end)
    }
}

pub(crate) struct Markdown {
    pub(crate) body: &'static str,
}

const IN_MARKDOWN: Markers = Markers { begin: "<!-- GRAPHFLOW:BEGIN -->", end: "<!-- GRAPHFLOW:END -->" };

impl Change for Markdown {
    fn add(&self, text: &str, _: &mut Traces) -> Result<String, Refusal> {
        let block = IN_MARKDOWN.around(self.body);
        Ok(match IN_MARKDOWN.find(text)? {
            Some(old) => spliced(text, old, &in_style_of(text, &block)),
            None => with_lines(text, &block),
        })
    }

    fn remove(&self, text: &str, _: &mut Traces) -> Result<String, Refusal> {
        Ok(IN_MARKDOWN.find(text)?.map_or_else(|| text.to_owned(), |block| without_lines(text, block)))
    }
}

/// Its last line says that it is ours, since front matter and `#!` must come first.
pub(crate) struct OwnFile(String);

const MARK: &str = "GRAPHFLOW:MANAGED";
const NOTICE: &str = "graphflow install rewrites this file; remove this line to keep your own changes";

impl OwnFile {
    pub(crate) fn markdown(text: &str) -> OwnFile {
        OwnFile(format!("{text}\n<!-- {MARK}: {NOTICE} -->\n"))
    }

    pub(crate) fn code(text: &str, comment: &str) -> OwnFile {
        OwnFile(format!("{text}{comment} {MARK}: {NOTICE}\n"))
    }

    /// As `npx skills add` leaves a skill, which is then that installer's to update and to remove.
    fn is_unmarked_copy(&self, text: &str) -> bool {
        let is_content = |line: &&str| !line.is_empty() && !line.contains(MARK);
        text.lines().filter(is_content).eq(self.0.lines().filter(is_content))
    }
}

impl Change for OwnFile {
    fn add(&self, text: &str, _: &mut Traces) -> Result<String, Refusal> {
        let is_ours = text.is_empty() || text.contains(MARK);
        if is_ours {
            Ok(in_style_of(text, &self.0))
        } else if self.is_unmarked_copy(text) {
            Ok(text.to_owned())
        } else {
            Err(Refusal("the file is not one that graphflow wrote".to_owned()))
        }
    }

    fn remove(&self, text: &str, _: &mut Traces) -> Result<String, Refusal> {
        Ok(if text.contains(MARK) { String::new() } else { text.to_owned() })
    }

    fn owns_file(&self) -> bool {
        true
    }
}
