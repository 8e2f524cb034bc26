//! Everything that a read shows around one symbol.

use std::collections::HashSet;

use graphflow_index::{Snapshot, is_test_path};
use graphflow_resolve::{Kin, Reference, Resolver, Symbol};
use graphflow_syntax::{DefKind, Span};

use crate::alias::aliased_by;
use crate::document::code_named_in;
use crate::radius::BlastRadius;
use crate::skeleton::is_container;

pub struct Survey {
    /// The declarations that the target named: one, or twins such as a prototype and its definition.
    pub symbols: Vec<Symbol>,
    /// Its other declarations.
    pub twins: Vec<Symbol>,
    pub kin: Kin,
    /// What it stands for, if it is an alias.
    pub aliased: Vec<Symbol>,
    /// A type's members that stand outside its own source, by file and in source order.
    pub members: Vec<Symbol>,
    pub types: Vec<Symbol>,
    pub callees: Vec<Symbol>,
    /// The code that a section of a document names.
    pub named: Vec<Symbol>,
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
        let subject = Subject { resolver, snapshot: resolver.snapshot(), symbols: &symbols };
        let uses = || resolver.references(symbols[0]);
        let surroundings = || (subject.members(), subject.types_named(), subject.callees());
        let (references, (members, types, callees)) = match subject.snapshot.is_reusable() {
            true => (uses(), surroundings()),
            false => rayon::join(uses, surroundings),
        };
        let kin = subject.kin(&references);
        let types = subject.types(types, &kin);
        let own = symbols.iter().chain(&members).filter_map(|&symbol| Some((symbol.file, subject.span(symbol)?)));
        let radius = BlastRadius::new(subject.snapshot, &references, &own.collect::<Vec<_>>());
        let is_section = subject.kind() == DefKind::Section;
        let named = if is_section { code_named_in(resolver, symbols[0]) } else { Vec::new() };
        let aliased = subject.worth_showing(aliased_by(resolver, symbols[0]));
        Survey { aliased, twins: subject.worth_showing(twins), named, kin, members, types, callees, radius, symbols }
    }
}

struct Subject<'a, 's> {
    resolver: &'a Resolver<'s>,
    snapshot: &'s Snapshot,
    symbols: &'a [Symbol],
}

impl Subject<'_, '_> {
    fn kin(&self, references: &[Reference]) -> Kin {
        let Kin { bases, mut overrides } = self.resolver.kin_given(self.symbols[0], references);
        overrides.sort_by_cached_key(|symbol| is_test_path(self.snapshot.path(symbol.file)));
        Kin { bases: self.worth_showing(bases), overrides: self.worth_showing(overrides) }
    }

    fn members(&self) -> Vec<Symbol> {
        let first = self.symbols[0];
        let mut members = if self.kind().is_type() { self.resolver.members(first) } else { Vec::new() };
        members.sort_by_key(|&member| (member.file != first.file, member.file, self.span(member)));
        self.worth_showing(members)
    }

    fn types_named(&self) -> Vec<Symbol> {
        self.symbols.iter().flat_map(|&symbol| self.resolver.type_closure(symbol)).collect()
    }

    fn types(&self, named: Vec<Symbol>, kin: &Kin) -> Vec<Symbol> {
        let types = named.into_iter().filter(|ty| !kin.bases.contains(ty));
        self.worth_showing(types.map(|ty| self.resolver.fullest_part(ty)))
    }

    fn callees(&self) -> Vec<Symbol> {
        let callers = if is_container(self.kind()) { &[] } else { self.symbols };
        self.worth_showing(callers.iter().flat_map(|&symbol| self.resolver.callees(symbol)))
    }

    /// Each once, without what is in the subject's own text or cannot be read, such as a local or the prelude.
    fn worth_showing(&self, found: impl IntoIterator<Item = Symbol>) -> Vec<Symbol> {
        let is_in_view = |other: Symbol, span| {
            let mut same_file = self.symbols.iter().filter(|symbol| symbol.file == other.file);
            same_file.any(|&symbol| self.span(symbol).is_some_and(|own| own.covers(span)))
        };
        let is_on_disk =
            |file| self.snapshot.is_listed(file) || self.snapshot.root().join(self.snapshot.path(file)).is_file();
        let mut seen = HashSet::new();
        let is_new =
            |&symbol: &Symbol| self.span(symbol).is_some_and(|span| !is_in_view(symbol, span)) && seen.insert(symbol);
        found.into_iter().filter(is_new).filter(|symbol| is_on_disk(symbol.file)).collect()
    }

    fn kind(&self) -> DefKind {
        self.snapshot.facts(self.symbols[0].file).def(self.symbols[0].def).kind
    }

    fn span(&self, symbol: Symbol) -> Option<Span> {
        self.snapshot.facts(symbol.file).def(symbol.def).extent.as_ref().map(|extent| extent.span)
    }
}
