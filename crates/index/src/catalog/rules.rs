//! Decides what is listed, as git would: all that it tracks, and all that its ignore files let through.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::repository::{GitFolders, RuleFiles, Tracked};
use crate::store::Shelf;

/// The rules in force in one folder.
#[derive(Clone, Default)]
pub(super) struct Rules {
    /// The weakest first.
    matchers: Vec<Arc<Gitignore>>,
    /// A digest of the texts behind the matchers.
    digest: u64,
    checkout: Option<Arc<Checkout>>,
    /// The folder is ignored, and was entered only for its tracked files.
    is_tracked_only: bool,
}

struct Checkout {
    common_folder: PathBuf,
    /// The length of the path of the folder that `tracked` is relative to.
    base: usize,
    tracked: Tracked,
}

impl Rules {
    /// The rules that the root inherits from a checkout around it. A root that this checkout ignores stands alone.
    pub(super) fn above(root: &Path, shelf: &Shelf, rule_files: &mut RuleFiles) -> Rules {
        let mut around = root.ancestors().skip(1);
        let Some((top, git)) = around.find_map(|top| Some((top, GitFolders::of(top, rule_files)?))) else {
            return Rules::default();
        };
        let mut rules = Rules::of_checkout(&git, top, (root, ""), shelf, rule_files);
        let mut folder = top.to_owned();
        for name in root.strip_prefix(top).expect("it is an ancestor") {
            rules.add_ignore_file(&folder, rule_files);
            folder.push(name);
            rules.is_tracked_only |= rules.ignore(&folder, true);
        }
        if rules.is_tracked_only && rules.tracked_under("").is_empty() { Rules::default() } else { rules }
    }

    /// The rules at the top of a checkout, which owes nothing to those around it. `start` is where the walk enters it:
    /// on disk, and in the catalog.
    pub(super) fn of_checkout(
        git: &GitFolders,
        top: &Path,
        start: (&Path, &str),
        shelf: &Shelf,
        rule_files: &mut RuleFiles,
    ) -> Rules {
        let tracked = git.tracked(start.0, shelf, rule_files);
        let checkout = Checkout { common_folder: git.common.clone(), base: start.1.len(), tracked };
        let mut rules = Rules { checkout: Some(Arc::new(checkout)), ..Rules::default() };
        rules.digest = xxh3_64_with_seed(top.as_os_str().as_encoded_bytes(), 0);
        git.excludes(top, shelf, rule_files).iter().for_each(|text| rules.add(top, text));
        rules
    }

    pub(super) fn add_ignore_file(&mut self, folder: &Path, rule_files: &mut RuleFiles) {
        self.add(folder, &rule_files.read(folder.join(".gitignore")));
    }

    /// Outside a checkout nothing says which ignored files were tracked, so a rule against all of them would leave none.
    pub(super) fn add_root_ignore_file(&mut self, root: &Path, rule_files: &mut RuleFiles) {
        let text = rule_files.read(root.join(".gitignore"));
        let applies = |line: &&[u8]| self.checkout.is_some() || !matches!(line.trim_ascii(), b"*" | b"/*" | b"**");
        self.add(root, &text.split_inclusive(|&byte| byte == b'\n').filter(applies).collect::<Vec<_>>().concat());
    }

    /// Whether these are the rules of another worktree of the same repository.
    pub(super) fn share_repository(&self, git: &GitFolders) -> bool {
        self.checkout.as_ref().is_some_and(|checkout| checkout.common_folder == git.common)
    }

    pub(super) fn list_file(&self, on_disk: &Path, path: &str) -> bool {
        self.track(path) || !self.ignore(on_disk, false)
    }

    /// The rules that a folder inherits, unless nothing in it is listed.
    pub(super) fn enter(&self, on_disk: &Path, folder: &str) -> Option<Rules> {
        let is_tracked_only = self.ignore(on_disk, true);
        let is_submodule = || self.track(folder.trim_end_matches('/'));
        let is_entered = !is_tracked_only || !self.tracked_under(folder).is_empty() || is_submodule();
        is_entered.then(|| Rules { is_tracked_only, ..self.clone() })
    }

    /// Differs whenever these rules could list something else in a folder.
    pub(super) fn digest_for(&self, folder: &str) -> u64 {
        xxh3_64_with_seed(self.tracked_under(folder), self.digest ^ u64::from(self.is_tracked_only))
    }

    fn track(&self, path: &str) -> bool {
        self.checkout.as_ref().is_some_and(|checkout| checkout.tracked.has(&path[checkout.base..]))
    }

    fn tracked_under(&self, folder: &str) -> &[u8] {
        self.checkout.as_ref().map_or(&[], |checkout| checkout.tracked.under(&folder[checkout.base..]))
    }

    fn ignore(&self, on_disk: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.matchers.iter().rev().map(|matcher| matcher.matched(on_disk, is_folder));
        self.is_tracked_only || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn add(&mut self, folder: &Path, text: &[u8]) {
        if text.is_empty() {
            return;
        }
        self.digest = xxh3_64_with_seed(&[folder.as_os_str().as_encoded_bytes(), text].concat(), self.digest);
        let mut builder = GitignoreBuilder::new(folder);
        for line in String::from_utf8_lossy(text).trim_start_matches('\u{feff}').lines() {
            // To git, braces are ordinary characters and a malformed pattern matches nothing.
            let literal = line.replace("\\{", "{").replace("\\}", "}").replace('{', "\\{").replace('}', "\\}");
            builder.add_line(None, &literal).ok();
        }
        self.matchers.extend(builder.build().ok().map(Arc::new));
    }
}
