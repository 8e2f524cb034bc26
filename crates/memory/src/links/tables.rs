//! The names and links of all the notes, and bringing them up to date.
//!
//! A note is read again only if it has changed, or if one of its links looked up a name whose bearers have.

use bincode::{Decode, Encode};
use graphflow_index::{Derived, FileId, Snapshot};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::NoteKind;
use super::names::{Entry, Names, Naming, key, keys_for};
use super::outline::Outline;
use crate::Vault;

/// The version is to be raised whenever the same notes give other tables.
const CACHE: Derived = Derived { name: "note-links", version: "3" };

/// A note is known by its position among the snapshot's files.
#[derive(Default, Encode, Decode)]
pub(super) struct Tables {
    /// By note, the hashes of its path and its content.
    versions: Vec<(u64, u64)>,
    pub(super) names: Names,
    /// The names that are linked to and that no note bears.
    pub(super) wanted: Names,
    /// From a note to another, sorted and distinct.
    pub(super) links: Vec<(u32, u32)>,
    pub(super) kinds: Vec<NoteKind>,
    pub(super) problems: Vec<(u32, String)>,
}

/// Half of a name's key, and a note whose links looked it up. These are stored after the tables, for updates alone.
type Lookup = (u32, u32);

/// What one note's links come to.
#[derive(Default)]
struct Resolved {
    links: Vec<(u32, u32)>,
    wanted: Vec<Entry>,
    lookups: Vec<Lookup>,
}

struct Update<'a> {
    vault: &'a Vault,
    snapshot: &'a Snapshot,
    files: &'a [FileId],
    /// By a note's old position, its new one.
    moves: Vec<Option<u32>>,
    /// By new position, whether what the old tables say of a note still holds.
    is_kept: Vec<bool>,
}

impl Tables {
    pub(super) fn of(vault: &Vault, snapshot: &Snapshot, files: &[FileId]) -> Tables {
        let version = |&file| (xxh3_64(snapshot.path(file).as_bytes()), snapshot.content_hash(file));
        let stored = snapshot.derived(&CACHE).unwrap_or_default();
        let (versions, old): (Vec<_>, _) = rayon::join(|| files.iter().map(version).collect(), || decode(&stored));
        let (old, length): (Tables, _) = old.unwrap_or_default();
        if old.versions == versions {
            return old;
        }
        let (old, lookups) = decode(&stored[length..]).map(|(lookups, _)| (old, lookups)).unwrap_or_default();
        let positions: FxHashMap<_, _> = versions.iter().map(|&(path, _)| path).zip(0..).collect();
        let moves: Vec<Option<u32>> = old.versions.iter().map(|(path, _)| positions.get(path).copied()).collect();
        let mut is_kept = vec![false; files.len()];
        for (note, version) in moves.iter().zip(&old.versions).filter_map(|(note, it)| Some(((*note)? as usize, it))) {
            is_kept[note] = versions[note] == *version;
        }
        let updated = Update { vault, snapshot, files, moves, is_kept }.of(Tables { versions, ..old }, lookups);
        let bytes = bincode::encode_to_vec(&updated, bincode::config::legacy()).expect("writing to memory cannot fail");
        snapshot.keep_derived(&CACHE, bytes);
        updated.0
    }
}

impl Update<'_> {
    fn of(mut self, old: Tables, mut lookups: Vec<Lookup>) -> (Tables, Vec<Lookup>) {
        let mut outlines = self.outlines((0..self.files.len() as u32).filter(|&note| !self.is_kept[note as usize]));
        let (names, changed_keys) = self.names(old.names, &outlines);
        let is_affected = |(key, _): &&Lookup| changed_keys.contains(key);
        let affected: FxHashSet<_> = lookups.iter().filter(is_affected).filter_map(|it| self.kept(it.1)).collect();
        affected.iter().for_each(|&note| self.is_kept[note as usize] = false);
        outlines.extend(self.outlines(affected.into_iter()));

        let link = |(from, to): (u32, u32)| Some((self.kept(from)?, self.moves[to as usize]?));
        let mut links: Vec<_> = old.links.into_iter().filter_map(link).collect();
        let mut wanted = self.kept_entries(old.wanted.into_entries());
        lookups = self.kept_entries(lookups);
        let mut problems: Vec<_> =
            old.problems.into_iter().filter_map(|(note, cause)| Some((self.kept(note)?, cause))).collect();
        let mut kinds = vec![NoteKind::Written; self.files.len()];
        for (note, kind) in self.moves.iter().zip(old.kinds).filter_map(|(note, kind)| Some(((*note)?, kind))) {
            kinds[note as usize] = kind;
        }
        let resolved: Vec<_> = outlines.par_iter().map(|(note, it)| self.resolve(&names, *note, it)).collect();
        for ((note, outline), resolved) in outlines.into_iter().zip(resolved) {
            links.extend(resolved.links);
            wanted.extend(resolved.wanted);
            lookups.extend(resolved.lookups);
            kinds[note as usize] = outline.kind;
            let is_astray = outline.has_rules && !self.vault.is_decision_path(self.path(note));
            let astray = is_astray.then(|| "its rules are not enforced, since it is not under ADRs/".to_owned());
            problems.extend(outline.problem.or(astray).map(|cause| (note, cause)));
        }
        // This sort is quick on what is mostly in order.
        links.sort();
        links.dedup();
        problems.sort();
        mark_retired(&mut kinds, &links);
        (Tables { versions: old.versions, names, wanted: Names::new(wanted), links, kinds, problems }, lookups)
    }

    /// With half of each key that has gained or lost a bearer.
    fn names(&self, old: Names, outlines: &[(u32, Outline)]) -> (Names, FxHashSet<u32>) {
        let old = old.into_entries();
        let dropped = old.iter().filter(|&&(_, note)| self.kept(note).is_none());
        let dropped: FxHashSet<_> = dropped.map(|&(key, note)| (key, self.moves[note as usize])).collect();
        let borne = outlines.par_iter().flat_map_iter(|&(note, ref outline)| {
            Names::keys_of_path(self.path(note)).chain(outline.name_keys.iter().copied()).map(move |key| (key, note))
        });
        let borne: Vec<Entry> = borne.collect();
        let added: FxHashSet<_> = borne.iter().map(|&(key, note)| (key, Some(note))).collect();
        let changed_keys = dropped.symmetric_difference(&added).map(|&(key, _)| key as u32).collect();
        (Names::new([self.kept_entries(old), borne].concat()), changed_keys)
    }

    fn resolve(&self, names: &Names, note: u32, outline: &Outline) -> Resolved {
        let mut resolved = Resolved::default();
        for link in &outline.links {
            let keys = keys_for(link, self.path(note)).inspect(|&key| resolved.lookups.push((key as u32, note)));
            match *names.first_bearers(keys) {
                [] => resolved.wanted.push((key(Naming::Wanted, link.name()), note)),
                [(_, target)] if target != note => resolved.links.push((note, target)),
                _ => {}
            }
        }
        resolved
    }

    fn outlines(&self, notes: impl Iterator<Item = u32>) -> Vec<(u32, Outline)> {
        let notes: Vec<_> = notes.collect();
        notes.into_par_iter().map(|note| (note, Outline::of(self.snapshot, self.files[note as usize]))).collect()
    }

    fn kept_entries<Key>(&self, entries: Vec<(Key, u32)>) -> Vec<(Key, u32)> {
        entries.into_iter().filter_map(|(key, note)| Some((key, self.kept(note)?))).collect()
    }

    /// The new position of an old note that need not be read again.
    fn kept(&self, old_note: u32) -> Option<u32> {
        self.moves[old_note as usize].filter(|&note| self.is_kept[note as usize])
    }

    fn path(&self, note: u32) -> &str {
        self.snapshot.path(self.files[note as usize])
    }
}

fn mark_retired(kinds: &mut [NoteKind], links: &[(u32, u32)]) {
    let mut is_listed = vec![!kinds.contains(&NoteKind::CodeIndex); kinds.len()];
    let from_index = links.iter().filter(|link| kinds[link.0 as usize] == NoteKind::CodeIndex);
    from_index.for_each(|link| is_listed[link.1 as usize] = true);
    for (kind, is_listed) in kinds.iter_mut().zip(is_listed) {
        if matches!(kind, NoteKind::Code | NoteKind::RetiredCode) {
            *kind = if is_listed { NoteKind::Code } else { NoteKind::RetiredCode };
        }
    }
}

/// With the number of bytes that it took.
fn decode<T: Decode<()>>(bytes: &[u8]) -> Option<(T, usize)> {
    bincode::decode_from_slice(bytes, bincode::config::legacy()).ok()
}
