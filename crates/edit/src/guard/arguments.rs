//! Whether a call is wrong, beyond the count of its arguments: they may go to other parameters, or be allowed anyway.

use graphflow_index::word_offsets;
use graphflow_resolve::{Resolver, Symbol, Target};
use graphflow_syntax::{ArgumentKind, DefId, DefKind, Expr, ExprId, Facts, Family, Flags, Language, Parent};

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
    let Some(Expr::Call { arguments, .. }) = call_of(after, new).map(|call| facts.expr(call)) else { return false };
    // A method that is called on its type may be given its receiver first.
    let is_type = |target| matches!(target, Target::Symbols(meant) if meant.iter().any(|ty| after.snapshot().facts(ty.file).def(ty.def).kind.is_type()));
    let is_on_type = matches!(facts.expr(new.expr), Expr::Member { object, .. } if facts.expr(*object).token().is_some() && is_type(after.target(new.file, *object)));
    let count = arguments.iter().filter(|argument| argument.kind == ArgumentKind::Positional).count();
    count > position + usize::from(is_on_type) && call_text(comparison.before, old) == call_text(after, new)
}

/// Its arguments, without the callee, which a rename may have changed.
fn call_text<'s>(resolver: &Resolver<'s>, callee: Occurrence) -> &'s [u8] {
    let (text, mut depth) = (&resolver.snapshot().text(callee.file)[callee.at as usize..], 0);
    let closes = |&byte: &u8| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && depth <= 0
    };
    let call = &text[..text.iter().position(closes).unwrap_or(text.len())];
    &call[memchr::memchr(b'(', call).unwrap_or_default()..]
}

/// Whether a call that does not fit the declarations of its callee is surely wrong.
///
/// The language or a subclass may accept more than is declared. A call that fitted before the edit relied on neither.
pub(super) fn is_binding(comparison: &Comparison, call: Occurrence, callee: Symbol) -> bool {
    let (after, snapshot) = (comparison.after, comparison.after.snapshot());
    let facts = snapshot.facts(callee.file);
    let def = facts.def(callee.def);
    let fitted = |old: Occurrence| {
        call_of(comparison.before, old).is_some_and(|call| comparison.before.fits(old.file, call) == Some(true))
    };
    let head = def
        .extent
        .as_ref()
        .map_or(&[][..], |extent| &snapshot.text(callee.file)[extent.head as usize..extent.span.end as usize]);
    let parameter_list = &head[..memchr::memchr(b')', head).unwrap_or_default()];
    let family = snapshot.language(callee.file).map(Language::family);
    match def.kind {
        // TypeScript lets a call leave out a parameter of type `void`.
        _ if family == Some(Family::EcmaScript)
            && word_offsets(parameter_list, "void").next().is_some()
            && !parameter_list.contains(&b'>') =>
        {
            false
        }
        _ if comparison.earlier(call).into_iter().any(fitted) => true,
        DefKind::Function => true,
        DefKind::Method => facts.name(def.name) != "__new__" && after.kin(callee).overrides.is_empty(),
        // C++ adds copy constructors, and C# a struct's empty one.
        kind if kind.is_nominal() => !matches!(family, Some(Family::C | Family::CSharp)),
        _ => def.extent.is_some() && matches!(facts.expr(def.value), Expr::Def(_)),
    }
}

fn call_of(resolver: &Resolver, callee: Occurrence) -> Option<ExprId> {
    match resolver.snapshot().facts(callee.file).expr(callee.expr).token()?.parent {
        Parent::Callee(call) => Some(call),
        _ => None,
    }
}
