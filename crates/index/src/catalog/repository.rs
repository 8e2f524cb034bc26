//! What git knows of a checkout that ignore files do not tell: the files it tracks, and the user's excludes.

use std::ops::Range;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use graphflow_base::{bounded, git, real_path};
use xxhash_rust::xxh3::xxh3_64;
use zerocopy::IntoBytes;

use super::Stamp;
use crate::store::Shelf;
use crate::store::flat::{seal, unseal};

/// Git passes over a larger ignore file too.
const MAX_RULE_BYTES: u64 = 100 << 20;

/// The files that a folder's rules depend on, each stamped before it is read.
#[derive(Default)]
pub(super) struct RuleFiles(pub(super) Vec<(PathBuf, Stamp)>);

impl RuleFiles {
    pub(super) fn watch(&mut self, path: PathBuf) -> Stamp {
        let stamp = Stamp::of_path(&path);
        self.0.push((path, stamp));
        stamp
    }

    /// Empty if the file is absent, too large, or something that could block a reader.
    pub(super) fn read(&mut self, path: PathBuf) -> Vec<u8> {
        self.watch(path.clone());
        if path.is_file() { bounded::read_file(&path, MAX_RULE_BYTES).unwrap_or_default() } else { Vec::new() }
    }
}

/// The git folder that all the worktrees of a repository share, if `checkout` is the top of one.
pub fn git_common_folder(checkout: &Path) -> Option<PathBuf> {
    GitFolders::of(checkout, &mut RuleFiles::default()).map(|folders| folders.common)
}

pub(super) struct GitFolders {
    own: PathBuf,
    pub(super) common: PathBuf,
}

impl GitFolders {
    pub(super) fn of(checkout: &Path, rule_files: &mut RuleFiles) -> Option<GitFolders> {
        let mark = checkout.join(".git");
        if mark.is_dir() {
            let own = real_path(mark).ok()?;
            return Some(GitFolders { common: own.clone(), own });
        }
        let own = real_path(checkout.join(line(rule_files.read(mark).strip_prefix(b"gitdir: ")?))).ok()?;
        let common = real_path(own.join(line(&rule_files.read(own.join("commondir"))))).ok()?;
        Some(GitFolders { own, common })
    }

    pub(super) fn is_linked_worktree(&self) -> bool {
        self.own != self.common
    }

    /// The texts of the user's and the repository's excludes, the weaker first.
    pub(super) fn excludes(&self, checkout: &Path, shelf: &Shelf, rule_files: &mut RuleFiles) -> [Vec<u8>; 2] {
        let configs = user_configs().into_iter().chain([self.common.join("config"), self.own.join("config.worktree")]);
        let stamps: Vec<_> = configs.map(|config| rule_files.watch(config)).collect();
        let question = ["config", "--path", "--default", "", "--get", "core.excludesFile"];
        let global = match line(&ask(checkout, &question, &stamps, shelf)) {
            named if named.is_empty() => config_home().map(|folder| folder.join("git/ignore")),
            named => Some(checkout.join(named)),
        };
        [global, Some(self.common.join("info/exclude"))]
            .map(|path| path.map(|path| rule_files.read(path)).unwrap_or_default())
    }

    /// The tracked files under `folder`, which is in this checkout.
    pub(super) fn tracked(&self, folder: &Path, shelf: &Shelf, rule_files: &mut RuleFiles) -> Tracked {
        let list = match rule_files.watch(self.own.join("index")) {
            Stamp::ABSENT => Bytes::new(),
            stamp => ask(folder, &["ls-files", "-z"], &[stamp], shelf),
        };
        let starts = std::iter::once(0).chain(memchr::memchr_iter(0, &list).map(|end| end + 1));
        Tracked { paths: starts.zip(memchr::memchr_iter(0, &list)).map(|(start, end)| start..end).collect(), list }
    }
}

/// Paths in git's order, which is that of their bytes.
pub(super) struct Tracked {
    list: Bytes,
    paths: Vec<Range<usize>>,
}

impl Tracked {
    pub(super) fn has(&self, path: &str) -> bool {
        self.paths.binary_search_by(|range| self.list[range.clone()].cmp(path.as_bytes())).is_ok()
    }

    /// The part of the list that is in a folder.
    pub(super) fn under(&self, folder: &str) -> &[u8] {
        let from = &self.paths[self.paths.partition_point(|range| self.list[range.clone()] < *folder.as_bytes())..];
        match &from[..from.partition_point(|range| self.list[range.clone()].starts_with(folder.as_bytes()))] {
            [] => &[],
            inside => &self.list[inside[0].start..inside[inside.len() - 1].end],
        }
    }
}

/// A digest of what decides which of the user's files git reads.
pub(super) fn environment(root: &Path) -> u64 {
    xxh3_64(format!("{root:?} {:?}", user_configs()).as_bytes())
}

fn user_configs() -> Vec<PathBuf> {
    let in_home = std::env::home_dir().map(|home| home.join(".gitconfig"));
    let named = std::env::var_os("GIT_CONFIG_GLOBAL").map(PathBuf::from).filter(|path| !path.starts_with("/dev"));
    [named, in_home, config_home().map(|folder| folder.join("git/config"))].into_iter().flatten().collect()
}

/// Git follows the XDG convention on every platform.
fn config_home() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".config")))
}

/// Git's answer, remembered for as long as the files that it comes from keep their stamps. Where git is missing or
/// distrusts the checkout the answer is empty, and the ignore files alone decide.
fn ask(folder: &Path, question: &[&str], sources: &[Stamp], shelf: &Shelf) -> Bytes {
    let name = format!("git-{:016x}", xxh3_64(format!("{folder:?} {question:?}").as_bytes()));
    let header = xxh3_64(sources.as_bytes()).to_le_bytes();
    if let Some(known) = shelf.get(&name).and_then(|bytes| unseal(&bytes)).filter(|known| known.starts_with(&header)) {
        return known.slice(header.len()..);
    }
    let Ok(answer) = git::output(folder, question) else { return Bytes::new() };
    if !sources.contains(&Stamp::UNSETTLED) {
        shelf.put(&name, seal([&header[..], &answer].concat()));
    }
    answer.into()
}

fn line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned()
}
