//! Finds the note that a link means: by path, then by file name, title or alias, in any case.

use bincode::{Decode, Encode};
use graphflow_index::{folder_of, join};
use unicode_normalization::UnicodeNormalization;

use crate::note::{Link, without_extension};

/// How a note bears a name. The first way in which any note does settles a link.
#[derive(Clone, Copy)]
pub(super) enum Naming {
    Path,
    /// Its file name, with any of the folders above it.
    PathEnd,
    Title,
    Alias,
    /// A person's note on `Cart` comes before the one generated for that class.
    GeneratedTitle,
    /// It does not bear the name, but links to it though no note does.
    Wanted,
}

/// The hash of a name, and a note that bears it.
pub(super) type Entry = (u64, u32);

/// Sorted.
#[derive(Default, Encode, Decode)]
pub(super) struct Names(Vec<Entry>);

impl Names {
    pub(super) fn new(mut entries: Vec<Entry>) -> Names {
        entries.sort_unstable();
        entries.dedup();
        Names(entries)
    }

    /// The names that a note has by its path.
    pub(super) fn keys_of_path(path: &str) -> impl Iterator<Item = u64> {
        let path = without_extension(path);
        let ends = path.match_indices('/').map(move |(slash, _)| &path[slash + 1..]);
        ends.map(|end| key(Naming::PathEnd, end)).chain([key(Naming::Path, path)])
    }

    /// The notes that a link in the note at `from` may mean. More than one is no link.
    pub(super) fn candidates(&self, link: &Link, from: &str) -> impl ExactSizeIterator<Item = u32> {
        let before_heading = link.target.match_indices('#').map(|(at, _)| link.target[..at].trim_end());
        let mut targets = std::iter::once(link.target.as_str()).chain(before_heading).filter(|it| !it.is_empty());
        let found = targets.find_map(|target| self.bearers_of(target, folder_of(from), link.is_markdown));
        found.unwrap_or_default().iter().map(|&(_, note)| note)
    }

    /// The notes that link to a name which no note bears.
    pub(super) fn wanting(&self, link: &Link) -> impl Iterator<Item = u32> {
        self.bearers(Naming::Wanted, link.name()).unwrap_or_default().iter().map(|&(_, note)| note)
    }

    fn bearers_of(&self, target: &str, folder: &str, starts_in_folder: bool) -> Option<&[Entry]> {
        let path = without_extension(target);
        let from = |folder: &str| self.bearers(Naming::Path, &join(folder, path)?);
        let (first, second) = if starts_in_folder && !path.starts_with('/') { (folder, "") } else { ("", folder) };
        let titles = [Naming::Title, Naming::Alias, Naming::GeneratedTitle];
        let by_title = || titles.into_iter().find_map(|naming| self.bearers(naming, target));
        from(first).or_else(|| from(second)).or_else(|| self.bearers(Naming::PathEnd, path)).or_else(by_title)
    }

    fn bearers(&self, naming: Naming, name: &str) -> Option<&[Entry]> {
        let wanted = key(naming, name);
        let rest = &self.0[self.0.partition_point(|&(key, _)| key < wanted)..];
        rest.chunk_by(|one, other| one.0 == other.0).next().filter(|run| run[0].0 == wanted)
    }
}

/// macOS hands out file names decomposed, and people type them composed.
pub(super) fn key(naming: Naming, name: &str) -> u64 {
    let folded = if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() };
    xxhash_rust::xxh3::xxh3_64_with_seed(folded.as_bytes(), naming as u64)
}
