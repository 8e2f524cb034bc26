//! Converts between byte offsets and line numbers, which count from 1.

use crate::Span;

pub struct Lines {
    /// The start of each line, then the end of the text.
    bounds: Vec<u32>,
}

impl Lines {
    pub fn new(text: &[u8]) -> Lines {
        let mut bounds = vec![0];
        bounds.extend(memchr::memchr_iter(b'\n', text).map(|offset| offset as u32 + 1));
        if !text.is_empty() && !text.ends_with(b"\n") {
            bounds.push(text.len() as u32);
        }
        Lines { bounds }
    }

    pub fn count(&self) -> u32 {
        self.bounds.len() as u32 - 1
    }

    /// The line that holds `offset`; the last one for the end of the text.
    pub fn line_of(&self, offset: u32) -> u32 {
        (self.bounds.partition_point(|&start| start <= offset) as u32).min(self.count().max(1))
    }

    /// The first and last line of a span.
    pub fn lines_of(&self, span: Span) -> (u32, u32) {
        (self.line_of(span.start), self.line_of(span.end.saturating_sub(1).max(span.start)))
    }

    /// Lines `first` to `last` with their line ends, cut off at the end of the text.
    pub fn span(&self, first: u32, last: u32) -> Span {
        let bound = |lines: u32| self.bounds[lines.min(self.count()) as usize];
        Span::new(bound(first.saturating_sub(1)), bound(last))
    }
}
