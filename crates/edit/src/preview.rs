//! Holds an edit to its dry run: the same request must not quietly write something other than what was shown.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::Path;

use graphflow_base::files;
use xxhash_rust::xxh3::Xxh3;

use crate::{Change, Finding, Request, Severity, text};

/// Remembers a dry run at `path`. For the real run of the same edits, objects once if they now change other lines.
pub(crate) fn compare(path: &Path, request: &Request, changes: &[Change]) -> Option<Finding> {
    let asked = digest(|hasher| request.edits.hash(hasher));
    let planned = || digest(|hasher| changes.iter().for_each(|change| hash_lines(change, hasher)));
    if request.dry_run {
        // Losing this only loses the comparison.
        let _ = files::publish(path, &[asked, planned()].concat());
        return None;
    }
    let remembered = fs::read(path).ok()?;
    let previewed = remembered.strip_prefix(&asked)?;
    let _ = fs::remove_file(path);
    let message =
        "files have changed since the dry run, and this would now change other lines; preview or send it again";
    (previewed != planned()).then(|| Finding::new(Severity::Refusal, "stale-preview", message))
}

fn digest(feed: impl FnOnce(&mut Xxh3)) -> [u8; 8] {
    let mut hasher = Xxh3::new();
    feed(&mut hasher);
    hasher.finish().to_le_bytes()
}

fn hash_lines(change: &Change, hasher: &mut Xxh3) {
    change.path().hash(hasher);
    let (old, new) = (text::lines(change.old_bytes()), text::lines(change.new_bytes()));
    for hunk in change.hunks() {
        hunk.old.clone().for_each(|line| old[line as usize - 1].hash(hasher));
        hunk.new.clone().for_each(|line| new[line as usize - 1].hash(hasher));
    }
}
