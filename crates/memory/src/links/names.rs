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
        entries.sort();
        entries.dedup();
        Names(entries)
    }

    /// The names that a note has by its path.
    pub(super) fn keys_of_path(path: &str) -> impl Iterator<Item = u64> {
        let path = without_extension(path);
        let ends = path.match_indices('/').map(move |(slash, _)| &path[slash + 1..]);
        ends.map(|end| key(Naming::PathEnd, end)).chain([key(Naming::Path, path)])
    }

    pub(super) fn into_entries(self) -> Vec<Entry> {
        self.0
    }

    /// Those of the first key that any note bears.
    pub(super) fn first_bearers(&self, mut keys: impl Iterator<Item = u64>) -> &[Entry] {
        let bearers = |wanted: u64| {
            let rest = &self.0[self.0.partition_point(|&(key, _)| key < wanted)..];
            rest.chunk_by(|one, other| one.0 == other.0).next().filter(|run| run[0].0 == wanted)
        };
        keys.find_map(bearers).unwrap_or_default()
    }

    /// The notes that link to a name which no note bears.
    pub(super) fn wanting(&self, link: &Link) -> impl Iterator<Item = u32> {
        self.first_bearers([key(Naming::Wanted, link.name())].into_iter()).iter().map(|&(_, note)| note)
    }
}

/// The names that a link in the note at `from` may mean, the likeliest first. One with several bearers is no link.
pub(super) fn keys_for(link: &Link, from: &str) -> impl Iterator<Item = u64> {
    let before_heading = link.target.match_indices('#').map(|(at, _)| link.target[..at].trim_end());
    let targets = std::iter::once(link.target.as_str()).chain(before_heading).filter(|target| !target.is_empty());
    targets.flat_map(move |target| {
        let (path, folder) = (without_extension(target), folder_of(from));
        let starts = if link.is_markdown && !path.starts_with('/') { [folder, ""] } else { ["", folder] };
        let by_path = starts.into_iter().filter_map(move |start| Some(key(Naming::Path, &join(start, path)?)));
        let titles = [Naming::Title, Naming::Alias, Naming::GeneratedTitle].map(|naming| (naming, target));
        by_path.chain([(Naming::PathEnd, path)].into_iter().chain(titles).map(|(naming, name)| key(naming, name)))
    })
}

/// macOS hands out file names decomposed, and people type them composed.
pub(super) fn key(naming: Naming, name: &str) -> u64 {
    let folded = if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() };
    xxhash_rust::xxh3::xxh3_64_with_seed(folded.as_bytes(), naming as u64)
}
