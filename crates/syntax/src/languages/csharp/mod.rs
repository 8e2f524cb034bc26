//! Lowers C#.

use crate::builder::Builder;
use crate::tree::Grammar;

pub(super) static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_c_sharp::LANGUAGE.into());

pub(super) fn lower(builder: &mut Builder) {
    let tree = GRAMMAR.parse(builder.source());
    builder.account_for(&tree, |kind| kind.ends_with("identifier"));
}
