//! Lowers C and C++.

use crate::builder::Builder;
use crate::tree::Grammar;

pub(super) static C: Grammar = Grammar::new(|| tree_sitter_c::LANGUAGE.into());

pub(super) fn lower_c(builder: &mut Builder) {
    let tree = C.parse(builder.source());
    builder.account_for(&tree, |kind| kind.ends_with("identifier"));
}

pub(super) static CPP: Grammar = Grammar::new(|| tree_sitter_cpp::LANGUAGE.into());

pub(super) fn lower_cpp(builder: &mut Builder) {
    let tree = CPP.parse(builder.source());
    builder.account_for(&tree, |kind| kind.ends_with("identifier"));
}

pub(super) fn lower_header(builder: &mut Builder) {
    let tree = CPP.parse(builder.source());
    builder.account_for(&tree, |kind| kind.ends_with("identifier"));
}
