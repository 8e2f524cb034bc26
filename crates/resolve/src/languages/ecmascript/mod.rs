//! The rules of TypeScript and JavaScript.

use graphflow_index::{FileId, Snapshot};

use super::{Dialect, Rules};
use crate::Located;

#[derive(Default)]
pub(super) struct EcmaScript;

static DIALECT: Dialect = Dialect {
    prelude_path: "<prelude>.ts",
    root: "Object",
    integer: "Number",
    tuple: "Array",
    index: "$index",
    call: "$call",
    constructor_words: &["super", "this"],
    rebinds: true,
    merges_declarations: true,
    ..Dialect::PLAIN
};

impl Rules for EcmaScript {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn locate(&self, _snapshot: &Snapshot, _from: FileId, _specifier: &str) -> Located {
        Located::External
    }
}
