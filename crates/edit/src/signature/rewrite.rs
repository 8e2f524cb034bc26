//! Writes new lists, which were worked out in the files as they were, into the files as a batch has left them.

use std::collections::BTreeMap;
use std::ops::Range;

use graphflow_index::{FileId, Snapshot};

use crate::lists::Piece;
use crate::plan::Draft;
use crate::plan::source::Source;
use crate::{EditError, text};

/// A list and its successor, by offsets in the file as it was.
pub(super) struct Rewrite {
    pub(super) list: Range<usize>,
    pub(super) pieces: Vec<Piece>,
}

/// For each file, by the offset at which each list starts now.
#[derive(Default)]
pub(super) struct Rewrites(BTreeMap<FileId, BTreeMap<usize, Rewrite>>);

impl Rewrites {
    /// False if another edit of the batch has rewritten that list already.
    pub(super) fn add(&mut self, file: FileId, start: usize, rewrite: Rewrite) -> bool {
        let in_file = self.0.entry(file).or_default();
        !in_file.contains_key(&start) && in_file.insert(start, rewrite).is_none()
    }

    pub(super) fn write(self, original: &Snapshot, draft: &mut Draft) -> Result<(), EditError> {
        for (file, rewrites) in self.0 {
            let source = Source::of(original, file)?;
            let current = draft.change_of(source.path).map_or(&*source.text, |change| change.new_bytes());
            let mut new = Vec::with_capacity(current.len());
            copy(&source, current, 0..current.len(), &rewrites, &mut new)?;
            draft.follow_up(&source, new)?;
            // The values and types were written where the caller has not looked.
            draft.receivers.push(source.path.to_owned());
        }
        Ok(())
    }
}

/// Copies a range with the lists in it rewritten. An argument may hold another call.
fn copy(
    source: &Source,
    current: &[u8],
    Range { start: mut at, end }: Range<usize>,
    rewrites: &BTreeMap<usize, Rewrite>,
    new: &mut Vec<u8>,
) -> Result<(), EditError> {
    while let Some((&start, Rewrite { list, pieces })) = rewrites.range(at..end).next() {
        new.extend_from_slice(&current[at..start]);
        for piece in pieces {
            match piece {
                Piece::Old(range) if range.is_empty() => {}
                Piece::Old(range) => {
                    let from = start + (range.start - list.start);
                    copy(source, current, from..from + range.len(), rewrites, new)?;
                }
                Piece::New(code) => {
                    source.admit(code.as_bytes())?;
                    new.extend(code.replace('\n', text::ending_at(current, start)).bytes());
                }
            }
        }
        at = start + list.len();
    }
    new.extend_from_slice(&current[at..end]);
    Ok(())
}
