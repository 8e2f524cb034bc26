//! A folder or a glob as a tree of files with their main symbols.

use std::cmp::Reverse;

use graphflow_index::{FileId, Snapshot, folder_of};
use graphflow_syntax::{DefId, DefKind, Flags};

use crate::skeleton::is_data;

/// A folder is opened level by level while it stays within this many entries.
pub const ENTRIES_AT_A_GLANCE: usize = 80;

pub enum Entry<'s> {
    File(FileId),
    /// A folder that is left closed.
    Folder {
        path: &'s str,
        files: usize,
    },
}

impl<'s> Entry<'s> {
    pub fn path(&self, snapshot: &'s Snapshot) -> &'s str {
        match *self {
            Entry::File(file) => snapshot.path(file),
            Entry::Folder { path, .. } => path,
        }
    }
}

/// The entries, grouped by the folder that holds them. With no `folder`, as for a glob, nothing is left closed.
pub fn entries<'s>(snapshot: &'s Snapshot, folder: Option<&str>, files: &[FileId]) -> Vec<Entry<'s>> {
    let mut entries = match folder.filter(|_| files.len() > ENTRIES_AT_A_GLANCE) {
        None => files.iter().map(|&file| Entry::File(file)).collect(),
        Some(folder) => {
            let top = folder.split_terminator('/').count() + 1;
            let deeper = (top + 1..).map(|depth| down_to(snapshot, files, depth));
            let deepest = deeper.take_while(|entries| entries.len() <= ENTRIES_AT_A_GLANCE).last();
            deepest.unwrap_or_else(|| down_to(snapshot, files, top))
        }
    };
    entries.sort_by_key(|entry| (folder_of(entry.path(snapshot)), matches!(entry, Entry::File(_))));
    entries
}

/// Closes each folder whose path has `depth` components.
fn down_to<'s>(snapshot: &'s Snapshot, files: &[FileId], depth: usize) -> Vec<Entry<'s>> {
    let closed = |file: FileId| {
        let path = snapshot.path(file);
        path.match_indices('/').nth(depth - 1).map(|(end, _)| &path[..end])
    };
    let runs = files.chunk_by(|&left, &right| closed(left).is_some() && closed(left) == closed(right));
    runs.map(|run| closed(run[0]).map_or(Entry::File(run[0]), |path| Entry::Folder { path, files: run.len() }))
        .collect()
}

/// The names of a file's outermost symbols: the public before the private, code before data, the large before the small.
pub fn main_symbols(snapshot: &Snapshot, file: FileId) -> Vec<&str> {
    let facts = snapshot.facts(file);
    let is_grouping = |def: DefId| matches!(facts.def(def).kind, DefKind::Namespace | DefKind::Impl);
    let is_outermost =
        |def: DefId| facts.extent(def).parent.is_none_or(|outer| facts.def(outer).kind == DefKind::Namespace);
    let mut defs: Vec<_> =
        facts.symbols().iter().copied().filter(|&def| is_outermost(def) && !is_grouping(def)).collect();
    defs.sort_by_key(|&def| {
        let is_private = !facts.def(def).has(Flags::EXPORTED) || facts.def_name(def).starts_with('_');
        let is_method = facts.def(def).kind == DefKind::Method;
        (is_data(facts, def), is_method, is_private, Reverse(facts.extent(def).span.range().len()))
    });
    let mut seen = std::collections::HashSet::new();
    defs.into_iter().map(|def| facts.def_name(def)).filter(|name| !name.is_empty() && seen.insert(*name)).collect()
}
