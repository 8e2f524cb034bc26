//! Chooses the folder that a call works on.

use std::path::{Path, PathBuf};

use graphflow_base::{IoContext, PathError};

/// Files that mark a project which is not under git.
const MANIFESTS: [&str; 10] = [
    ".graphflow",
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "go.mod",
    "go.work",
    "CMakeLists.txt",
    "Makefile",
    "Directory.Build.props",
];

#[derive(Debug, thiserror::Error)]
pub enum RootError {
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("{} is not a project folder, so it is not indexed; name one with --root or rootDir", .0.display())]
    TooWide(PathBuf),
}

/// A root that the caller named, with its links resolved. A file stands for its folder.
pub fn named(path: &Path) -> Result<PathBuf, RootError> {
    let mut root = path.canonicalize().at(path)?;
    if root.is_file() {
        root.pop();
    }
    if is_too_wide(&root) { Err(RootError::TooWide(root)) } else { Ok(root) }
}

/// The project that holds `start`, or else `start` itself.
pub fn around(start: &Path) -> Result<PathBuf, RootError> {
    let start = named(start)?;
    Ok(project_holding(&start).unwrap_or(&start).to_owned())
}

/// The nearest checkout or worktree at or above a resolved path; without one, the nearest folder with a manifest.
pub fn project_holding(path: &Path) -> Option<&Path> {
    let nearest_with = |names: &[&str]| {
        let mut folders = path.ancestors().take_while(|folder| !is_too_wide(folder));
        folders.find(|folder| names.iter().any(|name| folder.join(name).exists()))
    };
    nearest_with(&[".git"]).or_else(|| nearest_with(&MANIFESTS))
}

/// The root of the file system, the home folder, and what lies between them.
fn is_too_wide(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}
