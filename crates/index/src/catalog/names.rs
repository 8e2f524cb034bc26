//! Finds a catalog's files by their last path component.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Catalog, FileId};

/// The files whose last components hash alike, as chains in the order of their paths.
pub(super) struct Names {
    first: FxHashMap<u64, FileId>,
    next: Vec<Option<FileId>>,
}

impl Catalog {
    pub(crate) fn files_named(&self, name: &str) -> Vec<FileId> {
        let name_of = |file: FileId| self.files.name_bytes(file.index());
        let names = self.names.get_or_init(|| {
            let count = self.files.len();
            let mut names =
                Names { first: FxHashMap::with_capacity_and_hasher(count, FxBuildHasher), next: vec![None; count] };
            for file in (0..count).rev().map(FileId::new) {
                names.next[file.index()] = names.first.insert(FxBuildHasher.hash_one(name_of(file)), file);
            }
            names
        });
        let first = names.first.get(&FxBuildHasher.hash_one(name.as_bytes())).copied();
        let chain = std::iter::successors(first, |file| names.next[file.index()]);
        chain.filter(|&file| name_of(file) == name.as_bytes()).collect()
    }
}
