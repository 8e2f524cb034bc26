//! What the web of links needs of one note.

use graphflow_index::{FileId, Kind, MAX_PARSE_BYTES, Snapshot};

use super::NoteKind;
use super::names::{Naming, key};
use crate::note::{Link, Note};

#[derive(Default)]
pub(super) struct Outline {
    pub(super) kind: NoteKind,
    /// Of its title and aliases.
    pub(super) name_keys: Vec<u64>,
    pub(super) links: Vec<Link>,
    pub(super) has_rules: bool,
    pub(super) problem: Option<String>,
}

impl Outline {
    pub(super) fn of(snapshot: &Snapshot, file: FileId) -> Outline {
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
