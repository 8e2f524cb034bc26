//! Everything that a read shows around one symbol.

use graphflow_resolve::{Kin, Resolver, Symbol};

use crate::radius::BlastRadius;
use crate::skeleton::is_container;

pub struct Survey {
    /// The declarations that the target named: one, or twins such as a prototype and its definition.
    pub symbols: Vec<Symbol>,
    /// Its other declarations.
    pub twins: Vec<Symbol>,
    pub kin: Kin,
    /// A type's members that stand outside its own source, by file and in source order.
    pub members: Vec<Symbol>,
    pub types: Vec<Symbol>,
    pub callees: Vec<Symbol>,
    pub radius: BlastRadius,
}

impl Survey {
    /// One survey for each set of twins among `symbols`.
    pub fn of_each(resolver: &Resolver, mut symbols: Vec<Symbol>) -> Vec<Survey> {
        let mut surveys = Vec::new();
        while let Some(&first) = symbols.first() {
            let mut twins = resolver.twins(first);
            let named: Vec<_> = symbols.extract_if(.., |symbol| *symbol == first || twins.contains(symbol)).collect();
            twins.retain(|twin| !named.contains(twin));
            surveys.push(Survey::new(resolver, named, twins));
        }
        surveys
    }

    fn new(resolver: &Resolver, symbols: Vec<Symbol>, twins: Vec<Symbol>) -> Survey {
        let (snapshot, first) = (resolver.snapshot(), symbols[0]);
        let extent = |symbol: Symbol| snapshot.facts(symbol.file).def(symbol.def).extent.as_deref();
        let is_in_view = |other: Symbol| {
            let covers = |outer: Symbol| extent(outer).zip(extent(other)).is_some_and(|(a, b)| a.span.covers(b.span));
            symbols.iter().any(|&symbol| symbol.file == other.file && covers(symbol))
        };
        // What has no extent cannot be read, and the prelude is no file of the user's.
        let readable = |mut found: Vec<Symbol>| {
            found.retain(|&symbol| extent(symbol).is_some() && !is_in_view(symbol) && is_on_disk(resolver, symbol));
            found
        };
        let from_each = |find: &dyn Fn(Symbol) -> Vec<Symbol>| {
            let mut all = Vec::new();
            for found in symbols.iter().flat_map(|&symbol| find(symbol)) {
                if !all.contains(&found) {
                    all.push(found);
                }
            }
            readable(all)
        };

        let kind = snapshot.facts(first.file).def(first.def).kind;
        let neighbours = || {
            let mut members = if kind.is_type() { readable(resolver.members(first)) } else { Vec::new() };
            members.sort_by_key(|&member| (member.file != first.file, member.file, extent(member).map(|it| it.span)));
            let mut types = from_each(&|symbol| resolver.type_closure(symbol));
            let Kin { bases, overrides } = resolver.kin(first);
            types.retain(|ty| !bases.contains(ty));
            let callees = if is_container(kind) { Vec::new() } else { from_each(&|symbol| resolver.callees(symbol)) };
            (members, types, callees, Kin { bases: readable(bases), overrides: readable(overrides) })
        };
        let (radius, (members, types, callees, kin)) =
            rayon::join(|| BlastRadius::new(snapshot, &resolver.references(first)), neighbours);
        Survey { twins: readable(twins), kin, members, types, callees, radius, symbols }
    }
}

fn is_on_disk(resolver: &Resolver, symbol: Symbol) -> bool {
    let snapshot = resolver.snapshot();
    snapshot.is_listed(symbol.file) || snapshot.root().join(snapshot.path(symbol.file)).is_file()
}
