//! The rules of Go.

use graphflow_index::{FileId, Snapshot};

use super::{Dialect, Rules};
use crate::Located;

#[derive(Default)]
pub(super) struct Go;

static DIALECT: Dialect =
    Dialect { prelude_path: "<prelude>.go", index: "Index_", libraries_keep_to_themselves: true, ..Dialect::PLAIN };

impl Rules for Go {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn locate(&self, _snapshot: &Snapshot, _from: FileId, _specifier: &str) -> Located {
        Located::External
    }
}
