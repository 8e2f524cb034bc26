//! Notices a call that still has a fitting number of arguments, though they now go to other parameters.

use graphflow_resolve::{Resolver, Symbol, Target};
use graphflow_syntax::{ArgumentKind, DefId, DefKind, Expr, Facts, Flags, Parent};

use super::comparison::{Comparison, Occurrence};

/// Those of a function, or of the closure that a variable holds.
pub(super) fn parameters(facts: &Facts, symbol: DefId) -> impl Iterator<Item = DefId> {
    let function = match facts.expr(facts.def(symbol).value) {
        Expr::Def(closure) if !facts.def(symbol).kind.is_callable() => *closure,
        _ => symbol,
    };
    let inner = facts.def(function).inner.map_or(&[][..], |inner| &facts.scope(inner).defs);
    inner.iter().copied().filter(|&def| facts.def(def).kind == DefKind::Parameter)
}

/// The first position whose parameter has moved to another. One that was merely renamed has not.
pub(super) fn first_shifted(comparison: &Comparison, old: Symbol, new: Symbol) -> Option<usize> {
    let [old, new] = [(comparison.before, old), (comparison.after, new)].map(|(resolver, function)| {
        let facts = resolver.snapshot().facts(function.file);
        let is_positional =
            |&def: &DefId| !facts.def(def).has(Flags::RECEIVER | Flags::KEYWORD_ONLY | Flags::KEYWORD_REST);
        parameters(facts, function.def).filter(is_positional).map(|def| facts.def_name(def)).collect::<Vec<_>>()
    });
    let has_moved = |(position, name): (usize, &&str)| {
        !matches!(*name, "" | "_") && new.get(position) != Some(name) && new.contains(name)
    };
    old.iter().enumerate().position(has_moved)
}

/// Whether a call passes an argument at `position`, and the edit left its arguments as they were.
pub(super) fn still_passes(comparison: &Comparison, old: Occurrence, new: Occurrence, position: usize) -> bool {
    let after = comparison.after;
    let facts = after.snapshot().facts(new.file);
    let Some(Parent::Callee(call)) = facts.expr(new.expr).token().map(|token| token.parent) else { return false };
    let Expr::Call { arguments, .. } = facts.expr(call) else { return false };
    // A method that is called on its type may be given its receiver first.
    let is_type = |target| matches!(target, Target::Symbols(meant) if meant.iter().any(|ty| after.snapshot().facts(ty.file).def(ty.def).kind.is_type()));
    let is_on_type = matches!(facts.expr(new.expr), Expr::Member { object, .. } if facts.expr(*object).token().is_some() && is_type(after.target(new.file, *object)));
    let count = arguments.iter().filter(|argument| argument.kind == ArgumentKind::Positional).count();
    count > position + usize::from(is_on_type) && call_text(comparison.before, old) == call_text(after, new)
}

fn call_text<'s>(resolver: &Resolver<'s>, callee: Occurrence) -> &'s [u8] {
    let (text, mut depth) = (&resolver.snapshot().text(callee.file)[callee.at as usize..], 0);
    let closes = |&byte: &u8| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && depth <= 0
    };
    &text[..text.iter().position(closes).unwrap_or(text.len())]
}
