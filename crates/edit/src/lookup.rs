//! Questions about facts that the planners and guards share.

use graphflow_index::{FileId, Snapshot};
use graphflow_resolve::Symbol;
use graphflow_syntax::{Def, DefId, DefKind, Expr, ExprId, Facts, Role};

pub(crate) fn definition(snapshot: &Snapshot, symbol: Symbol) -> &Def {
    snapshot.facts(symbol.file).def(symbol.def)
}

pub(crate) fn definitions_of<'f>(facts: &'f Facts, file: FileId, name: &str) -> impl Iterator<Item = Symbol> + use<'f> {
    facts.name_id(name).map_or(&[][..], |name| facts.bindings(name)).iter().map(move |&(_, def)| Symbol { file, def })
}

pub(crate) fn uses_named<'f>(facts: &'f Facts, name: &str) -> &'f [ExprId] {
    facts.name_id(name).map_or(&[], |name| facts.uses(name))
}

/// Those of a function, or of the closure that a variable holds.
pub(crate) fn parameters(facts: &Facts, symbol: DefId) -> impl Iterator<Item = DefId> {
    let function = match facts.expr(facts.def(symbol).value) {
        Expr::Def(closure) if !facts.def(symbol).kind.is_callable() => *closure,
        _ => symbol,
    };
    let inner = facts.def(function).inner.map_or(&[][..], |inner| &facts.scope(inner).defs);
    inner.iter().copied().filter(|&def| facts.def(def).kind == DefKind::Parameter)
}

/// How many bases a type names, the libraries' included. For an `impl` block, its trait counts as one.
pub(crate) fn bases_written(snapshot: &Snapshot, ty: Symbol) -> usize {
    definition(snapshot, ty).inner.map_or(0, |inner| snapshot.facts(ty.file).scope(inner).bases.len())
}

/// Whether a use in this role must lead to a definition.
pub(crate) fn is_in_code(role: Role) -> bool {
    !matches!(role, Role::Label | Role::Text | Role::Unparsed)
}
