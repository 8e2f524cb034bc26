//! The web of links between all the notes.

mod names;
mod outline;
mod tables;

use bincode::{Decode, Encode};
use graphflow_index::{FileId, Snapshot, name_of};

use self::names::keys_for;
use self::tables::Tables;
use crate::error::Result;
use crate::note::{Link, Note, without_extension};
use crate::{Found, MemoryError, Problem, Status, Vault, note_id};

const MAX_CANDIDATES_NAMED: usize = 10;

/// A note is known by its position among the snapshot's files.
pub(crate) struct Web<'s> {
    vault: &'s Vault,
    pub(crate) snapshot: &'s Snapshot,
    pub(crate) files: Vec<FileId>,
    tables: Tables,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub(crate) enum NoteKind {
    /// By a person or an agent.
    #[default]
    Written,
    Code,
    /// A code note that the index of the code graph no longer lists.
    RetiredCode,
    CodeIndex,
}

impl Vault {
    /// The paths of the notes that link to one, in order. As in Obsidian, it need not have been written yet.
    pub fn backlinks(&self, target: &str) -> Result<Found<Vec<String>>> {
        self.with_web(|web| {
            let wanting: Vec<_> = web.tables.wanted.wanting(&Link::wiki(target)).collect();
            let sources = match web.find(target) {
                Ok(note) => web.links().iter().filter(|link| link.1 == note).map(|link| link.0).collect(),
                Err(MemoryError::NoSuchNote(_)) if !wanting.is_empty() => wanting,
                Err(error) => return Err(error),
            };
            Ok(sources.into_iter().map(|note| web.path(note).to_owned()).collect())
        })
    }

    /// The path of the note that a user names, as a link would.
    pub(crate) fn resolve(&self, name: &str) -> Result<String> {
        if crate::vault::is_note_path(name) && !name.starts_with('/') && self.holds(name) {
            return Ok(name.to_owned());
        }
        Ok(self.with_web(|web| Ok(web.path(web.find(name)?).to_owned()))?.answer)
    }

    pub(crate) fn with_web<T>(&self, mut answer: impl FnMut(&Web) -> Result<T>) -> Result<Found<T>> {
        self.with_notes(|snapshot| {
            let web = Web::of(self, snapshot);
            let problems = web.tables.problems.iter().map(|(note, cause)| Problem::new(web.path(*note), cause));
            Ok(Found { answer: answer(&web)?, problems: problems.collect() })
        })
    }
}

impl<'s> Web<'s> {
    fn of(vault: &'s Vault, snapshot: &'s Snapshot) -> Web<'s> {
        let files: Vec<_> = snapshot.files().collect();
        Web { vault, snapshot, tables: Tables::of(vault, snapshot, &files), files }
    }

    /// The note that a user names: as a link would, or by its location from the project or the file system's root.
    pub(crate) fn find(&self, name: &str) -> Result<u32> {
        let root = self.snapshot.root();
        let starts = name.match_indices('/').filter(|&(slash, _)| slash > 0 && root.ends_with(&name[..slash]));
        let mut spellings = std::iter::once(name).chain(starts.map(|(slash, _)| &name[slash + 1..]));
        match spellings.find_map(|name| Some(self.bearers(name)).filter(|found| !found.is_empty())).as_deref() {
            None => Err(MemoryError::NoSuchNote(name.to_owned())),
            Some(&[only]) => Ok(only),
            Some(several) => {
                // `total` and `Total` have a note each, and only the case of a name tells which it means.
                let is_exact = |&&note: &&u32| name_of(without_extension(self.path(note))) == note_id(name);
                if let [&only] = several.iter().filter(is_exact).collect::<Vec<_>>()[..] {
                    return Ok(only);
                }
                let paths = several.iter().take(MAX_CANDIDATES_NAMED).map(|&note| self.path(note).to_owned());
                Err(MemoryError::Ambiguous { name: name.to_owned(), paths: paths.collect() })
            }
        }
    }

    /// The notes that a link to a name could mean.
    pub(crate) fn bearers(&self, name: &str) -> Vec<u32> {
        self.tables.names.first_bearers(keys_for(&Link::wiki(name), "")).iter().map(|&(_, note)| note).collect()
    }

    pub(crate) fn path(&self, note: u32) -> &'s str {
        self.snapshot.path(self.files[note as usize])
    }

    /// Of a decision or a request for one. Other notes use the word as they like.
    pub(crate) fn status(&self, note: &Note) -> Option<Status> {
        let has_status = self.vault.is_decision_path(&note.path) || matches!(note.string("type"), Some("adr" | "rfc"));
        has_status.then(|| Status::of(note))?
    }

    pub(crate) fn kind(&self, note: u32) -> NoteKind {
        self.tables.kinds[note as usize]
    }

    /// Whether a note may be offered unasked: it is under `prefix`, and is neither an index nor of code that has gone.
    pub(crate) fn offers(&self, note: u32, prefix: &str) -> bool {
        matches!(self.kind(note), NoteKind::Written | NoteKind::Code)
            && (prefix.is_empty() || self.path(note).starts_with(prefix))
    }

    pub(crate) fn links(&self) -> &[(u32, u32)] {
        &self.tables.links
    }

    pub(crate) fn links_from(&self, note: u32) -> impl Iterator<Item = u32> {
        let rest = &self.links()[self.links().partition_point(|link| link.0 < note)..];
        rest.iter().take_while(move |link| link.0 == note).map(|link| link.1)
    }
}
