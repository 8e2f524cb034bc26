//! The resolver's edges, as tracing needs them.

use graphflow_index::FileId;
use graphflow_resolve::Symbol;
use graphflow_resolve::edges::Edge;
use graphflow_syntax::{DefKind, Family, Role};

use super::project::Project;

impl Project<'_> {
    /// The resolved uses of a symbol, then the unresolved uses of its name that could mean it.
    pub(super) fn users(&self, symbol: Symbol) -> impl Iterator<Item = Edge> {
        let (family, def) = (self.family(symbol.file), self.def(symbol));
        let is_member =
            def.owner.is_known() || matches!(def.kind, DefKind::Method | DefKind::Property | DefKind::Field);
        let could_mean_it = move |edge: &Edge| {
            let fits = match family {
                _ if matches!(edge.role, Role::Text | Role::Unparsed) => true,
                // A bare name can be a member of `this`.
                Some(Family::C | Family::CSharp) => true,
                Some(Family::Go) => edge.is_member == is_member,
                // What stands before the dot can be a module.
                _ => edge.is_member || !is_member,
            };
            fits && self.family(edge.file) == family
        };
        let possible = self.edges.unresolved(self.name(symbol)).filter(could_mean_it);
        self.edges.users(symbol).chain(possible.map(|edge| Edge { is_certain: false, ..edge }))
    }

    /// All that a symbol derives from or overrides, however far up.
    pub(super) fn bases(&self, symbol: Symbol) -> Vec<Symbol> {
        let (mut bases, mut next) = (Vec::from_iter(self.edges.bases(symbol)), 0);
        while let Some(&base) = bases.get(next) {
            let further: Vec<_> = self.edges.bases(base).filter(|further| !bases.contains(further)).collect();
            bases.extend(further);
            next += 1;
        }
        bases
    }

    /// Whether a type or an `impl` extends something outside the workspace, which may call any of its methods.
    pub(super) fn has_foreign_base(&self, holder: Symbol) -> bool {
        let is_inert = |name: &str| ["object", "Generic", "Protocol", "ABC"].contains(&name);
        let direct = |symbol| self.edges.has_foreign_base(symbol) && !self.written_bases(symbol).all(is_inert);
        direct(holder) || self.bases(holder).into_iter().any(direct)
    }

    pub(super) fn importers(&self, file: FileId) -> Vec<FileId> {
        self.edges.importers(file).collect()
    }

    /// The unit that a use is in; `None` at the top level of its file.
    pub(super) fn unit_of(&self, edge: &Edge) -> Option<Symbol> {
        edge.source.map(|def| self.unit(Symbol { file: edge.file, def }))
    }
}
