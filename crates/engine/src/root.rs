//! Chooses the folder that a server's call works on, among those that it may reach.

use std::path::{Path, PathBuf};

pub use graphflow_base::real_path;
use graphflow_base::{IoContext, PathError};
pub use graphflow_index::find_root;
use graphflow_index::{git_common_folder, is_project_folder};

#[derive(Debug, thiserror::Error)]
pub enum RootError {
    /// Not a failure: ask the host, fill in [`Roots::host`] and choose again.
    #[error("the host's roots are needed")]
    AskHost,
    #[error("bad rootDir: {0}")]
    Path(#[from] PathError),
    #[error("the server was not started in a project; pass rootDir, the absolute path of the project's folder")]
    Unknown,
    #[error("rootDir {} is not a project folder: it is in no checkout and has no package manifest", .0.display())]
    NotAProject(PathBuf),
    #[error(
        "rootDir {} is outside {} and its worktrees; the user can allow it with GRAPHFLOW_ALLOWED_ROOTS",
        asked.display(), known.display()
    )]
    Outside { asked: PathBuf, known: PathBuf },
    #[error("the paths lie in both {} and {}; make one call for each", .0.display(), .1.display())]
    TwoTrees(PathBuf, PathBuf),
}

/// The folders that a server knows of, with links resolved.
#[derive(Clone, Debug, Default)]
pub struct Roots {
    /// The root that the user named, or the project that the server was started in.
    pub own: Option<PathBuf>,
    /// Where it was started, if that is no project. The host's roots come before it.
    pub start: Option<PathBuf>,
    /// `None` until the host has been asked.
    pub host: Option<Vec<PathBuf>>,
    /// What else the user allows.
    pub allowed: Vec<PathBuf>,
}

impl Roots {
    /// For a server started in `folder` with no root named.
    pub fn around(folder: &Path) -> Roots {
        match find_root(folder).ok() {
            Some(root) if is_project_folder(&root) => Roots { own: Some(root), ..Roots::default() },
            start => Roots { start, ..Roots::default() },
        }
    }

    /// The root of a call that names none.
    pub fn default_root(&self) -> Option<&PathBuf> {
        self.known().next()
    }

    /// `root_dir` if it is given; else the tree that holds the call's absolute `paths`; else the default.
    pub fn choose(&self, root_dir: Option<&str>, paths: &[&str]) -> Result<PathBuf, RootError> {
        if self.own.is_none() && self.host.is_none() {
            return Err(RootError::AskHost);
        }
        if let Some(root_dir) = root_dir.filter(|text| !is_placeholder(text)) {
            return self.named(Path::new(root_dir));
        }
        let mut trees = Vec::new();
        for path in paths.iter().map(Path::new).filter(|path| path.is_absolute()) {
            trees.extend(self.tree_holding(path)?);
        }
        trees.dedup();
        match &trees[..] {
            [] => self.default_root().cloned().ok_or(RootError::Unknown),
            [only] => Ok(only.clone()),
            [first, second, ..] => Err(RootError::TwoTrees(first.clone(), second.clone())),
        }
    }

    fn named(&self, root_dir: &Path) -> Result<PathBuf, RootError> {
        let path = match self.default_root() {
            Some(root) => root.join(root_dir),
            None if root_dir.is_absolute() => root_dir.to_owned(),
            None => return Err(RootError::Unknown),
        };
        let asked = folder_named(&path)?;
        let is_in_git_folder = asked.components().any(|part| part.as_os_str() == ".git");
        match self.default_root() {
            _ if is_in_git_folder => Err(RootError::NotAProject(asked)),
            _ if self.permits(&asked) => Ok(asked),
            _ if self.host.is_none() => Err(RootError::AskHost),
            Some(known) => Err(RootError::Outside { asked, known: known.clone() }),
            None => Err(RootError::NotAProject(asked)),
        }
    }

    /// `None` for a path that picks no tree, such as a dependency's.
    fn tree_holding(&self, path: &Path) -> Result<Option<PathBuf>, RootError> {
        // A target may end in `#name`, and an edit may name a file that is not there yet.
        let Some(real) = path.ancestors().find_map(|part| real_path(part).ok()) else { return Ok(None) };
        let tree = find_root(&real).ok();
        let known = self.known().find(|root| real.starts_with(root));
        let is_other_worktree =
            |tree: &&PathBuf| self.is_worktree(tree) && known.is_none_or(|root| !root.starts_with(tree));
        match tree.as_ref().filter(is_other_worktree).or(known).or(tree.as_ref().filter(|tree| self.permits(tree))) {
            None if self.host.is_none() => Err(RootError::AskHost),
            chosen => Ok(chosen.cloned()),
        }
    }

    fn permits(&self, folder: &Path) -> bool {
        let is_inside = |root: &PathBuf| folder.starts_with(root);
        let is_open_to = |tree: PathBuf| match self.default_root() {
            Some(_) => self.is_worktree(&tree) && !self.known().any(|root| root.starts_with(&tree)),
            None => is_project_folder(&tree),
        };
        self.known().chain(&self.allowed).any(is_inside) || find_root(folder).is_ok_and(is_open_to)
    }

    fn is_worktree(&self, tree: &Path) -> bool {
        let mut repositories = self.known().filter_map(|root| git_common_folder(&find_root(root).ok()?));
        git_common_folder(tree).is_some_and(|repository| repositories.any(|known| known == repository))
    }

    fn known(&self) -> impl Iterator<Item = &PathBuf> {
        self.own.iter().chain(self.host.iter().flatten()).chain(&self.start)
    }
}

/// The real path of a root that someone named. A file stands for its folder.
pub fn folder_named(path: &Path) -> Result<PathBuf, PathError> {
    let mut folder = real_path(path).at(path)?;
    if folder.is_file() {
        folder.pop();
    }
    Ok(folder)
}

/// What hosts and models send for "the usual root", a variable left unfilled among it.
pub fn is_placeholder(root: &str) -> bool {
    ["", ".", "~"].contains(&root) || root.contains("${")
}
