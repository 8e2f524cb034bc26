//! Writes several files, all or nothing, and remembers how to take that back.
//!
//! Renames are atomic only one file at a time, so both versions of every file are first recorded as `pending`. Renaming
//! that record into the history is the commit; whoever next finds one pending rolls it back. An undo moves a record
//! back to `pending`, so it too is finished by the next call. Another process may briefly see an edit half applied.

mod record;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use graphflow_base::files::{self, Lock};
use graphflow_base::scratch::FOLDER_NAME;
use graphflow_base::{IoContext, PathError, Scratch};

use self::record::{Record, Side};
use crate::{Change, EditError};

const AREA: &str = "edits";
const HISTORY_PREFIX: &str = "done-";
/// How many edits can be undone.
const HISTORY_LENGTH: usize = 16;

/// Runs before each step that touches the disk, so that tests can fail or end the process there.
type Checkpoint = dyn Fn() -> io::Result<()> + Send + Sync;

/// An edit that was cut short, and has now been rolled back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recovery {
    pub restored: Vec<String>,
    /// Files that someone has changed since, which were left as they are.
    pub kept: Vec<String>,
}

/// The right to write to a workspace, which one holder has at a time.
pub(crate) struct Journal {
    root: PathBuf,
    folder: PathBuf,
    checkpoint: Box<Checkpoint>,
    _lock: Lock,
}

impl Journal {
    /// Waits for other writers.
    pub(crate) fn open(root: &Path) -> Result<Journal, PathError> {
        let folder = Scratch::open(root)?.area(AREA)?;
        let lock = Lock::acquire(&folder.join("lock"))?;
        Ok(Journal { root: root.to_owned(), folder, checkpoint: Box::new(|| Ok(())), _lock: lock })
    }

    /// Whether an edit is being written or was cut short. It takes no lock.
    pub(crate) fn is_busy(root: &Path) -> bool {
        let folder = || Scratch::open(root).and_then(|scratch| scratch.area(AREA));
        root.join(FOLDER_NAME).join(AREA).exists() && folder().is_ok_and(|folder| folder.join("pending").exists())
    }

    pub(crate) fn recover(&self) -> Result<Option<Recovery>, EditError> {
        if !self.pending().exists() {
            return Ok(None);
        }
        let record = Record::read(&self.pending());
        if matches!(record, Err(EditError::DamagedRecord)) {
            // It fails this call, and not every call from now on.
            self.step(&self.pending(), fs::remove_file)?;
        }
        let recovery = record?.bring_to(Side::Before, &self.root, &self.checkpoint)?;
        self.step(&self.pending(), fs::remove_file)?;
        Ok(Some(recovery))
    }

    pub(crate) fn commit(&self, changes: &[Change]) -> Result<(), EditError> {
        let record = Record::of_changes(&self.root, changes);
        record.expect(Side::Before, &self.root)?;
        let history = self.history()?;
        let done = self.numbered(history.last().map_or(0, |last| last + 1));
        (self.checkpoint)().at(&self.pending())?;
        files::replace(&self.pending(), &record.encode())?;
        let written = self.switch(&record, Side::After);
        if let Err(error) = written.and_then(|()| self.step(&self.pending(), |pending| fs::rename(pending, &done))) {
            return Err(unfinished_unless(self.recover().map(drop), error));
        }
        files::sync_folder(&self.folder);
        for &number in history.iter().rev().skip(HISTORY_LENGTH - 1) {
            let _ = fs::remove_file(self.numbered(number));
        }
        Ok(())
    }

    /// What [`Journal::undo`] would do.
    pub(crate) fn undo_changes(&self) -> Result<Vec<Change>, EditError> {
        Ok(self.undoable()?.1.into_reversed_changes())
    }

    pub(crate) fn undo(&self) -> Result<(), EditError> {
        let (done, record) = self.undoable()?;
        self.step(&done, |done| fs::rename(done, self.pending()))?;
        files::sync_folder(&self.folder);
        if let Err(error) =
            self.switch(&record, Side::Before).and_then(|()| self.step(&self.pending(), fs::remove_file))
        {
            let redone = record.bring_to(Side::After, &self.root, &self.checkpoint);
            let refiled = redone.and_then(|_| self.step(&self.pending(), |pending| fs::rename(pending, &done)));
            return Err(unfinished_unless(refiled, error));
        }
        Ok(())
    }

    pub(crate) fn originals(&self) -> Result<BTreeMap<String, Option<Vec<u8>>>, EditError> {
        let mut originals = BTreeMap::new();
        for number in self.history()?.into_iter().rev() {
            let undoing = Record::read(&self.numbered(number))?.into_reversed_changes();
            originals.extend(
                undoing.iter().map(|change| (change.path().to_owned(), change.after().map(|old| old.bytes.clone()))),
            );
        }
        Ok(originals)
    }

    /// Where the last dry run is remembered.
    pub(crate) fn preview_path(&self) -> PathBuf {
        self.folder.join("preview")
    }

    fn switch(&self, record: &Record, side: Side) -> Result<(), EditError> {
        match record.bring_to(side, &self.root, &self.checkpoint)?.kept {
            paths if paths.is_empty() => Ok(()),
            paths => Err(EditError::ChangedSince { paths }),
        }
    }

    fn undoable(&self) -> Result<(PathBuf, Record), EditError> {
        let done = self.numbered(self.history()?.pop().ok_or(EditError::NothingToUndo)?);
        let record = Record::read(&done)?;
        record.expect(Side::After, &self.root)?;
        Ok((done, record))
    }

    fn step<'p>(&self, path: &'p Path, action: impl FnOnce(&'p Path) -> io::Result<()>) -> Result<(), EditError> {
        Ok((self.checkpoint)().and_then(|()| action(path)).at(path)?)
    }

    fn history(&self) -> Result<Vec<u64>, PathError> {
        let names = fs::read_dir(&self.folder).at(&self.folder)?.flatten().map(|entry| entry.file_name());
        let mut numbers: Vec<u64> =
            names.filter_map(|name| name.to_str()?.strip_prefix(HISTORY_PREFIX)?.parse().ok()).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    fn numbered(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{HISTORY_PREFIX}{number}"))
    }

    fn pending(&self) -> PathBuf {
        self.folder.join("pending")
    }
}

fn unfinished_unless(taken_back: Result<(), EditError>, error: EditError) -> EditError {
    if taken_back.is_ok() { error } else { EditError::Unfinished(Box::new(error)) }
}
