//! Finds what has changed since a catalog was written, by asking for the status of what it lists.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use super::stamp::Anchor;
use super::{Catalog, Stamp};

/// Threads that shared one open folder would contend for its reference count, so each batch opens its own.
const BATCH: usize = 256;

/// What has to be looked at again.
pub(super) struct Changes<'c> {
    /// Positions among the catalog's files.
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
    let all = |count| Vec::from_iter(0..count);
    changes_among(root, catalog, &all(catalog.files.len()), &all(catalog.folders.len()))
}

/// Looks only at some folders with the files directly in them, and at what can change with no event in any folder.
pub(super) fn sweep_folders<'c>(root: &Path, catalog: &'c Catalog, folders: &BTreeSet<String>) -> Changes<'c> {
    let inside = folders.iter().flat_map(|folder| catalog.files.directly_in(folder));
    let files: Vec<_> = inside.chain(catalog.linked_files().iter().copied()).collect();
    let folders: Vec<_> = folders.iter().filter_map(|folder| catalog.folders.find(folder)).collect();
    changes_among(root, catalog, &files, &folders)
}

fn changes_among<'c>(root: &Path, catalog: &'c Catalog, some_files: &[usize], some_folders: &[usize]) -> Changes<'c> {
    let Catalog { files, folders, rule_files, .. } = catalog;
    let rule_file = |index| rule_files.path(index).split_once('\0').expect("it is a folder and a file");
    let changed_files = || changed(root, some_files, |index| (files.path(index), files.record(index).stamp));
    let changed_folders = || {
        let listed = changed(root, some_folders, |index| (folders.path(index), folders.record(index).stamp));
        let all_rule_files = Vec::from_iter(0..rule_files.len());
        let ruled = changed(root, &all_rule_files, |index| (rule_file(index).1, rule_files.record(index)));
        let mut paths: Vec<_> = listed.into_iter().map(|index| folders.path(index)).collect();
        paths.extend(ruled.into_iter().map(|index| rule_file(index).0));
        paths.sort_unstable();
        paths
    };
    let (files, folders) = match some_files.len() > BATCH {
        true => rayon::join(changed_files, changed_folders),
        false => (changed_files(), changed_folders()),
    };
    Changes { files, folders }
}

fn changed<'c>(root: &Path, indexes: &[usize], entry: impl Fn(usize) -> (&'c str, Stamp) + Sync) -> Vec<usize> {
    let changed_in_batch = |batch: &[usize]| {
        let anchor = Anchor::open(root);
        let differs = |&index: &usize| {
            let (path, recorded) = entry(index);
            anchor.stamp(path) != recorded
        };
        batch.iter().copied().filter(differs).collect::<Vec<_>>()
    };
    indexes.par_chunks(BATCH).with_max_len(1).flat_map_iter(changed_in_batch).collect()
}
