//! The changes that a request has added up to so far.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use graphflow_index::{FileId, Snapshot};

use crate::change::Version;
use crate::{Change, EditError, Finding, Plan, Renaming, Severity, Site, paths};

#[derive(Default)]
pub(crate) struct Draft {
    root: PathBuf,
    /// By [`Change::path`].
    changes: BTreeMap<String, Change>,
    /// The workspace as of the last call of [`Draft::current`], so that no file is parsed twice.
    snapshot: Option<Arc<Snapshot>>,
    /// What that snapshot lacks.
    unapplied: Vec<(String, Option<Vec<u8>>)>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) renamings: Vec<Renaming>,
    /// The files into which code was moved.
    pub(crate) receivers: Vec<String>,
    pub(crate) is_unverified: bool,
    /// Some code was not written just as it was sent, and a note says so.
    pub(crate) is_adjusted: bool,
}

impl Draft {
    pub(super) fn new(root: &Path) -> Draft {
        Draft { root: root.to_owned(), ..Draft::default() }
    }

    /// Gives a file new bytes, or none. `current` is what it holds before this step.
    pub(crate) fn write(&mut self, path: &str, current: Option<&[u8]>, new: Option<Vec<u8>>) -> Result<(), EditError> {
        let path = paths::resolve(&self.root, path)?;
        if current.is_none() && self.change_of(&path).is_some_and(|change| change.moved_from().is_some()) {
            return Err(EditError::Unsuitable {
                path,
                what: "vacated by this batch, and can be filled only by another",
            });
        }
        let before = self.take_original(&path, current);
        self.put(before, path, new);
        Ok(())
    }

    /// `to` must be vacant.
    pub(crate) fn relocate(&mut self, from: &str, current: &[u8], to: &str, new: Vec<u8>) -> Result<(), EditError> {
        if self.change_of(to).is_some() {
            return Err(EditError::Exists { path: to.to_owned() });
        }
        let before = self.take_original(from, Some(current));
        self.unapplied.push((from.to_owned(), None));
        self.put(before, to.to_owned(), Some(new));
        self.receivers.push(to.to_owned());
        Ok(())
    }

    /// What has become of the file that was at a path.
    pub(super) fn change_of(&self, original_path: &str) -> Option<&Change> {
        self.changes.values().find(|change| change.before().is_some_and(|before| before.path == original_path))
    }

    /// The workspace as the changes leave it; `None` while there are none. `original` is needed only the first time.
    pub(crate) fn current(&mut self, original: &Snapshot) -> Option<Arc<Snapshot>> {
        if !self.unapplied.is_empty() {
            let changed =
                self.snapshot.as_deref().unwrap_or(original).with_changes(std::mem::take(&mut self.unapplied));
            self.snapshot = Some(Arc::new(changed));
        }
        self.snapshot.clone()
    }

    /// `snapshot` must hold these changes and no others.
    pub(crate) fn sites(&self, snapshot: &Snapshot, places: Vec<(FileId, u32)>) -> Vec<Site> {
        Site::all(snapshot, places, |file| self.changes.get(snapshot.path(file)))
    }

    /// The draft as it is now, for making sites once a step has gone on to change it.
    pub(crate) fn fork(&self) -> Draft {
        Draft { changes: self.changes.clone(), ..Draft::new(&self.root) }
    }

    pub(crate) fn note(&mut self, code: &'static str, message: String) {
        self.is_adjusted = true;
        self.findings.push(Finding::new(Severity::Note, code, message));
    }

    pub(super) fn into_plan(self) -> Plan {
        let Draft { changes, findings, renamings, receivers, is_unverified, .. } = self;
        let changes = changes.into_values().filter(|change| change.before() != change.after()).collect();
        Plan { changes, findings, renamings, receivers, is_unverified, ..Plan::default() }
    }

    fn take_original(&mut self, path: &str, current: Option<&[u8]>) -> Option<Version> {
        match self.changes.remove(path) {
            Some(earlier) => earlier.before().cloned(),
            None => current.map(|bytes| Version { path: path.to_owned(), bytes: bytes.to_vec() }),
        }
    }

    fn put(&mut self, before: Option<Version>, path: String, new: Option<Vec<u8>>) {
        self.unapplied.push((path.clone(), new.clone()));
        self.changes.insert(path.clone(), Change::new(before, new.map(|bytes| Version { path, bytes })));
    }
}
