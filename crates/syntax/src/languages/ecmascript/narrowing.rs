//! Where a test such as `x instanceof A` gives a variable a better type.

use super::Lowering;
use crate::model::*;
use crate::tree::Node;

/// A test in a longer chain of `&&` narrows the first few operands after it.
const MAX_REGIONS: usize = 8;

impl Lowering<'_, '_> {
    /// Gives `subject`, if it is a variable, the type `ty` wherever `test` is known to have passed.
    pub(super) fn narrow(&mut self, test: Node, subject: ExprId, ty: impl FnOnce(&mut Self) -> ExprId) {
        let Expr::Name { token, .. } = *self.builder.get(subject) else { return };
        let regions = self.regions_after_passing(test);
        if regions.is_empty() {
            return;
        }
        let ty = ty(self);
        for live in regions {
            let def = self.builder.push_def(self.builder.current(), token.name, None, DefKind::Variable);
            let def = self.builder.def_mut(def);
            (def.flags, def.ty, def.value, def.live) = (Flags::NARROWING, ty, subject, Some(live));
        }
    }

    /// A function named like a test may be declared `x is T`. If it is not, the resolver keeps the type that `x` had.
    pub(super) fn narrow_by_guard(&mut self, name: &[u8], test: Node, call: ExprId, subject: ExprId) {
        if ["is", "has", "assert"].iter().any(|verb| name.starts_with(verb.as_bytes())) && name != b"has" {
            self.narrow(test, subject, |this| {
                let guarded = this.builder.implied_member(call, "$guarded");
                this.builder.expr(Expr::TypeOf(guarded))
            });
        }
    }

    fn regions_after_passing(&self, mut node: Node) -> Vec<Span> {
        let mut regions = Vec::new();
        // The value of `node` that shows that the test passed.
        let mut telling = true;
        while let Some(parent) = node.parent().filter(|_| regions.len() < MAX_REGIONS) {
            match (parent.kind(), parent.field("operator").map_or("", Node::kind), telling) {
                ("parenthesized_expression", ..) => {}
                ("unary_expression", "!", _) => telling = !telling,
                ("binary_expression", "&&", true) | ("binary_expression", "||", false) => {
                    regions.extend(parent.field("right").map(Node::span).filter(|_| node.field_name() == "left"));
                }
                ("expression_statement", ..) if self.text(node).starts_with(b"assert") => {
                    regions.extend(rest_of_block(parent));
                    break;
                }
                ("arguments", _, true) => {
                    regions.extend(self.after_assertion(parent));
                    break;
                }
                _ => {
                    if node.field_name() == "condition" {
                        branches(parent, telling, &mut regions);
                    }
                    break;
                }
            }
            node = parent;
        }
        regions
    }

    fn after_assertion(&self, arguments: Node) -> Option<Span> {
        let call = arguments.parent()?;
        let asserts = matches!(self.text(call.field("function")?), b"assert" | b"assert.ok" | b"invariant");
        rest_of_block(call.parent().filter(|statement| asserts && statement.kind() == "expression_statement")?)
    }
}

/// Adds the code that runs only if the condition of `node` is `outcome`.
fn branches(node: Node, outcome: bool, regions: &mut Vec<Span>) {
    let when_true = node.field("consequence").or_else(|| node.field("body").filter(|_| node.kind() != "do_statement"));
    let when_false = node.field("alternative");
    let (taken, other) = if outcome { (when_true, when_false) } else { (when_false, when_true) };
    regions.extend(taken.map(Node::span));
    if node.kind() == "if_statement" && other.is_some_and(leaves) {
        regions.extend(rest_of_block(node));
    }
}

fn rest_of_block(statement: Node) -> Option<Span> {
    Some(Span::new(statement.end(), statement.parent()?.end()))
}

fn leaves(statement: Node) -> bool {
    match statement.kind() {
        "statement_block" | "else_clause" => statement.children().last().is_some_and(leaves),
        kind => matches!(kind, "return_statement" | "throw_statement" | "continue_statement" | "break_statement"),
    }
}
