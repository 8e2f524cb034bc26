//! The rules of C and C++.

use graphflow_index::{FileId, Snapshot};

use super::{Dialect, Rules};
use crate::Located;

#[derive(Default)]
pub(super) struct C;

static DIALECT: Dialect = Dialect {
    prelude_path: "<prelude>.cpp",
    index: "operator[]",
    call: "operator()",
    has_overloads: true,
    sees_members_by_bare_name: true,
    libraries_keep_to_themselves: true,
    ..Dialect::PLAIN
};

impl Rules for C {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn locate(&self, _snapshot: &Snapshot, _from: FileId, _specifier: &str) -> Located {
        Located::External
    }
}
