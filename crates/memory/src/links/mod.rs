//! The web of links between all the notes, cached under a digest of every path and content.

mod names;
mod outline;

use bincode::{Decode, Encode};
use graphflow_index::{Derived, FileId, Snapshot};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::names::{Entry, Names, Naming, key};
use crate::error::Result;
use crate::note::{Link, Note};
use crate::{Found, MemoryError, Problem, Status, Vault};

/// To be raised whenever the same notes give other outlines or another web.
const VERSION: &str = "2";
const CACHE: Derived = Derived { name: "note-links", version: VERSION };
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

#[derive(Encode, Decode)]
struct Tables {
    fingerprint: u64,
    names: Names,
    /// The names that are linked to and that no note bears.
    wanted: Names,
    /// From a note to another, sorted and distinct.
    links: Vec<(u32, u32)>,
    kinds: Vec<NoteKind>,
    problems: Vec<(u32, String)>,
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
        let mix = |digest: u64, &file| {
            xxh3_64_with_seed(snapshot.path(file).as_bytes(), digest ^ snapshot.content_hash(file))
        };
        let (fingerprint, cached) = rayon::join(|| files.iter().fold(0, mix), || kept::<Tables>(snapshot, &CACHE));
        let tables = cached.filter(|tables| tables.fingerprint == fingerprint).unwrap_or_else(|| {
            let tables = Tables::new(vault, snapshot, &files, fingerprint);
            keep(snapshot, &CACHE, &tables);
            tables
        });
        Web { vault, snapshot, files, tables }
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
                let paths = several.iter().take(MAX_CANDIDATES_NAMED).map(|&note| self.path(note).to_owned());
                Err(MemoryError::Ambiguous { name: name.to_owned(), paths: paths.collect() })
            }
        }
    }

    /// The notes that a link to a name could mean.
    pub(crate) fn bearers(&self, name: &str) -> Vec<u32> {
        self.tables.names.candidates(&Link::wiki(name), "").collect()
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

impl Tables {
    fn new(vault: &Vault, snapshot: &Snapshot, files: &[FileId], fingerprint: u64) -> Tables {
        let outlines = outline::of_all(snapshot, files);
        let describe =
            |(&file, note): (&FileId, u32)| (note, snapshot.path(file), &outlines[&snapshot.content_hash(file)]);
        let notes: Vec<_> = files.iter().zip(0..).map(describe).collect();
        let names = notes.par_iter().flat_map_iter(|&(note, path, outline)| {
            Names::keys_of_path(path).chain(outline.name_keys.iter().copied()).map(move |key| (key, note))
        });
        let names = Names::new(names.collect());
        let (links, wanted): (Vec<_>, Vec<_>) =
            notes.par_iter().map(|&(note, path, outline)| resolve_all(&names, note, path, &outline.links)).unzip();
        let (links, wanted) = (links.concat(), Names::new(wanted.concat()));
        let problems = notes.iter().filter_map(|&(note, path, outline)| {
            let is_astray = outline.has_rules && !vault.is_decision_path(path);
            let astray = is_astray.then(|| "its rules are not enforced, since it is not under ADRs/".to_owned());
            Some((note, outline.problem.clone().or(astray)?))
        });
        let kinds = with_retired(notes.iter().map(|(_, _, outline)| outline.kind).collect(), &links);
        Tables { fingerprint, names, wanted, links, kinds, problems: problems.collect() }
    }
}

/// One note's share of the links, and of the wanted names.
fn resolve_all(names: &Names, note: u32, path: &str, written: &[Link]) -> (Vec<(u32, u32)>, Vec<Entry>) {
    let (mut links, mut wanted) = (Vec::new(), Vec::new());
    for link in written {
        let candidates = names.candidates(link, path);
        match candidates.len() {
            0 => wanted.push((key(Naming::Wanted, link.name()), note)),
            1 => links.extend(candidates.filter(|&target| target != note).map(|target| (note, target))),
            _ => {}
        }
    }
    links.sort_unstable();
    links.dedup();
    (links, wanted)
}

fn with_retired(mut kinds: Vec<NoteKind>, links: &[(u32, u32)]) -> Vec<NoteKind> {
    if kinds.contains(&NoteKind::CodeIndex) {
        let mut is_listed = vec![false; kinds.len()];
        let from_index = links.iter().filter(|link| kinds[link.0 as usize] == NoteKind::CodeIndex);
        from_index.for_each(|link| is_listed[link.1 as usize] = true);
        let unlisted =
            kinds.iter_mut().zip(is_listed).filter(|(kind, is_listed)| **kind == NoteKind::Code && !is_listed);
        unlisted.for_each(|(kind, _)| *kind = NoteKind::RetiredCode);
    }
    kinds
}

fn kept<T: Decode<()>>(snapshot: &Snapshot, cache: &Derived) -> Option<T> {
    Some(bincode::decode_from_slice(&snapshot.derived(cache)?, bincode::config::legacy()).ok()?.0)
}

fn keep(snapshot: &Snapshot, cache: &Derived, value: &impl Encode) {
    let bytes = bincode::encode_to_vec(value, bincode::config::legacy()).expect("writing to memory cannot fail");
    snapshot.keep_derived(cache, bytes);
}
