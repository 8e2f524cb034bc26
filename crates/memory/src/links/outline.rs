//! What the web of links needs of each note, kept by content so that only a changed note is read again.

use bincode::{Decode, Encode};
use graphflow_index::{Derived, FileId, Kind, MAX_PARSE_BYTES, Snapshot};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::names::{Naming, key};
use super::{NoteKind, keep, kept};
use crate::note::{Link, Note};

const CACHE: Derived = Derived { name: "note-outlines", version: super::VERSION };

#[derive(Default, Encode, Decode)]
pub(super) struct Outline {
    pub(super) kind: NoteKind,
    /// Of its title and aliases.
    pub(super) name_keys: Vec<u64>,
    pub(super) links: Vec<Link>,
    pub(super) has_rules: bool,
    pub(super) problem: Option<String>,
}

/// By the hash of a note's content.
pub(super) fn of_all(snapshot: &Snapshot, files: &[FileId]) -> FxHashMap<u64, Outline> {
    let mut known: FxHashMap<u64, Outline> = kept(snapshot, &CACHE).unwrap_or_default();
    let mut outlines = FxHashMap::with_capacity_and_hasher(files.len(), Default::default());
    outlines.extend(files.iter().filter_map(|&file| known.remove_entry(&snapshot.content_hash(file))));
    let new = files.par_iter().filter(|&&file| !outlines.contains_key(&snapshot.content_hash(file)));
    let new: Vec<_> = new.map(|&file| (snapshot.content_hash(file), Outline::of(snapshot, file))).collect();
    outlines.extend(new);
    keep(snapshot, &CACHE, &outlines);
    outlines
}

impl Outline {
    fn of(snapshot: &Snapshot, file: FileId) -> Outline {
        let problem = match snapshot.kind(file) {
            Kind::Text => None,
            Kind::Binary => Some("it is not UTF-8 text"),
            Kind::TooLarge => Some("it is too large"),
            Kind::Unreadable => Some("it cannot be opened"),
        };
        if let Some(problem) = problem {
            return Outline { problem: Some(problem.to_owned()), ..Outline::default() };
        }
        let note = Note::parse(snapshot.path(file), snapshot.text(file));
        let kind = match note.string("type") {
            Some("code") => NoteKind::Code,
            Some("graph-index") => NoteKind::CodeIndex,
            _ => NoteKind::Written,
        };
        let naming = if kind == NoteKind::Written { Naming::Title } else { Naming::GeneratedTitle };
        let titles = note.own_title().into_iter().chain(code_target(&note).filter(|_| kind == NoteKind::Code));
        let is_unsearched = snapshot.size(file) > MAX_PARSE_BYTES && kind == NoteKind::Written;
        let unsearched = is_unsearched.then(|| format!("it is over {} MB, and is not searched", MAX_PARSE_BYTES >> 20));
        Outline {
            kind,
            name_keys: titles
                .map(|title| key(naming, &title))
                .chain(note.aliases().map(|alias| key(Naming::Alias, alias)))
                .collect(),
            links: note.links(),
            has_rules: crate::rules::has_rules(&note),
            problem: note.problem().map(|problem| problem.cause).or(unsearched),
        }
    }
}

/// What a read calls the subject of a code note: `FILE` or `FILE#name`.
fn code_target(note: &Note) -> Option<String> {
    let (source, title) = note.string("source").zip(note.string("title"))?;
    Some(if note.string("kind") == Some("module") { source.to_owned() } else { format!("{source}#{title}") })
}
