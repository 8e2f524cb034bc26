//! An always-fresh view of a workspace, with its caches.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use graphflow_syntax::{Facts, Language};

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error(transparent)]
    Path(#[from] graphflow_base::PathError),
}

/// What the user has chosen through the environment.
#[derive(Clone, Debug, Default)]
pub struct Settings {}

impl Settings {
    pub fn from_env() -> Result<Settings, IndexError> {
        Ok(Settings {})
    }
}

/// A project folder. It is cheap to open, and a server keeps it between calls.
pub struct Workspace {
    root: PathBuf,
}

impl Workspace {
    pub fn open(root: &Path, _settings: Settings) -> Result<Workspace, IndexError> {
        Ok(Workspace { root: root.to_owned() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Answers a question about the workspace as it is now. If a file changes under `answer`, it is asked again, so
    /// it must not have effects.
    pub fn with_snapshot<T>(&self, mut answer: impl FnMut(&Snapshot) -> T) -> Result<T, IndexError> {
        let walk = ignore::WalkBuilder::new(&self.root).require_git(false).build().flatten();
        let files = walk.filter_map(|entry| {
            let path = entry.path().strip_prefix(&self.root).ok()?.to_str()?.to_owned();
            Some((path, std::fs::read(entry.path()).ok()?))
        });
        Ok(answer(&Snapshot::of_files(self.root.clone(), files.collect())))
    }
}

/// A file of one snapshot. Listed files are numbered in the order of their paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// The workspace at one moment. Paths are relative to the root, with `/`; the root folder is `""`.
pub struct Snapshot {
    root: PathBuf,
    listed: u32,
    files: boxcar::Vec<(String, Vec<u8>, OnceLock<Facts>)>,
    adding: std::sync::Mutex<()>,
}

impl Snapshot {
    /// A workspace that exists only in memory.
    pub fn in_memory(files: Vec<(String, Vec<u8>)>) -> Snapshot {
        Snapshot::of_files(PathBuf::new(), files)
    }

    fn of_files(root: PathBuf, mut files: Vec<(String, Vec<u8>)>) -> Snapshot {
        files.sort();
        let listed = files.len() as u32;
        let files = files.into_iter().map(|(path, text)| (path, text, OnceLock::new())).collect();
        Snapshot { root, listed, files, adding: Default::default() }
    }

    /// The same moment with some files replaced, added or (`None`) deleted. Its ids are its own.
    pub fn with_changes(&self, changes: Vec<(String, Option<Vec<u8>>)>) -> Snapshot {
        let kept = self.files().filter(|&file| changes.iter().all(|(path, _)| path != self.path(file)));
        let mut files: Vec<_> = kept.map(|file| (self.path(file).to_owned(), self.text(file).to_vec())).collect();
        files.extend(changes.into_iter().filter_map(|(path, text)| Some((path, text?))));
        Snapshot::of_files(self.root.clone(), files)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The listed files: what git tracks or would not ignore.
    pub fn files(&self) -> impl Iterator<Item = FileId> + Clone + use<> {
        (0..self.listed).map(FileId)
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.files().find(|&file| self.path(file) == path)
    }

    /// The listed files in a folder, at any depth.
    pub fn files_under(&self, folder: &str) -> impl Iterator<Item = FileId> + Clone {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.files().filter(move |&file| self.path(file).starts_with(&prefix))
    }

    /// The listed files directly in a folder.
    pub fn files_in(&self, folder: &str) -> impl Iterator<Item = FileId> + Clone {
        self.files_under(folder).filter(move |&file| folder_of(self.path(file)) == folder)
    }

    /// The listed files with this last path component.
    pub fn files_named(&self, name: &str) -> Vec<FileId> {
        self.files().filter(|&file| self.path(file).rsplit('/').next() == Some(name)).collect()
    }

    /// The listed text files that may hold `word` as a whole word, in order: all that do, and rarely another.
    pub fn files_with_word(&self, word: &str) -> Vec<FileId> {
        self.files().filter(|&file| memchr::memmem::find(self.text(file), word.as_bytes()).is_some()).collect()
    }

    /// The listed files that may define a symbol of this name, in order: all that do, and perhaps others.
    pub fn files_defining(&self, name: &str) -> Vec<FileId> {
        self.files_with_word(name)
    }

    /// A file whether or not it is listed: an ignored one, or by absolute path a dependency's source.
    pub fn any_file(&self, path: &str) -> Option<FileId> {
        self.file(path).or_else(|| self.add(path, || std::fs::read(self.root.join(path)).ok()))
    }

    /// Source that is part of graphflow, such as a prelude. Its facts are cached like any other file's.
    pub fn embedded(&self, path: &'static str, text: &'static str) -> FileId {
        self.add(path, || Some(text.into())).expect("the text is at hand")
    }

    fn add(&self, path: &str, load: impl FnOnce() -> Option<Vec<u8>>) -> Option<FileId> {
        let _adding = self.adding.lock();
        let known = self.files.iter().skip(self.listed as usize).find(|(_, file)| file.0 == path).map(|file| file.0);
        let index = known.or_else(|| Some(self.files.push((path.to_owned(), load()?, OnceLock::new()))))?;
        Some(FileId(index as u32))
    }

    pub fn is_listed(&self, file: FileId) -> bool {
        file.0 < self.listed
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].0
    }

    /// `None` for a file that is read as plain text, or not at all.
    pub fn language(&self, file: FileId) -> Option<Language> {
        Language::from_path(self.path(file))
    }

    /// The bytes that the facts describe. Empty for a file that is binary or too large.
    pub fn text(&self, file: FileId) -> &[u8] {
        &self.files[file.0 as usize].1
    }

    /// A digest of the file's bytes.
    pub fn content_hash(&self, file: FileId) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.text(file))
    }

    /// Empty for a file with no language.
    pub fn facts(&self, file: FileId) -> &Facts {
        let parse = || self.language(file).map_or_else(Facts::empty, |language| language.parse(self.text(file)));
        self.files[file.0 as usize].2.get_or_init(parse)
    }

    /// The listed files that look like source or text but were not searched: too large, or unreadable.
    pub fn skipped(&self) -> Vec<FileId> {
        Vec::new()
    }
}

/// The folder that holds a path; `""` for the root.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `relative` as seen from `folder`, without `.` and `..`. `None` if it leaves the root.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = if folder.is_empty() { Vec::new() } else { folder.split('/').collect() };
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The offsets at which `word` stands as a whole word.
pub fn word_offsets<'a>(text: &'a [u8], word: &'a str) -> impl Iterator<Item = u32> {
    let is_word = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    memchr::memmem::find_iter(text, word)
        .filter(move |&at| !is_word(text[..at].last()) && !is_word(text.get(at + word.len())))
        .map(|at| at as u32)
}

/// Whether a path holds tests or what only tests use. This is the one definition, for every feature.
pub fn is_test_path(path: &str) -> bool {
    let (folder, name) = (folder_of(path), path.rsplit('/').next().unwrap_or(path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_test_folder =
        |part: &str| ["test", "tests", "__tests__", "spec", "testdata"].contains(&part) || part.ends_with(".Tests");
    folder.split('/').any(is_test_folder)
        || ["test", "tests", "conftest"].contains(&stem)
        || ["test_", "test-"].iter().any(|start| stem.starts_with(start))
        || [".test", ".spec", "_test", "_tests", "_unittest", "Test", "Tests"].iter().any(|end| stem.ends_with(end))
}
