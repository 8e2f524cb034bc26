//! What a name stands for, if it is only another name: a typedef, a type alias, or a constant that holds a function.

use graphflow_resolve::{Resolver, Symbol, Target};
use graphflow_syntax::{DefKind, Expr};

/// The project's definitions that a symbol leads to, one after the other. None if it is no alias.
pub fn aliased_by(resolver: &Resolver, symbol: Symbol) -> Vec<Symbol> {
    let mut chain = vec![symbol];
    while let Some(next) = step(resolver, chain[chain.len() - 1]).filter(|next| !chain.contains(next)) {
        chain.push(next);
    }
    chain.split_off(1)
}

fn step(resolver: &Resolver, alias: Symbol) -> Option<Symbol> {
    let snapshot = resolver.snapshot();
    let facts = snapshot.facts(alias.file);
    let mut named = match facts.def(alias.def) {
        def if matches!(def.kind, DefKind::TypeAlias | DefKind::Struct) => def.ty,
        def if matches!(def.kind, DefKind::Constant | DefKind::Variable) => def.value,
        _ => return None,
    };
    // A pointer to a struct, or an instance of a generic type, has that type's members.
    loop {
        named = match facts.expr(named) {
            Expr::Generic { base, .. } => *base,
            Expr::Builtin { arguments, .. } if facts.def(alias.def).kind.is_type() && arguments.len() == 1 => {
                arguments[0]
            }
            other => {
                other.token()?;
                break;
            }
        };
    }
    let Target::Symbols(meant) = resolver.target(alias.file, named) else { return None };
    let def = snapshot.facts(meant[0].file).def(meant[0].def);
    let is_readable = def.extent.is_some() && snapshot.is_listed(meant[0].file);
    (is_readable && (def.kind.is_type() || def.kind.is_callable())).then(|| resolver.fullest_part(meant[0]))
}
