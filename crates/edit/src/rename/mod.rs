//! Renames a symbol throughout the workspace, with all that must keep the same name as it.
//!
//! Only resolved uses change unasked. The result is resolved afresh, and must mean what the old code meant.

mod clashes;
mod pasting;
mod rivals;
mod shorthand;

use std::collections::{BTreeMap, BTreeSet};

use graphflow_index::{FileId, Snapshot, word_offsets};
use graphflow_resolve::{Certainty, Resolver, Symbol, Target};
use graphflow_syntax::{DefKind, Family, Flags, is_word_byte};

use self::clashes::{Renamed, Respelled};
use self::shorthand::Half;
use crate::lookup::{definition, definitions_of};
use crate::modules::family_of;
use crate::plan::Draft;
use crate::plan::source::Source;
use crate::text::{self, Splice};
use crate::{EditError, Finding, Renaming, Severity, family, library, possible};

/// A file and the offset of a token in it.
type Place = (FileId, u32);

/// Where the old name stands.
#[derive(Default)]
struct Tokens {
    /// With the halves of each that are meant, in case it is a shorthand.
    renamed: BTreeMap<Place, BTreeSet<Half>>,
    /// Those of them that are resolved uses.
    uses: BTreeSet<Place>,
    possible: BTreeSet<Place>,
    mentions: BTreeSet<Place>,
}

pub(crate) fn apply(
    resolver: &Resolver,
    symbol: Symbol,
    new: &str,
    include: &[String],
    draft: &mut Draft,
) -> Result<(), EditError> {
    let snapshot = resolver.snapshot();
    let old = snapshot.facts(symbol.file).def_name(symbol.def);
    check_name(snapshot, symbol, old, new)?;
    if let Some(reason) = why_fixed(snapshot, symbol) {
        let subject = format!("`{}`", resolver.qualified_name(symbol));
        return Err(EditError::Unsupported { verb: "rename", subject, reason: reason.to_owned() });
    }
    let members = family::of(resolver, symbol);
    let mut tokens = Tokens::of(resolver, &members, old);
    let mut findings = tokens.settle_possible(snapshot, old, include, draft)?;
    if family_of(snapshot.path(symbol.file)) == Some(Family::C) {
        let message = format!("these macros put `{old}` together from parts, and would go on doing so");
        let sites = draft.sites(snapshot, pasting::places(snapshot, old));
        findings.extend(Finding::new(Severity::Refusal, "rename-pasted-name", message).if_at(sites));
    }

    let (earlier, (splices, respelled)) = (draft.fork(), tokens.respell(snapshot, old, new));
    for (&file, splices) in &splices {
        let source = Source::of(snapshot, file)?;
        source.admit(new.as_bytes())?;
        draft.follow_up(&source, text::spliced(&source.text, splices))?;
    }
    if let Some(after) = draft.current(snapshot) {
        let later = |token: Respelled| Some(((after.any_file(snapshot.path(token.place.0))?, token.new_offset), token));
        let (tokens, after) = (respelled.into_iter().filter_map(later).collect(), &Resolver::new(&after));
        let clashes =
            Renamed { before: resolver, after, members: &members, name: new, tokens, splices: &splices }.check();
        draft.findings.extend(clashes.into_iter().map(|(finding, places)| finding.at(earlier.sites(snapshot, places))));
    }
    findings.extend(library::check(resolver, &members, "keeps the old name"));
    draft.findings.extend(findings.into_iter().chain(possible::unsearched(snapshot, symbol)));
    draft.renamings.push(Renaming { from: old.to_owned(), to: new.to_owned(), occurrences: tokens.renamed.len() });
    Ok(())
}

fn why_fixed(snapshot: &Snapshot, symbol: Symbol) -> Option<&'static str> {
    let (def, name) = (definition(snapshot, symbol), snapshot.facts(symbol.file).def_name(symbol.def));
    let is_spelled = def.at.is_some_and(|at| snapshot.text(symbol.file)[at as usize..].starts_with(name.as_bytes()));
    let is_word = name.trim_start_matches('#').bytes().all(is_word_byte);
    match def.kind {
        DefKind::Constructor => Some("a constructor takes its name from its class or from the language"),
        DefKind::Module if def.inner.is_none() => Some("it is the name of a file; move the file instead"),
        DefKind::Impl | DefKind::Test | DefKind::Namespace => {
            Some("only functions, types, members, variables and macros can be renamed")
        }
        _ if def.has(Flags::EMBEDDED) => Some("an embedded field takes its name from its type"),
        _ if !is_spelled || !is_word => Some("the language gives it this name"),
        _ => None,
    }
}

fn check_name(snapshot: &Snapshot, symbol: Symbol, old: &str, new: &str) -> Result<(), EditError> {
    let language = snapshot.language(symbol.file).expect("only code has symbols");
    let is_script = language.family() == Family::EcmaScript;
    let bare = if is_script && old.starts_with('#') { new.strip_prefix('#').unwrap_or_default() } else { new };
    let is_letter = |mark: char| mark == '_' || mark.is_alphabetic() || (is_script && mark == '$');
    if !bare.starts_with(is_letter) || !bare.chars().all(|mark| is_letter(mark) || mark.is_ascii_digit()) {
        return Err(EditError::InvalidName { name: new.to_owned(), language: language.name() });
    }
    match old == new {
        true => Err(EditError::Unsupported {
            verb: "rename",
            subject: format!("`{old}`"),
            reason: "that is its name already".to_owned(),
        }),
        false => Ok(()),
    }
}

impl Tokens {
    fn of(resolver: &Resolver, members: &family::Members, old: &str) -> Tokens {
        let snapshot = resolver.snapshot();
        let mut tokens = Tokens::default();
        for &member in &members.all {
            tokens.add_definition(snapshot, member);
            tokens.renamed.extend(doc_subject(snapshot, member, old).map(|place| (place, BTreeSet::new())));
        }
        let is_unparsed_code = |file| snapshot.language(file).is_none() && family_of(snapshot.path(file)).is_some();
        let mut uses = Vec::new();
        for reference in members.references.iter().filter(|reference| !reference.is_indirect) {
            let place = (reference.file, reference.token.start);
            match (reference.certainty, reference.expr) {
                _ if &snapshot.text(reference.file)[reference.token.range()] != old.as_bytes() => {}
                (Certainty::Mention, _) if is_unparsed_code(reference.file) => _ = tokens.possible.insert(place),
                (Certainty::Mention, _) => _ = tokens.mentions.insert(place),
                (Certainty::Possible, _) => _ = tokens.possible.insert(place),
                (Certainty::Resolved, None) => _ = tokens.renamed.entry(place).or_default().insert(Half::Key),
                (Certainty::Resolved, Some(expr)) => uses.push((place, expr)),
            }
        }
        for import in namesake_imports(resolver, members, old) {
            tokens.add_definition(snapshot, import);
        }
        let definitions: BTreeSet<Place> = tokens.renamed.keys().copied().collect();
        for (place, expr) in uses {
            // A member of a union is also that of its other cases, which keep the old name.
            let stays = |other: &Symbol| {
                let facts = snapshot.facts(other.file);
                facts.def_name(other.def) == old
                    && facts.def(other.def).at.is_some_and(|at| !definitions.contains(&(other.file, at)))
            };
            if matches!(resolver.target(place.0, expr), Target::Symbols(meant) if meant.iter().any(stays)) {
                tokens.possible.insert(place);
            } else {
                tokens.uses.extend((!definitions.contains(&place)).then_some(place));
                tokens.renamed.entry(place).or_default().insert(Half::of_use(snapshot.facts(place.0).expr(expr)));
            }
        }
        tokens.possible.retain(|place| !tokens.renamed.contains_key(place));
        tokens.mentions.retain(|place| !tokens.renamed.contains_key(place) && !tokens.possible.contains(place));
        tokens
    }

    fn add_definition(&mut self, snapshot: &Snapshot, symbol: Symbol) {
        let def = definition(snapshot, symbol);
        if let Some(at) = def.at {
            self.renamed.entry((symbol.file, at)).or_default().insert(Half::of_definition(def.kind));
        }
    }

    fn respell(&self, snapshot: &Snapshot, old: &str, new: &str) -> (BTreeMap<FileId, Vec<Splice>>, Vec<Respelled>) {
        let (mut splices, mut respelled, mut growth) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), 0);
        for (&place, halves) in &self.renamed {
            let (splice, name_start) = shorthand::respell(snapshot, place, (old, new), halves);
            let in_file = splices.entry(place.0).or_default();
            growth = if in_file.is_empty() { 0 } else { growth };
            let new_offset = (splice.range.start as isize + growth) as u32 + name_start;
            respelled.push(Respelled {
                place,
                new_offset,
                halves: halves.clone(),
                is_resolved_use: self.uses.contains(&place),
            });
            growth += splice.bytes.len() as isize - splice.range.len() as isize;
            in_file.push(splice);
        }
        (splices, respelled)
    }

    /// Takes in the possible sites that the caller chose, and says what is left alone.
    fn settle_possible(
        &mut self,
        snapshot: &Snapshot,
        old: &str,
        include: &[String],
        draft: &Draft,
    ) -> Result<Vec<Finding>, EditError> {
        let places: Vec<Place> = self.possible.iter().copied().collect();
        let sites = draft.sites(snapshot, places.clone());
        let (picked, of_possible) = possible::settle(old, places.into_iter().zip(sites).collect(), include)?;
        for place in picked {
            self.renamed.entry(place).or_default().insert(Half::OF_UNRESOLVED);
        }
        let message = format!("`{old}` was left alone in comments, strings and other text:");
        let mentions = draft.sites(snapshot, self.mentions.iter().copied().collect());
        Ok(of_possible.into_iter().chain(Finding::new(Severity::Note, "mentions", message).if_at(mentions)).collect())
    }
}

/// A doc comment in Go opens with the name of what it describes, perhaps after an article.
fn doc_subject(snapshot: &Snapshot, symbol: Symbol, old: &str) -> Option<Place> {
    let is_go = family_of(snapshot.path(symbol.file)) == Some(Family::Go);
    let doc = definition(snapshot, symbol).extent.as_ref().filter(|_| is_go)?.doc;
    let comment = &snapshot.text(symbol.file)[doc.range()];
    let at = word_offsets(comment, old).next()?;
    matches!(&comment[..at as usize], b"// " | b"// A " | b"// An " | b"// The ")
        .then_some((symbol.file, doc.start + at))
}

/// Imports and exports that bind the symbol under its own name with a token of their own: `import total from "./total"`.
fn namesake_imports(resolver: &Resolver, members: &family::Members, old: &str) -> Vec<Symbol> {
    let snapshot = resolver.snapshot();
    let in_file = |file: FileId| {
        let facts = snapshot.facts(file);
        let leads_to_it = move |import: &Symbol| {
            let def = facts.def(import.def);
            let is_ours = |meant: &[Symbol]| meant.iter().all(|symbol| members.all.contains(symbol));
            def.kind == DefKind::Import
                && facts.expr(def.value).token().is_some_and(|token| token.at != def.at)
                && matches!(resolver.target(file, def.value), Target::Symbols(meant) if is_ours(&meant))
        };
        definitions_of(facts, file, old).filter(leads_to_it)
    };
    snapshot.files_with_word(old).into_iter().flat_map(in_file).collect()
}
