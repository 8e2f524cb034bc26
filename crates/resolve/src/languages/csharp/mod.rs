//! The rules of C#.

use graphflow_index::{FileId, Snapshot};

use super::{Dialect, Rules};
use crate::Located;

#[derive(Default)]
pub(super) struct CSharp;

static DIALECT: Dialect = Dialect {
    prelude_path: "<prelude>.cs",
    root: "Object",
    integer: "Int32",
    index: "Item",
    call: "Invoke",
    constructor_words: &["base", "this", "new"],
    has_overloads: true,
    inherits_overloads: true,
    sees_members_by_bare_name: true,
    libraries_keep_to_themselves: true,
    ..Dialect::PLAIN
};

impl Rules for CSharp {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn locate(&self, _snapshot: &Snapshot, _from: FileId, _specifier: &str) -> Located {
        Located::External
    }
}
