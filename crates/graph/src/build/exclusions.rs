//! `.graphifyignore` files, which keep files out of the graph and leave the index as it is.

use graphflow_index::{FileId, Snapshot, folder_of};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

pub const EXCLUSION_FILE: &str = ".graphifyignore";

/// Each with its folder, the deepest first.
pub(super) struct Exclusions<'a>(Vec<(&'a str, Gitignore)>);

/// The root's counts even if git ignores it.
pub(super) fn rule_files(snapshot: &Snapshot) -> Vec<FileId> {
    let mut files = snapshot.files_named(EXCLUSION_FILE);
    files.extend(snapshot.any_file(EXCLUSION_FILE).filter(|&file| !snapshot.is_listed(file)));
    files
}

impl<'a> Exclusions<'a> {
    pub(super) fn of(snapshot: &'a Snapshot) -> Exclusions<'a> {
        let read = |file: FileId| {
            let mut builder = GitignoreBuilder::new("");
            for line in String::from_utf8_lossy(snapshot.text(file)).trim_start_matches('\u{feff}').lines() {
                // As in git, a malformed pattern matches nothing.
                builder.add_line(None, line).ok();
            }
            Some((folder_of(snapshot.path(file)), builder.build().ok()?))
        };
        let mut rules: Vec<_> = rule_files(snapshot).into_iter().filter_map(read).collect();
        rules.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        Exclusions(rules)
    }

    pub(super) fn cover(&self, path: &str) -> bool {
        let verdict = |(folder, rules): &(&str, Gitignore)| {
            let inside = if folder.is_empty() { path } else { path.strip_prefix(folder)?.strip_prefix('/')? };
            let verdict = rules.matched_path_or_any_parents(inside, false);
            (!verdict.is_none()).then(|| verdict.is_ignore())
        };
        self.0.iter().find_map(verdict).unwrap_or(false)
    }
}
