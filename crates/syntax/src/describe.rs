//! Facts as text, for tests and for working on a lowering.

use std::fmt::Write;

use crate::model::*;
use crate::{Facts, Lines};

/// One line a symbol, indented by nesting: its kind, name and lines.
pub fn outline(facts: &Facts, source: &[u8]) -> String {
    let lines = Lines::new(source);
    let mut out = String::new();
    for &symbol in facts.symbols() {
        let extent = facts.extent(symbol);
        let indent = "  ".repeat(std::iter::successors(extent.parent, |&outer| facts.extent(outer).parent).count());
        let (first, last) = lines.lines_of(extent.span);
        _ = writeln!(out, "{indent}{} {} {first}-{last}", facts.def(symbol).kind.label(), facts.def_name(symbol));
    }
    out
}

/// Every definition with its type and value, then every use with what it hangs on.
pub fn everything(facts: &Facts, source: &[u8]) -> String {
    let lines = Lines::new(source);
    let mut out = String::new();
    for id in facts.defs() {
        let def = facts.def(id);
        _ = write!(out, "#{} {:?} {} in scope {}", id.index(), def.kind, facts.name(def.name), def.scope.index());
        def.flags.iter_names().for_each(|(flag, _)| _ = write!(out, " {flag}"));
        let bases = def.inner.iter().flat_map(|&inner| &facts.scope(inner).bases).map(|&base| ("<", base));
        for (mark, expr) in [(":", def.ty), ("=", def.value), ("of", def.owner)].into_iter().chain(bases) {
            if expr.is_known() {
                _ = write!(out, " {mark} {}", expression(facts, expr));
            }
        }
        out.push('\n');
    }
    for id in facts.exprs() {
        if let Some(Use { at: Some(at), role, .. }) = facts.expr(id).token() {
            _ = writeln!(out, "{}: {role:?} {}", lines.line_of(*at), expression(facts, id));
        }
    }
    facts.errors().iter().for_each(|error| _ = writeln!(out, "{}: error", lines.line_of(error.start)));
    out
}

fn expression(facts: &Facts, expr: ExprId) -> String {
    let one = |expr: &ExprId| expression(facts, *expr);
    let list = |exprs: &[ExprId], separator| exprs.iter().map(one).collect::<Vec<_>>().join(separator);
    let arguments = |all: &[Argument]| list(&all.iter().map(|argument| argument.value).collect::<Vec<_>>(), ", ");
    match facts.expr(expr) {
        Expr::Unknown => "?".into(),
        Expr::Null => "null".into(),
        Expr::Integer(value) => value.to_string(),
        Expr::Name { token, .. } => facts.name(token.name).into(),
        Expr::Member { token, object, .. } => format!("{}.{}", one(object), facts.name(token.name)),
        Expr::Module { specifier, .. } => format!("module({})", facts.name(*specifier)),
        Expr::This(_) => "this".into(),
        Expr::ThisClass(_) => "This".into(),
        Expr::Super(_) => "super".into(),
        Expr::Call { callee, arguments: all, .. } => format!("{}({})", one(callee), arguments(all)),
        Expr::Generic { base, arguments: all } => format!("{}<{}>", one(base), arguments(all)),
        Expr::Index { object, index } => format!("{}[{}]", one(object), one(index)),
        Expr::Through { object, name } => format!("{}~{}", one(object), facts.name(*name)),
        Expr::Instance(ty) => format!("instance({})", one(ty)),
        Expr::TypeOf(value) => format!("typeof({})", one(value)),
        Expr::Matched { value, pattern } => format!("({} as {})", one(value), one(pattern)),
        Expr::Builtin { name, arguments } => format!("${}<{}>", facts.name(*name), list(arguments, ", ")),
        Expr::Tuple(items) => format!("({})", list(items, ", ")),
        Expr::Either(items) => list(items, " | "),
        Expr::All(items) => list(items, " & "),
        Expr::Signature { parameters, returns } => format!("fn({}) -> {}", list(parameters, ", "), one(returns)),
        Expr::Def(def) => format!("#{}", def.index()),
        Expr::Parameter { index, .. } => format!("parameter({index})"),
        Expr::Expected(_) => "expected".into(),
    }
}
