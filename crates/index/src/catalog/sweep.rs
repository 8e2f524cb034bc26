//! Finds what has changed since a catalog was written, by asking for the status of all that it lists.

use std::path::Path;

use rayon::prelude::*;

use super::stamp::Anchor;
use super::{Catalog, Stamp};

/// Threads that shared one open folder would contend for its reference count, so each batch opens its own.
const BATCH: usize = 256;

/// What has to be looked at again. A sweep is one way to learn this; a change queue could be another.
pub(super) struct Changes<'c> {
    /// Positions among the catalog's files, sorted.
    pub(super) files: Vec<usize>,
    /// Those whose entries or rules may differ, sorted.
    pub(super) folders: Vec<&'c str>,
}

impl Changes<'_> {
    /// Whether a folder, or any inside it, has changed.
    pub(super) fn reach_into(&self, folder: &str) -> bool {
        let next = self.folders.partition_point(|changed| *changed < folder);
        self.folders.get(next).is_some_and(|changed| changed.starts_with(folder))
    }
}

pub(super) fn sweep<'c>(root: &Path, catalog: &'c Catalog) -> Changes<'c> {
    let Catalog { files, folders, rule_files, .. } = catalog;
    let rule_file = |index| rule_files.path(index).split_once('\0').expect("it is a folder and a file");
    let changed_files = || changed(root, files.len(), |index| (files.path(index), files.record(index).stamp));
    let changed_folders = || {
        let listed = changed(root, folders.len(), |index| (folders.path(index), folders.record(index).stamp));
        let ruled = changed(root, rule_files.len(), |index| (rule_file(index).1, rule_files.record(index)));
        let mut paths: Vec<_> = listed.into_iter().map(|index| folders.path(index)).collect();
        paths.extend(ruled.into_iter().map(|index| rule_file(index).0));
        paths.sort_unstable();
        paths
    };
    let (files, folders) = rayon::join(changed_files, changed_folders);
    Changes { files, folders }
}

fn changed<'c>(root: &Path, count: usize, entry: impl Fn(usize) -> (&'c str, Stamp) + Sync) -> Vec<usize> {
    let batches = (0..count).into_par_iter().step_by(BATCH).with_max_len(1);
    let entry = &entry;
    let changed_in_batch = |start: usize| {
        let anchor = Anchor::open(root);
        (start..count.min(start + BATCH)).filter(move |&index| {
            let (path, recorded) = entry(index);
            anchor.stamp(path) != recorded
        })
    };
    batches.flat_map_iter(changed_in_batch).collect()
}
