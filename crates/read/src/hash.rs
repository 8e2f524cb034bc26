//! The digest that ties line numbers to the bytes they were read from.

use graphflow_index::{FileId, Snapshot};

/// Six hex digits of a file's content hash. A read prints it, and an edit by lines can check it.
pub fn short_hash(snapshot: &Snapshot, file: FileId) -> String {
    format!("{:06x}", snapshot.content_hash(file) >> 40)
}
