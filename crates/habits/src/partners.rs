//! Files that change together, from git's history.

use std::collections::BTreeMap;
use std::path::Path;

use graphflow_base::git::{self, GitError};
use serde::{Deserialize, Serialize};

use crate::document::{Document, Version};
use crate::{HabitError, Habits};

const COMMITS: &str = "--max-count=300";
/// A larger commit is a sweep, which ties nothing together.
const MAX_FILES: usize = 20;
const MIN_SHARED: u32 = 2;
const MAX_PARTNERS: usize = 100;

/// `partner` changed in at least half of the commits that changed `file`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partner {
    pub file: String,
    pub partner: String,
    pub shared: u32,
    pub of: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    version: Version,
    pub commits: usize,
    /// The most shared commits first.
    pub partners: Vec<Partner>,
}

impl Document for History {
    const FILE: &'static str = "partners.json";
}

impl History {
    /// Every usual partner among the last commits. Nothing is stored.
    pub fn of(root: &Path) -> Result<History, GitError> {
        let options = ["--no-merges", "--no-renames", "--no-show-signature", "--relative", "--name-only", "-z"];
        let log = git::output(root, &[&["log", COMMITS, "--format=%x01"], &options[..]].concat())?;
        let log = String::from_utf8_lossy(&log);
        let commits: Vec<Vec<_>> = log.split('\x01').skip(1).map(changed_files).collect();
        let mut partners = partners(&commits);
        partners.retain(|pair| [&pair.file, &pair.partner].iter().all(|path| root.join(path).exists()));
        Ok(History { version: Version, commits: commits.len(), partners })
    }
}

impl Habits {
    pub fn mine_git(&self) -> Result<History, HabitError> {
        let mut history = History::of(&self.root)?;
        history.partners.truncate(MAX_PARTNERS);
        self.update(|kept: &mut History| {
            kept.clone_from(&history);
            Ok(())
        })?;
        Ok(history)
    }

    /// The usual partners of some files that neither they nor the edits still pending include.
    pub fn untouched_partners(&self, files: &[String]) -> Result<Vec<Partner>, HabitError> {
        let mut partners = self.load::<History>()?.partners;
        partners.retain(|pair| files.contains(&pair.file) && !files.contains(&pair.partner));
        if !partners.is_empty() {
            let events = self.recent_events()?;
            let touched = self.unverified_files(&events);
            partners.retain(|pair| !touched.contains(pair.partner.as_str()) && self.root.join(&pair.partner).exists());
        }
        Ok(partners)
    }
}

fn changed_files(commit: &str) -> Vec<&str> {
    let is_lock_file =
        |path: &str| [".lock", ".lockb", "-lock.json", "-lock.yaml", "go.sum"].iter().any(|end| path.ends_with(end));
    let paths = commit.split('\0').map(|path| path.trim_start_matches('\n'));
    paths.filter(|path| !path.is_empty() && !is_lock_file(path)).collect()
}

fn partners(commits: &[Vec<&str>]) -> Vec<Partner> {
    let mut counts = BTreeMap::<(&str, &str), u32>::new();
    for files in commits.iter().filter(|files| files.len() <= MAX_FILES) {
        for pair in files.iter().flat_map(|&file| files.iter().map(move |&other| (file, other))) {
            *counts.entry(pair).or_default() += 1;
        }
    }
    let partner = |(&(file, other), &shared): (&(&str, &str), &u32)| {
        let of = counts[&(file, file)];
        let is_usual = file != other && shared >= MIN_SHARED && 2 * shared >= of;
        is_usual.then(|| Partner { file: file.to_owned(), partner: other.to_owned(), shared, of })
    };
    let mut partners: Vec<_> = counts.iter().filter_map(partner).collect();
    partners.sort_by_key(|pair| std::cmp::Reverse(pair.shared));
    partners
}
