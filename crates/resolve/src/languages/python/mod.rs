//! The rules of Python.

use graphflow_index::{FileId, Snapshot};

use super::{Dialect, Rules};
use crate::Located;

#[derive(Default)]
pub(super) struct Python;

static DIALECT: Dialect = Dialect {
    prelude_path: "<prelude>.py",
    root: "object",
    tuple: "tuple",
    index: "__getitem__",
    call: "__call__",
    constructor_words: &["cls"],
    is_dynamic: true,
    rebinds: true,
    ..Dialect::PLAIN
};

impl Rules for Python {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn locate(&self, _snapshot: &Snapshot, _from: FileId, _specifier: &str) -> Located {
        Located::External
    }
}
