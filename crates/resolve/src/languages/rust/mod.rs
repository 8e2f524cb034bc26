//! The rules of Rust.

use graphflow_index::{FileId, Snapshot};

use super::{Dialect, Rules};
use crate::Located;

#[derive(Default)]
pub(super) struct Rust;

static DIALECT: Dialect = Dialect {
    prelude_path: "<prelude>.rs",
    integer: "i32",
    index: "index",
    modules_nest: false,
    keeps_kinds_apart: true,
    ..Dialect::PLAIN
};

impl Rules for Rust {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn locate(&self, _snapshot: &Snapshot, _from: FileId, _specifier: &str) -> Located {
        Located::External
    }
}
