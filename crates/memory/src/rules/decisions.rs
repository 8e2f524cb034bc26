//! Finds and reads the notes that are decisions, without looking at the rest of the vault.

use std::collections::BTreeMap;
use std::io;

use memchr::memmem;
use rayon::prelude::*;

use super::policy::{Rule, has_rules};
use super::{POLICIES, policies_of};
use crate::note::Note;
use crate::vault::{is_note_path, read_bytes};
use crate::{Problem, Status, Vault, adr};

/// A vault of one of these names is itself a folder of decisions, as MADR and adr-tools lay it out.
const DECISION_FOLDERS: [&str; 3] = ["decisions", "adr", "adrs"];
/// Fewer notes are read more quickly than threads wake.
const NOTES_PER_JOB: usize = 32;

/// The decisions as they were on the disk at one moment.
pub struct Decisions<'v> {
    pub(super) vault: &'v Vault,
    /// By path, their bytes or why there are none.
    pub(super) notes: BTreeMap<String, io::Result<Vec<u8>>>,
    /// Symbolic links, which are never followed.
    pub(super) links: Vec<Problem>,
}

/// The rules in force.
#[derive(Default)]
pub(super) struct RuleBook {
    pub(super) rules: Vec<Rule>,
    /// The notes that have or may have rules which cannot be read.
    pub(super) unreadable: Vec<Problem>,
    /// The malformed notes that have no rules.
    pub(super) skipped: Vec<Problem>,
}

impl Vault {
    pub fn decisions(&self) -> Decisions<'_> {
        let mut decisions = Decisions { vault: self, notes: BTreeMap::new(), links: Vec::new() };
        let (mut folders, mut paths) = (vec![adr::FOLDER.to_owned()], Vec::new());
        if self.folder.join(adr::FOLDER).is_symlink() {
            decisions.links.extend(folders.drain(..).map(|folder| link_problem(&folder)));
        }
        folders.extend(self.is_decision_folder().then(String::new));
        while let Some(folder) = folders.pop() {
            match decisions.list(&folder, &mut folders, &mut paths) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    drop(decisions.notes.insert(folder, Err(error)))
                }
                _ => {}
            }
        }
        let read = |path: String| match read_bytes(&self.folder.join(&path)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            bytes => Some((path, bytes)),
        };
        decisions.notes.par_extend(paths.into_par_iter().with_min_len(NOTES_PER_JOB).filter_map(read));
        decisions
    }

    pub(crate) fn is_decision_path(&self, path: &str) -> bool {
        path.split_once('/').map_or_else(|| self.is_decision_folder(), |(top, _)| top == adr::FOLDER)
    }

    fn is_decision_folder(&self) -> bool {
        self.folder
            .file_name()
            .is_some_and(|name| DECISION_FOLDERS.iter().any(|known| name.eq_ignore_ascii_case(known)))
    }
}

impl Decisions<'_> {
    fn list(&mut self, folder: &str, folders: &mut Vec<String>, paths: &mut Vec<String>) -> io::Result<()> {
        for entry in self.vault.folder.join(folder).read_dir()? {
            let entry = entry?;
            let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type()?);
            let may_enter = !folder.is_empty() && !name.starts_with('.');
            let path = if folder.is_empty() { name } else { format!("{folder}/{name}") };
            if kind.is_symlink() && (may_enter || is_note_path(&path)) {
                self.links.push(link_problem(&path));
            } else if kind.is_dir() && may_enter {
                folders.push(path);
            } else if kind.is_file() && is_note_path(&path) {
                paths.push(path);
            }
        }
        Ok(())
    }

    /// `names_skipped` also parses the notes that cannot hold a rule, to name those that are malformed.
    pub(super) fn rule_book(&self, names_skipped: bool) -> RuleBook {
        let read = |(path, bytes): (&String, &io::Result<Vec<u8>>)| match bytes {
            Ok(bytes) if names_skipped || may_hold_rules(bytes) => rules_in(&Note::parse(path, bytes)),
            Ok(_) => Ok(Vec::new()),
            Err(error) => Err(Flaw::Fatal(Problem::new(path, error))),
        };
        let notes: Vec<_> = self.notes.iter().collect();
        let mut book = RuleBook { skipped: self.links.clone(), ..RuleBook::default() };
        for outcome in notes.into_par_iter().with_min_len(NOTES_PER_JOB).map(read).collect::<Vec<_>>() {
            match outcome {
                Ok(rules) => book.rules.extend(rules),
                Err(Flaw::Fatal(problem)) => book.unreadable.push(problem),
                Err(Flaw::Harmless(problem)) => book.skipped.push(problem),
            }
        }
        book
    }
}

pub(super) enum Flaw {
    /// A rule may be lost to it.
    Fatal(Problem),
    Harmless(Problem),
}

/// The rules that a note puts in force.
pub(super) fn rules_in(note: &Note) -> Result<Vec<Rule>, Flaw> {
    if let Some(problem) = note.problem() {
        return Err(if may_hold_rules(note.text().as_bytes()) {
            Flaw::Fatal(problem)
        } else {
            Flaw::Harmless(problem)
        });
    }
    match Status::of(note) {
        Some(Status::Accepted) => {
            Ok(policies_of(note).map_err(Flaw::Fatal)?.into_iter().map(|policy| Rule::new(note, policy)).collect())
        }
        None if has_rules(note) => {
            let cause = "it has rules, but its status is not proposed, accepted, superseded or rejected";
            Err(Flaw::Fatal(Problem::new(&note.path, cause)))
        }
        _ => Ok(Vec::new()),
    }
}

/// By its bytes alone. Text with zero bytes in it is in an encoding that could hide anything.
pub(super) fn may_hold_rules(bytes: &[u8]) -> bool {
    let is_key =
        |at: usize| bytes[at + POLICIES.len() - 1..].iter().find(|byte| !b"\"' ".contains(byte)) == Some(&b':');
    memmem::find_iter(bytes, &POLICIES[1..]).any(is_key)
        || memmem::find(bytes, b"forbidden_").is_some()
        || bytes.contains(&0)
}

fn link_problem(path: &str) -> Problem {
    Problem::new(path, "it is a symbolic link, which is not followed, so no rule behind it is enforced")
}
