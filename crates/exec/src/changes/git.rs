//! Changes as git sees them, in the project's repository and in those nested in it.

use std::collections::BTreeMap;
use std::path::Path;

use graphflow_base::git::{self, GitError};

use super::Before;

const SUBMODULE_MODE: &str = "160000";
/// How deep to look for repositories under a root that is in none.
const SEARCH_DEPTH: usize = 3;

/// One path that differs, with its mode and object before the change.
struct Entry {
    mode: String,
    object: String,
}

/// By path from `root`. `None` if no repository has anything to say about it.
pub(super) fn changes(root: &Path, base: Option<&str>) -> Result<Option<BTreeMap<String, Before>>, GitError> {
    let mut changes = BTreeMap::new();
    if let Some(top) = root.ancestors().find(|folder| folder.join(".git").exists()) {
        let inner = slashed(root.strip_prefix(top).unwrap_or(root));
        let start = base.map(|base| merge_base(root, base)).transpose()?;
        let all = in_repository(top, root, start.as_deref())?;
        changes
            .extend(all.into_iter().filter_map(|(path, before)| Some((path.strip_prefix(&inner)?.to_owned(), before))));
        return Ok(Some(changes));
    }
    let walk = ignore::WalkBuilder::new(root).require_git(false).max_depth(Some(SEARCH_DEPTH)).build().flatten();
    let repositories: Vec<_> =
        walk.map(ignore::DirEntry::into_path).filter(|folder| folder.join(".git").exists()).collect();
    for top in &repositories {
        let prefix = slashed(top.strip_prefix(root).unwrap_or(top));
        let start = base.map(|base| merge_base(top, base)).transpose()?;
        changes.extend(prefixed(&prefix, in_repository(top, top, start.as_deref())?));
    }
    Ok((!repositories.is_empty()).then_some(changes))
}

fn merge_base(folder: &Path, base: &str) -> Result<String, GitError> {
    let output = git::output(folder, &["merge-base", "--end-of-options", base, "HEAD"])?;
    Ok(String::from_utf8_lossy(&output).trim().to_owned())
}

/// What differs under `folder` from the commit `start`, or else from `HEAD`, by path from `top`.
fn in_repository(top: &Path, folder: &Path, start: Option<&str>) -> Result<BTreeMap<String, Before>, GitError> {
    let mut entries = uncommitted(folder)?;
    if let Some(start) = start {
        entries.extend(committed(folder, start)?);
    }
    let (mut changes, mut stored) = (BTreeMap::new(), Vec::new());
    for (path, entry) in entries {
        let nested = top.join(&path);
        let has_object = entry.object.contains(|digit| digit != '0');
        if nested.join(".git").exists() {
            let start = Some(entry.object.as_str()).filter(|_| has_object && entry.mode == SUBMODULE_MODE);
            changes.extend(prefixed(&slashed(Path::new(&path)), in_repository(&nested, &nested, start)?));
        } else if has_object && entry.mode != SUBMODULE_MODE {
            stored.push((path, entry.object));
        } else {
            changes.insert(path, Before::Absent);
        }
    }
    let blobs = git::blobs(top, stored.iter().map(|(_, object)| object.as_str()))?;
    changes.extend(
        stored.into_iter().zip(blobs).map(|((path, _), blob)| (path, blob.map_or(Before::Unknown, Before::Bytes))),
    );
    Ok(changes)
}

/// Staged, unstaged, untracked and deleted. A rename is a deletion and an addition.
fn uncommitted(folder: &Path) -> Result<BTreeMap<String, Entry>, GitError> {
    let arguments = [
        "status",
        "--porcelain=v2",
        "-z",
        "--untracked-files=all",
        "--no-renames",
        "--ignore-submodules=none",
        "--",
        ".",
    ];
    let output = git::output(folder, &arguments)?;
    let mut entries = BTreeMap::new();
    for record in String::from_utf8_lossy(&output).split('\0') {
        // The positions of the mode and the object in HEAD, and of the path.
        let (mode, object, path) = match record.bytes().next() {
            Some(b'1') => (3, 6, 8),
            Some(b'u') => (4, 8, 10),
            Some(b'?') => (9, 9, 1),
            _ => continue,
        };
        let fields: Vec<_> = record.splitn(path + 1, ' ').collect();
        let field = |index: usize| fields.get(index).map_or(String::new(), |field| field.to_string());
        entries.entry(field(path)).or_insert(Entry { mode: field(mode), object: field(object) });
    }
    Ok(entries)
}

fn committed(folder: &Path, start: &str) -> Result<Vec<(String, Entry)>, GitError> {
    let output = git::output(folder, &["diff-tree", "-r", "-z", "--no-renames", start, "HEAD", "--", "."])?;
    let text = String::from_utf8_lossy(&output);
    let records: Vec<_> = text.split('\0').collect();
    let entry = |pair: &[&str]| {
        let mut fields = pair[0].trim_start_matches(':').split(' ');
        Some((pair[1].to_owned(), Entry { mode: fields.next()?.into(), object: fields.nth(1)?.into() }))
    };
    Ok(records.chunks_exact(2).filter_map(entry).collect())
}

fn prefixed(prefix: &str, changes: BTreeMap<String, Before>) -> impl Iterator<Item = (String, Before)> {
    changes.into_iter().map(move |(path, before)| (format!("{prefix}{path}"), before))
}

/// With a `/` after each component.
fn slashed(folder: &Path) -> String {
    folder.iter().map(|part| format!("{}/", part.to_string_lossy())).collect()
}
