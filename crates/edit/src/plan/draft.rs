//! The changes that a request has added up to so far.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use graphflow_index::{FileId, Snapshot};
use graphflow_read::place_of;
use graphflow_resolve::Symbol;

use super::source::Source;
use crate::change::Version;
use crate::lookup::{definition, definitions_of};
use crate::{Change, EditError, Finding, Following, Plan, Renaming, Severity, Site, paths};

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
    pub(crate) followings: Vec<Following>,
    followers: BTreeSet<String>,
    /// The files into which code was moved or copied.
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

    /// As [`Draft::write`], for a change that follows from another.
    pub(crate) fn follow_up(&mut self, source: &Source, new: Vec<u8>) -> Result<(), EditError> {
        let only_follows = self.followers.contains(source.path) || !self.changes.contains_key(source.path);
        self.write(source.path, Some(&source.text), Some(new))?;
        self.followers.extend(only_follows.then(|| source.path.to_owned()));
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
    pub(crate) fn change_of(&self, original_path: &str) -> Option<&Change> {
        self.changes.values().find(|change| change.before().is_some_and(|before| before.path == original_path))
    }

    /// The symbol of the same name on the lines that its own have become. `current` must hold these changes.
    pub(crate) fn successor(&self, original: &Snapshot, current: &Snapshot, symbol: Symbol) -> Option<Symbol> {
        let Some(change) = self.change_of(original.path(symbol.file)) else {
            return Some(Symbol { file: current.any_file(original.path(symbol.file))?, ..symbol });
        };
        let (file, lines) = (current.any_file(change.path())?, change.lines_after(place_of(original, symbol).line));
        let (name, kind) = (original.facts(symbol.file).def_name(symbol.def), definition(original, symbol).kind);
        let namesakes = |snapshot: &Snapshot, file| {
            let mut found: Vec<_> = definitions_of(snapshot.facts(file), file, name).collect();
            found.retain(|&other| {
                definition(snapshot, other).extent.is_some() && definition(snapshot, other).kind == kind
            });
            found.sort_by_key(|&other| definition(snapshot, other).at);
            found
        };
        let (earlier, later) = (namesakes(original, symbol.file), namesakes(current, file));
        let is_there = |other: &Symbol| lines.contains(&place_of(current, *other).line);
        match later.iter().copied().filter(is_there).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            // Overloads that were replaced together keep their order.
            _ if earlier.len() == later.len() => {
                Some(later[earlier.iter().position(|&other| other == symbol)?]).filter(is_there)
            }
            _ => None,
        }
    }

    /// Brings up to date the findings from `first` on, whose sites were made in the files as they were.
    pub(crate) fn renumber_findings(&mut self, first: usize) {
        for site in self.findings[first..].iter_mut().flat_map(|finding| &mut finding.sites) {
            site.line = self.changes.get(&site.path).map_or(site.line, |change| change.lines_after(site.line).start);
        }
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
        let Draft { changes, findings, renamings, followings, followers, receivers, is_unverified, .. } = self;
        let changes = changes.into_values().filter(|change| change.before() != change.after()).collect();
        Plan { changes, findings, renamings, followings, followers, receivers, is_unverified, ..Plan::default() }
    }

    fn take_original(&mut self, path: &str, current: Option<&[u8]>) -> Option<Version> {
        match self.changes.remove(path) {
            Some(earlier) => earlier.before().cloned(),
            None => current.map(|bytes| Version { path: path.to_owned(), bytes: bytes.to_vec() }),
        }
    }

    fn put(&mut self, before: Option<Version>, path: String, new: Option<Vec<u8>>) {
        self.followers.remove(&path);
        self.unapplied.push((path.clone(), new.clone()));
        self.changes.insert(path.clone(), Change::new(before, new.map(|bytes| Version { path, bytes })));
    }
}
