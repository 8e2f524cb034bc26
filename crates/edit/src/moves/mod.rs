//! Moves files and symbols, and mends the imports. What cannot be mended is left for the contract guards to refuse.

mod dependencies;
mod file;
mod importers;
mod statement;
mod symbol;

use std::collections::BTreeMap;
use std::ops::Range;

use graphflow_index::{FileId, Snapshot};

pub(crate) use self::file::apply as file;
pub(crate) use self::symbol::apply as symbol;
use crate::EditError;
use crate::plan::Draft;
use crate::plan::source::Source;
use crate::text::{self, Splice};

/// Splices in many files, gathered in any order.
#[derive(Default)]
struct Splices(BTreeMap<FileId, Vec<Splice>>);

impl Splices {
    fn add(&mut self, file: FileId, splices: impl IntoIterator<Item = Splice>) {
        for splice in splices {
            self.0.entry(file).or_default().push(splice);
        }
    }

    /// Those of a file that the caller writes itself.
    fn take(&mut self, file: FileId) -> Vec<Splice> {
        self.0.remove(&file).unwrap_or_default()
    }

    fn write(self, snapshot: &Snapshot, draft: &mut Draft) -> Result<(), EditError> {
        for (file, splices) in self.0 {
            let source = Source::of(snapshot, file)?;
            draft.write(source.path, Some(&source.text), Some(merged(&source.text, splices)))?;
        }
        Ok(())
    }
}

/// Applies splices that may repeat, and removals that may both take the blank lines between them.
fn merged(text: &[u8], mut splices: Vec<Splice>) -> Vec<u8> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    splices.dedup();
    splices.dedup_by(|next, last| {
        next.range = next.range.start.max(last.range.end)..next.range.end.max(last.range.end);
        let is_one_removal = last.bytes.is_empty() && next.bytes.is_empty() && last.range.end == next.range.start;
        last.range.end = if is_one_removal { next.range.end } else { last.range.end };
        is_one_removal
    });
    let limits: Vec<_> = splices.iter().skip(1).map(|splice| splice.range.start).chain([text.len()]).collect();
    for (removal, limit) in splices.iter_mut().zip(limits).filter(|(splice, _)| splice.bytes.is_empty()) {
        close_gap(text, &mut removal.range, limit);
    }
    text::spliced(text, &splices)
}

/// Removed lines that stood between two blank ones take one of those along.
fn close_gap(text: &[u8], removed: &mut Range<usize>, limit: usize) {
    let (above, below) = (text::line_start(text, removed.start.saturating_sub(1)), text::next_line(text, removed.end));
    let is_whole_lines = [removed.start, removed.end].iter().all(|&at| text::line_start(text, at) == at);
    let is_between_blanks = text::is_blank(&text[above..removed.start]) && text::is_blank(&text[removed.end..below]);
    if is_whole_lines && is_between_blanks && below <= limit {
        removed.end = below;
    }
}
