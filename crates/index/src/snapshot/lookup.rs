//! Finds listed files by path, by name and by what they hold.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Snapshot;
use crate::FileId;
use crate::content::Kind;
use crate::full::SYMBOLS;
use crate::terms::Terms;
use crate::words::{terms_of, word_offsets};

/// The files whose last components hash alike, as chains in the order of their paths.
pub(super) struct Names {
    first: FxHashMap<u64, FileId>,
    next: Vec<Option<FileId>>,
}

/// The table of defined names, which only a full index writes.
pub(super) struct Symbols {
    terms: Terms,
    covers_all_source: bool,
}

impl Snapshot {
    /// The listed files: what git tracks or would not ignore.
    pub fn files(&self) -> impl Iterator<Item = FileId> + Clone + use<> {
        (0..self.catalog.files.len()).map(FileId::new)
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.catalog.files.find(path).map(FileId::new)
    }

    /// The listed files in a folder, at any depth.
    pub fn files_under(&self, folder: &str) -> impl Iterator<Item = FileId> + Clone + use<> {
        self.catalog.files.starting_with(&prefix_of(folder)).map(FileId::new)
    }

    /// The listed files directly in a folder.
    pub fn files_in(&self, folder: &str) -> impl Iterator<Item = FileId> + Clone + use<'_> {
        let (files, prefix) = (&self.catalog.files, prefix_of(folder));
        let (mut rest, depth) = (files.starting_with(&prefix), prefix.len());
        std::iter::from_fn(move || {
            loop {
                let index = rest.next()?;
                let path = files.path(index);
                match path[depth..].find('/') {
                    Some(slash) => rest.start = files.starting_with(&path[..=depth + slash]).end,
                    None => return Some(FileId::new(index)),
                }
            }
        })
    }

    /// The listed files with this last path component.
    pub fn files_named(&self, name: &str) -> Vec<FileId> {
        let name_of = |file: FileId| self.catalog.files.name_bytes(file.index());
        let names = self.names.get_or_init(|| {
            let count = self.catalog.files.len();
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

    /// The listed text files that may hold `word` as a whole word, in order: all that do, and rarely another.
    pub fn files_with_word(&self, word: &str) -> Vec<FileId> {
        self.files_with_word_among(word, |_| true)
    }

    /// The listed files that may define a symbol of this name, in order: all that do and spell it, and perhaps others.
    /// Which others depends on the cache, so the caller has to look at their facts.
    pub fn files_defining(&self, name: &str) -> Vec<FileId> {
        let Symbols { terms, covers_all_source } = self.symbols.get_or_init(|| {
            let terms = Terms::stored(self, &SYMBOLS);
            let covers_all_source = terms.uncovered().all(|file| self.language(file).is_none());
            Symbols { terms, covers_all_source }
        });
        let mut defining: Vec<_> = terms.files_with(name.as_bytes()).into_iter().map(|(file, _)| file).collect();
        if !covers_all_source {
            defining
                .extend(self.files_with_word_among(name, |file| !terms.covers(file) && self.language(file).is_some()));
            defining.sort_unstable();
        }
        defining
    }

    fn files_with_word_among(&self, word: &str, is_wanted: impl Fn(FileId) -> bool) -> Vec<FileId> {
        let words = self.words.get().expect("it is set when the snapshot is made");
        let holders = |term: &&[u8]| {
            let mut files = Vec::new();
            words.visit(term, |file, _| files.extend(is_wanted(file).then_some(file)));
            files.sort_unstable();
            files
        };
        let intersect = |mut files: Vec<FileId>, others: Vec<FileId>| {
            files.retain(|file| others.binary_search(file).is_ok());
            files
        };
        let all_texts = || self.files().filter(|&file| self.kind(file) == Kind::Text && is_wanted(file)).collect();
        if word.is_empty() {
            return Vec::new();
        }
        let terms = terms_of(word);
        let mut files = terms.iter().map(holders).reduce(intersect).unwrap_or_else(all_texts);
        if terms != [word.as_bytes()] {
            files.retain(|&file| word_offsets(self.text(file), word).next().is_some());
        }
        files
    }
}

pub(super) fn prefix_of(folder: &str) -> String {
    if folder.is_empty() { String::new() } else { format!("{folder}/") }
}
