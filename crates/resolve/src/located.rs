//! Where an import leads.

use graphflow_index::FileId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Located {
    File(FileId),
    /// A Go package, or a Python package with no `__init__.py`.
    Folder(String),
    /// Part of the language's own library, whose names are looked up in the prelude.
    Standard,
    /// A dependency.
    External,
    /// It should be in the workspace, and is not.
    Missing,
}
