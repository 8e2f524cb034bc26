//! The changes that a request has added up to so far.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use graphflow_index::Snapshot;

use crate::change::Version;
use crate::{Change, EditError, Finding, Plan, Renaming, Severity, paths};

pub(crate) struct Draft {
    root: PathBuf,
    /// By [`Change::path`].
    changes: BTreeMap<String, Change>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) renamings: Vec<Renaming>,
    pub(crate) is_unverified: bool,
}

impl Draft {
    pub(super) fn new(root: &Path) -> Draft {
        let root = root.to_owned();
        Draft { root, changes: BTreeMap::new(), findings: Vec::new(), renamings: Vec::new(), is_unverified: false }
    }

    /// Gives a file new bytes, or none. `current` is what it holds before this step.
    pub(crate) fn write(&mut self, path: &str, current: Option<&[u8]>, new: Option<Vec<u8>>) -> Result<(), EditError> {
        let path = paths::resolve(&self.root, path)?;
        let before = self.take_original(&path, current);
        self.changes.insert(path.clone(), Change::new(before, new.map(|bytes| Version { path, bytes })));
        Ok(())
    }

    /// The workspace as these changes leave it.
    pub(super) fn applied_to(&self, original: &Snapshot) -> Snapshot {
        let removed = self.changes.values().filter_map(Change::moved_from).map(|from| (from.to_owned(), None));
        let written =
            self.changes.iter().map(|(path, change)| (path.clone(), change.after().map(|after| after.bytes.clone())));
        original.with_changes(removed.chain(written).collect())
    }

    pub(crate) fn note(&mut self, code: &'static str, message: String) {
        self.findings.push(Finding::new(Severity::Note, code, message));
    }

    pub(super) fn into_plan(self) -> Plan {
        let Draft { changes, findings, renamings, is_unverified, .. } = self;
        let changes = changes.into_values().filter(|change| change.before() != change.after()).collect();
        Plan { changes, findings, renamings, is_unverified, ..Plan::default() }
    }

    fn take_original(&mut self, path: &str, current: Option<&[u8]>) -> Option<Version> {
        match self.changes.remove(path) {
            Some(earlier) => earlier.before().cloned(),
            None => current.map(|bytes| Version { path: path.to_owned(), bytes: bytes.to_vec() }),
        }
    }
}
