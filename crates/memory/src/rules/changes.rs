//! The changes that a check looks at, as git has them, with renames followed.

use std::io;
use std::path::Path;

use graphflow_base::git;
use graphflow_edit::{Change, Version};
use graphflow_index::name_of;

use crate::error::Result;
use crate::repository::{answer, is_in_repository};
use crate::vault::read_bytes;
use crate::{MemoryError, Problem};

/// What git's modes for a file start with, as opposed to a link or a submodule.
const FILE_MODE: &str = "100";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mode {
    /// What the next commit would hold.
    Staged,
    /// All that differs from `HEAD` on the disk: staged, unstaged and untracked.
    Worktree,
    /// The commits since the branch left this revision.
    Base(String),
}

/// One path that differs. Each side is a path with the id of its object, or with none where it is on the disk.
pub(super) struct Entry {
    before: Option<(String, String)>,
    after: Option<(String, Option<String>)>,
}

impl Mode {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Mode::Staged => "staged",
            Mode::Worktree => "worktree",
            Mode::Base(_) => "base",
        }
    }

    /// By path from `root`.
    pub(super) fn entries(&self, root: &Path) -> Result<Vec<Entry>> {
        if !is_in_repository(root) {
            return Err(MemoryError::NoRepository(root.to_owned()));
        }
        match self {
            Mode::Staged => self.differences(root, &["--cached"]),
            Mode::Base(base) => {
                let start = answer(root, &["merge-base", "--end-of-options", base, "HEAD"]).map_err(|error| {
                    MemoryError::Invalid(format!(
                        "cannot tell where HEAD left `{base}`; in a shallow clone, fetch more ({error})"
                    ))
                })?;
                self.differences(root, &[&start, "HEAD"])
            }
            Mode::Worktree => {
                let empty_tree = |_| answer(root, &["hash-object", "-t", "tree", "--stdin"]);
                let head = answer(root, &["rev-parse", "--verify", "HEAD"]).or_else(empty_tree)?;
                let untracked = || answer(root, &["ls-files", "-z", "--others", "--exclude-standard"]);
                let (entries, untracked) = rayon::join(|| self.differences(root, &[&head]), untracked);
                let new = |path: &str| Entry { before: None, after: Some((path.to_owned(), None)) };
                let is_file = |path: &&str| root.join(path).symlink_metadata().is_ok_and(|status| status.is_file());
                Ok(entries?.into_iter().chain(untracked?.split('\0').filter(is_file).map(new)).collect())
            }
        }
    }

    fn differences(&self, root: &Path, sides: &[&str]) -> Result<Vec<Entry>> {
        let options = ["diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--relative", "--ignore-submodules"];
        let output = answer(root, &[&options, sides, &["--"]].concat())?;
        let (mut fields, mut entries) = (output.split('\0'), Vec::new());
        while let Some((record, path)) = fields.next().zip(fields.next()) {
            let record: Vec<_> = record.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_object, new_object, status] = record[..] else { continue };
            if status == "U" {
                return Err(MemoryError::Invalid(format!(
                    "{path} has a merge conflict; resolve it and stage it first"
                )));
            }
            let new_path = if status.starts_with(['R', 'C']) { fields.next().unwrap_or(path) } else { path };
            let stored = (*self != Mode::Worktree).then(|| new_object.to_owned());
            entries.push(Entry {
                before: old_mode.starts_with(FILE_MODE).then(|| (path.to_owned(), old_object.to_owned())),
                after: new_mode.starts_with(FILE_MODE).then(|| (new_path.to_owned(), stored)),
            });
        }
        Ok(entries)
    }
}

impl Entry {
    /// `None` for a file that is deleted.
    pub(super) fn path(&self) -> Option<&str> {
        self.after.as_ref().map(|(path, _)| path.as_str())
    }

    /// Where it is, or else where it was.
    pub(super) fn last_path(&self) -> &str {
        self.path().or(self.before.as_ref().map(|(path, _)| path.as_str())).unwrap_or_default()
    }
}

/// Both sides of each entry, and the files that could not be read.
pub(super) fn read(root: &Path, entries: Vec<Entry>) -> Result<(Vec<Change>, Vec<Problem>)> {
    let objects = entries.iter().flat_map(|Entry { before, after }| {
        [before.as_ref().map(|(_, object)| object.as_str()), after.as_ref().and_then(|(_, object)| object.as_deref())]
    });
    let mut blobs = git::blobs(root, objects.flatten())?.into_iter();
    let mut next_blob = || blobs.next().flatten().ok_or_else(|| io::Error::other("git lacks its content"));
    let (mut changes, mut problems) = (Vec::new(), Vec::new());
    for Entry { before, after } in entries {
        let before = before.and_then(|(path, _)| Some(Version { path, bytes: next_blob().ok()? }));
        let Some((path, object)) = after else {
            changes.push(Change::new(before, None));
            continue;
        };
        match if object.is_some() { next_blob() } else { read_bytes(&root.join(&path)) } {
            Ok(bytes) => changes.push(Change::new(before, Some(Version { path, bytes }))),
            Err(error) => problems.push(Problem::new(&path, error)),
        }
    }
    Ok((changes, problems))
}

/// Git sees a rename only once it is staged. Before that, a new file continues a deleted one of its bytes or its name.
pub(super) fn with_unstaged_renames(changes: Vec<Change>) -> Vec<Change> {
    let (mut deleted, others): (Vec<_>, Vec<_>) = changes.into_iter().partition(|change| change.after().is_none());
    let mut continued = |change: Change| {
        let is_copy = |old: &Change| old.old_bytes() == change.new_bytes();
        let is_namesake = |old: &Change| name_of(old.path()) == name_of(change.path());
        let origin = || deleted.iter().position(is_copy).or_else(|| deleted.iter().position(is_namesake));
        match change.before().is_none().then(origin).flatten() {
            Some(origin) => Change::new(deleted.remove(origin).before().cloned(), change.after().cloned()),
            None => change,
        }
    };
    let mut changes: Vec<_> = others.into_iter().map(&mut continued).collect();
    changes.append(&mut deleted);
    changes
}
