//! The edges of a source file: what it holds, imports, uses and derives from.

use graphflow_index::{FileId, folder_of, is_test_path, name_of};
use graphflow_resolve::{Located, Symbol};
use graphflow_syntax::{DefId, DefKind, Expr, Facts, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use crate::Confidence::{Ambiguous, Extracted, Inferred};
use crate::{Edge, NodeId, Word};

impl<'a> Linker<'a> {
    pub(super) fn facts(&self) -> &'a Facts {
        self.resolver.snapshot().facts(self.file.file)
    }

    pub(super) fn link_containers(&mut self) {
        let facts = self.facts();
        for &def in facts.symbols().iter().filter(|&&def| facts.def(def).kind != DefKind::Impl) {
            let Some(node) = self.nodes.exactly(self.symbol(def)) else { continue };
            let is_method = matches!(facts.def(def).kind, DefKind::Method | DefKind::Constructor);
            let (container, at) = (self.container(def), self.name_offset(def));
            let relation = if is_method && container != self.file.node { Word::METHOD } else { Word::CONTAINS };
            self.link(container, relation, node, Extracted, at);
            // A method may be written in another file than its type.
            if self.draft.path(container) != self.draft.path(self.file.node) {
                self.link(self.file.node, Word::CONTAINS, node, Extracted, at);
            }
        }
    }

    pub(super) fn link_code(&mut self) {
        let used_files = self.link_uses();
        self.link_imports(&used_files);
        self.facts().symbols().iter().for_each(|&def| self.link_bases(def));
    }

    fn container(&self, def: DefId) -> NodeId {
        let (facts, definition) = (self.facts(), self.facts().def(def));
        let named_owner = definition.owner.is_known().then(|| self.resolver.container(self.symbol(def))).flatten();
        let declaring = facts.scope(definition.scope).owner.filter(|&owner| facts.def(owner).extent.is_some());
        let around = || self.file.around(facts, declaring.or(facts.extent(def).parent));
        named_owner.and_then(|owner| self.nodes.exactly(owner)).unwrap_or_else(around)
    }

    /// Returns the files whose symbols are used.
    fn link_uses(&mut self) -> FxHashSet<FileId> {
        let mut used_files = FxHashSet::default();
        for (used, symbol) in self.edges.uses_in(self.file.file) {
            let Some(target) = self.nodes.exactly(symbol) else { continue };
            used_files.insert(symbol.file);
            let relation = match used.role {
                Role::Base if self.is_base(used.source, symbol) => continue,
                Role::Call => Word::CALLS,
                Role::Import => Word::IMPORTS,
                _ => Word::REFERENCES,
            };
            let confidence = if used.is_certain { Extracted } else { Ambiguous };
            let edge =
                self.file.edge(self.file.around(self.facts(), used.source), relation, target, confidence, used.at);
            self.found.push(if used.role == Role::Type { Edge { context: Word::TYPE, ..edge } } else { edge });
        }
        used_files
    }

    fn is_base(&self, derived: Option<DefId>, symbol: Symbol) -> bool {
        derived.is_some_and(|def| self.edges.bases(self.symbol(def)).any(|base| base == symbol))
    }

    /// An import of a whole package leads to those of its files that are used, or else to its first.
    fn link_imports(&mut self, used_files: &FxHashSet<FileId>) {
        let (snapshot, facts) = (self.resolver.snapshot(), self.facts());
        let (mut named, mut packages) = (FxHashMap::default(), FxHashMap::default());
        for &module in facts.modules() {
            let &Expr::Module { at, .. } = facts.expr(module) else { continue };
            match self.resolver.locate(self.file.file, module) {
                Located::File(file) => _ = named.entry(file).or_insert(at.unwrap_or(0)),
                Located::Folder(folder) => _ = packages.entry(folder).or_insert(at.unwrap_or(0)),
                _ => {}
            }
        }
        let mut reached: FxHashSet<&str> = used_files.iter().map(|&file| folder_of(snapshot.path(file))).collect();
        for imported in self.edges.imports(self.file.file) {
            let path = snapshot.path(imported);
            let at = match (named.get(&imported), packages.get(folder_of(path))) {
                (Some(&at), _) => at,
                (_, Some(&at)) if used_files.contains(&imported) => at,
                (_, Some(&at)) if !is_test_path(path) && reached.insert(folder_of(path)) => at,
                (_, Some(_)) => continue,
                (None, None) => self.binding_of_module(path).unwrap_or(0),
            };
            if let Some(target) = self.nodes.in_file(imported) {
                self.link(self.file.node, Word::IMPORTS_FROM, target.node, Extracted, at);
            }
        }
    }

    /// Where a module is imported by its name, as in `from package import module`.
    fn binding_of_module(&self, path: &str) -> Option<u32> {
        let facts = self.facts();
        let names = [name_of(path).split('.').next()?, name_of(folder_of(path))];
        let mut bindings =
            names.into_iter().filter_map(|name| facts.name_id(name)).flat_map(|name| facts.bindings(name));
        bindings.find_map(|&(_, def)| facts.def(def).at.filter(|_| facts.def(def).kind == DefKind::Import))
    }

    fn link_bases(&mut self, def: DefId) {
        let snapshot = self.resolver.snapshot();
        let kind = |symbol: Symbol| snapshot.facts(symbol.file).def(symbol.def).kind;
        let symbol = self.symbol(def);
        let Some(source) = self.nodes.exactly(symbol) else { return };
        for base in self.edges.bases(symbol) {
            let (Some(target), at) = (self.nodes.exactly(base), self.name_offset(def)) else { continue };
            let relation = match kind(base) {
                DefKind::Interface if kind(symbol) != DefKind::Interface => Word::IMPLEMENTS,
                other if other.is_type() => Word::INHERITS,
                _ => Word::OVERRIDES,
            };
            self.link(source, relation, target, Extracted, at);
            // A type may implement an interface without naming it, which only its members show.
            let parent = snapshot.facts(base.file).extent(base.def).parent.map(|parent| base.sibling(parent));
            let interface = parent.filter(|&parent| relation == Word::OVERRIDES && kind(parent) == DefKind::Interface);
            if let Some(interface) = interface.and_then(|interface| self.nodes.exactly(interface)) {
                let implementer = self.container(def);
                if implementer != self.file.node {
                    self.link(implementer, Word::IMPLEMENTS, interface, Inferred, at);
                }
            }
        }
    }

    fn symbol(&self, def: DefId) -> Symbol {
        Symbol { file: self.file.file, def }
    }

    fn name_offset(&self, def: DefId) -> u32 {
        self.facts().def(def).at.unwrap_or(self.facts().extent(def).head)
    }
}
