//! Proves that a rename changes no meaning: the new name is free, renamed uses still lead to the symbol, and no other does.

use std::collections::{BTreeMap, BTreeSet};

use graphflow_index::{FileId, folder_of};
use graphflow_resolve::{Resolver, Symbol, Target};
use graphflow_syntax::{DefKind, ExprId, Facts};
use rayon::prelude::*;

use super::shorthand::Half;
use super::{Place, rivals};
use crate::family::Members;
use crate::lookup::{definition, definitions_of, is_in_code, uses_named};
use crate::text::Splice;
use crate::{Finding, Severity};

/// One token that a rename changes.
pub(super) struct Respelled {
    /// In the workspace before the rename.
    pub(super) place: Place,
    pub(super) new_offset: u32,
    pub(super) halves: BTreeSet<Half>,
    /// It is a use that was shown to be the symbol, as opposed to a definition or the caller's choice.
    pub(super) is_resolved_use: bool,
}

/// One rename, with the workspace before it and after it.
pub(super) struct Renamed<'a> {
    pub(super) before: &'a Resolver<'a>,
    pub(super) after: &'a Resolver<'a>,
    pub(super) members: &'a Members,
    pub(super) name: &'a str,
    /// By their places afterwards.
    pub(super) tokens: BTreeMap<Place, Respelled>,
    pub(super) splices: &'a BTreeMap<FileId, Vec<Splice>>,
}

impl Renamed<'_> {
    /// Each refusal, with the places before the rename that it concerns.
    pub(super) fn check(&self) -> Vec<(Finding, Vec<Place>)> {
        let (snapshot, name) = (self.before.snapshot(), self.name);
        let mut namesakes = snapshot.files_with_word(name);
        namesakes.retain(|&file| snapshot.facts(file).name_id(name).is_some());
        let taken = if namesakes.is_empty() { Vec::new() } else { self.taken() };
        let captured = namesakes.par_iter().flat_map_iter(|&file| self.captured_in(file)).collect();
        let objection = |code, message, places: Vec<Place>| {
            (!places.is_empty()).then(|| (Finding::new(Severity::Refusal, code, message), places))
        };
        // The first that applies is the cause of the others.
        let cause = objection("rename-clash", format!("`{name}` is already taken by"), taken)
            .or_else(|| objection("rename-visibility", format!("`{name}` would not be exported to"), self.unexported()))
            .or_else(|| objection("rename-capture", format!("`{name}` would mean something else at"), self.lost()));
        let capture = objection(
            "rename-capture",
            format!("these uses of another `{name}` would come to mean the renamed one"),
            captured,
        );
        cause.into_iter().chain(capture).collect()
    }

    fn is_renamed(&self, symbol: Symbol) -> bool {
        let def = definition(self.after.snapshot(), symbol);
        let token = def.at.and_then(|at| self.tokens.get(&(symbol.file, at)));
        token.is_some_and(|token| token.halves.contains(&Half::of_definition(def.kind)))
    }

    /// Whether the new name at a place afterwards is a use of the renamed symbol.
    fn leads_to_it(&self, (file, at): Place) -> bool {
        let is_it =
            |target| matches!(target, Target::Symbols(meant) if meant.iter().any(|&symbol| self.is_renamed(symbol)));
        uses_of(self.after.snapshot().facts(file), self.name)
            .any(|(expr, offset)| offset == at && is_it(self.after.target(file, expr)))
    }

    fn lost(&self) -> Vec<Place> {
        let is_lost = |(place, token): &(&Place, &Respelled)| token.is_resolved_use && !self.leads_to_it(**place);
        self.tokens.par_iter().filter(is_lost).map(|(_, token)| token.place).collect()
    }

    fn captured_in(&self, file: FileId) -> impl Iterator<Item = Place> {
        let later_file = self.after.snapshot().any_file(self.before.snapshot().path(file));
        let is_captured = move |&(expr, at): &(ExprId, u32)| {
            let meant_another = || match self.before.target(file, expr) {
                Target::Symbols(meant) => !meant.iter().any(|symbol| self.members.all.contains(symbol)),
                target => target == Target::Foreign,
            };
            later_file.zip(self.shifted((file, at))).is_some_and(|place| self.leads_to_it(place)) && meant_another()
        };
        uses_of(self.before.snapshot().facts(file), self.name).filter(is_captured).map(move |(_, at)| (file, at))
    }

    /// The definitions that bore the name already, and cannot keep it beside a renamed one.
    fn taken(&self) -> Vec<Place> {
        let (before, after) = (self.before.snapshot(), self.after.snapshot());
        let files: BTreeSet<FileId> = self.tokens.keys().map(|&(file, _)| file).collect();
        let namesakes = files.into_iter().flat_map(|file| definitions_of(after.facts(file), file, self.name));
        let is_respelled = |symbol: &Symbol| {
            let def = definition(after, *symbol);
            self.is_renamed(*symbol)
                || (def.kind == DefKind::Import
                    && def.at.is_some_and(|at| self.tokens.contains_key(&(symbol.file, at))))
        };
        let earlier = |rival: Symbol| {
            let (file, at) = (before.any_file(after.path(rival.file))?, definition(after, rival).at?);
            let mut places = definitions_of(before.facts(file), file, self.name)
                .filter_map(|old| Some((file, definition(before, old).at?)));
            places.find(|&place| self.shifted(place) == Some(at))
        };
        namesakes.filter(is_respelled).flat_map(|symbol| rivals::of(self.after, symbol)).filter_map(earlier).collect()
    }

    /// In Go a capital letter is what exports a name.
    fn unexported(&self) -> Vec<Place> {
        let snapshot = self.before.snapshot();
        let package = |file| (folder_of(snapshot.path(file)), snapshot.facts(file).package());
        let home = self.members.all.first().map(|member| member.file);
        let home =
            home.filter(|&file| snapshot.path(file).ends_with(".go") && !self.name.starts_with(char::is_uppercase));
        self.tokens
            .values()
            .map(|token| token.place)
            .filter(|place| home.is_some_and(|home| package(home) != package(place.0)))
            .collect()
    }

    /// Where text that was not renamed ends up. `None` if it became part of a shorthand.
    fn shifted(&self, (file, at): Place) -> Option<u32> {
        let mut earlier =
            self.splices.get(&file).into_iter().flatten().take_while(|splice| splice.range.start <= at as usize);
        earlier.try_fold(at, |moved, splice| {
            (splice.range.end <= at as usize).then(|| moved + splice.bytes.len() as u32 - splice.range.len() as u32)
        })
    }
}

/// Those in code, each with its offset.
fn uses_of<'f>(facts: &'f Facts, name: &str) -> impl Iterator<Item = (ExprId, u32)> + use<'f> {
    let in_code = |&expr: &ExprId| {
        let token = facts.expr(expr).token().filter(|token| is_in_code(token.role))?;
        Some((expr, token.at?))
    };
    uses_named(facts, name).iter().filter_map(in_code)
}
