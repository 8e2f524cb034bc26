//! From a symbol back to a target that selects it and nothing else.

use graphflow_index::Snapshot;
use graphflow_resolve::{Resolver, Symbol};
use graphflow_syntax::{DefId, DefKind, Facts, Lines};

use crate::lookup::symbols_in;
use crate::target::SymbolName;

/// The lines on which a symbol stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The line of its name.
    pub line: u32,
    pub first: u32,
    pub last: u32,
}

pub fn place_of(snapshot: &Snapshot, symbol: Symbol) -> Place {
    Place::new(snapshot.facts(symbol.file), snapshot.lines(symbol.file), symbol.def)
}

impl Place {
    pub fn new(facts: &Facts, lines: &Lines, def: DefId) -> Place {
        let line = lines.line_of(name_offset(facts, def));
        let (first, last) = facts.def(def).extent.as_ref().map_or((line, line), |extent| lines.lines_of(extent.span));
        Place { line, first, last }
    }
}

/// The shortest target that selects only this symbol, such as `src/cart.ts#Cart.total`.
pub fn target_of(resolver: &Resolver, symbol: Symbol) -> String {
    format!("{}#{}", resolver.snapshot().path(symbol.file), label_of(resolver, symbol))
}

/// The part of [`target_of`] after the `#`. A member always keeps its type, since that tells a reader what it is.
pub fn label_of(resolver: &Resolver, symbol: Symbol) -> String {
    let snapshot = resolver.snapshot();
    let facts = snapshot.facts(symbol.file);
    let qualified = SymbolName { dotted: resolver.qualified_name(symbol).replace("::", "."), line: None };
    let own_length = facts.def_name(symbol.def).len();
    let shortest_length = own_length + usize::from(is_member(facts.def(symbol.def).kind));
    let mut spellings: Vec<_> = qualified.tails().filter(|tail| tail.len() >= shortest_length).collect();
    if spellings.is_empty() {
        spellings.push(&qualified.dotted);
    }
    let selects_it = |dotted: &&&str| symbols_in(resolver, symbol.file, &SymbolName::parse(dotted)) == [symbol];
    match spellings.iter().rev().find(selects_it) {
        Some(dotted) => (*dotted).to_owned(),
        None => format!("{}@{}", spellings[spellings.len() - 1], place_of(snapshot, symbol).line),
    }
}

pub(crate) fn name_offset(facts: &Facts, def: DefId) -> u32 {
    let def = facts.def(def);
    def.at.or(def.extent.as_ref().map(|extent| extent.head)).unwrap_or_default()
}

fn is_member(kind: DefKind) -> bool {
    matches!(kind, DefKind::Method | DefKind::Constructor | DefKind::Property | DefKind::Field | DefKind::Variant)
}
