//! Lowers TypeScript and JavaScript.

use crate::builder::Builder;
use crate::tree::Grammar;

pub(super) static TYPESCRIPT: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into());

pub(super) fn lower_typescript(builder: &mut Builder) {
    let tree = TYPESCRIPT.parse(builder.source());
    builder.account_for(&tree, |kind| kind.ends_with("identifier"));
}

pub(super) static TSX: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into());

pub(super) fn lower_tsx(builder: &mut Builder) {
    let tree = TSX.parse(builder.source());
    builder.account_for(&tree, |kind| kind.ends_with("identifier"));
}

pub(super) static JAVASCRIPT: Grammar = Grammar::new(|| tree_sitter_javascript::LANGUAGE.into());

pub(super) fn lower_javascript(builder: &mut Builder) {
    let tree = JAVASCRIPT.parse(builder.source());
    builder.account_for(&tree, |kind| kind.ends_with("identifier"));
}
