//! The declarations that must go on sharing a name: twins, overrides, constructors, and fields named after their type.

use std::collections::BTreeSet;

use graphflow_index::Snapshot;
use graphflow_resolve::{Certainty, Reference, Resolver, Symbol};
use graphflow_syntax::{DefKind, Flags, is_word_byte};
use rayon::prelude::*;

use crate::EditError;
use crate::lookup::definition;

pub(super) struct Members {
    pub(super) all: BTreeSet<Symbol>,
    /// Those of every member.
    pub(super) references: Vec<Reference>,
}

pub(super) fn of(resolver: &Resolver, symbol: Symbol) -> Result<Members, EditError> {
    let snapshot = resolver.snapshot();
    let refuse = |reason: &str| {
        let subject = format!("`{}`", resolver.qualified_name(symbol));
        Err(EditError::Unsupported { verb: "rename", subject, reason: reason.to_owned() })
    };
    if let Some(reason) = why_fixed(snapshot, symbol) {
        return refuse(reason);
    }
    let mut members = Members { all: BTreeSet::new(), references: Vec::new() };
    let mut pending = vec![symbol];
    while !pending.is_empty() {
        let mut leaders = Vec::new();
        for member in pending {
            if members.all.insert(member) {
                members.all.extend(resolver.twins(member));
                leaders.push(member);
            }
        }
        let found: Vec<_> =
            leaders.par_iter().map(|&leader| (relatives(resolver, leader), uses(resolver, leader))).collect();
        pending = Vec::new();
        for (relatives, references) in found {
            pending.extend(relatives.into_iter().chain(embedded_fields(snapshot, &references)));
            members.references.extend(references);
        }
    }
    Ok(members)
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

/// A constructor is used by the name of its class.
fn uses(resolver: &Resolver, member: Symbol) -> Vec<Reference> {
    if definition(resolver.snapshot(), member).kind == DefKind::Constructor {
        Vec::new()
    } else {
        resolver.references(member)
    }
}

fn relatives(resolver: &Resolver, member: Symbol) -> Vec<Symbol> {
    let snapshot = resolver.snapshot();
    let (facts, def) = (snapshot.facts(member.file), definition(snapshot, member));
    let name = facts.name(def.name);
    if def.kind.is_type() && resolver.container(member).is_none_or(|_| def.kind.is_nominal()) {
        let is_constructor = |other: &Symbol| {
            definition(snapshot, *other).kind == DefKind::Constructor
                && snapshot.facts(other.file).def_name(other.def) == name
        };
        return resolver.members(member).into_iter().filter(is_constructor).collect();
    }
    // One token may declare both a parameter and a field.
    let shares_token = facts.bindings(def.name).iter().map(|&(_, other)| member.sibling(other));
    let shares_token = shares_token.filter(|&other| definition(snapshot, other).at == def.at && def.at.is_some());
    let kin = resolver.kin(member);
    shares_token.chain(kin.bases).chain(kin.overrides).chain(resolver.structural_kin(member)).collect()
}

fn embedded_fields(snapshot: &Snapshot, references: &[Reference]) -> Vec<Symbol> {
    let at_use = |reference: &Reference| {
        let facts = snapshot.facts(reference.file);
        let bindings = facts.bindings(facts.expr(reference.expr?).token()?.name).iter().map(|&(_, def)| def);
        let mut fields = bindings
            .filter(|&def| facts.def(def).has(Flags::EMBEDDED) && facts.def(def).at == Some(reference.token.start));
        Some(Symbol { file: reference.file, def: fields.next()? })
    };
    references.iter().filter(|reference| reference.certainty == Certainty::Resolved).filter_map(at_use).collect()
}
