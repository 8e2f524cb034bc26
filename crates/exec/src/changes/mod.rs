//! What has changed: which files, and which symbols in them.

mod git;
mod symbols;

use std::collections::BTreeMap;
use std::path::Path;

use graphflow_base::scratch::FOLDER_NAME;

pub use symbols::Difference;

use crate::ExecError;

/// A file before it changed. What it is now, or that it is gone, is the snapshot's to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Before {
    Absent,
    Bytes(Vec<u8>),
    /// All of the file counts as changed.
    Unknown,
}

/// By path from the root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes(pub BTreeMap<String, Before>);

impl Changes {
    /// Since `HEAD`, or since the branch left `base`. `None` where there is no git.
    pub fn from_git(root: &Path, base: Option<&str>) -> Result<Option<Changes>, ExecError> {
        let changes = git::changes(root, base)?;
        if changes.is_none() && base.is_some() {
            return Err(ExecError::NoRepository);
        }
        let is_ours = |path: &str| path.split('/').any(|part| part == FOLDER_NAME);
        Ok(changes.map(|changes| Changes(changes.into_iter().filter(|(path, _)| !is_ours(path)).collect())))
    }

    /// From each file's earlier bytes, or `None` for a new one.
    pub fn from_originals(originals: BTreeMap<String, Option<Vec<u8>>>) -> Changes {
        Changes(
            originals.into_iter().map(|(path, bytes)| (path, bytes.map_or(Before::Absent, Before::Bytes))).collect(),
        )
    }

    /// Only the files that the user names. One that is not known to differ counts as changed throughout.
    pub fn narrowed_to(&self, root: &Path, files: &[String]) -> Result<Changes, ExecError> {
        let mut narrowed = BTreeMap::new();
        for named in files {
            let relative = Path::new(named).strip_prefix(root).map_or(named.into(), Path::to_string_lossy);
            let path = graphflow_index::join("", &relative.replace(std::path::MAIN_SEPARATOR, "/"));
            let path = path.filter(|path| {
                Path::new(&*relative).is_relative() && (self.0.contains_key(path) || root.join(path).is_file())
            });
            let path = path.ok_or_else(|| ExecError::UnknownChange(named.clone()))?;
            let before = self.0.get(&path).cloned().unwrap_or(Before::Unknown);
            narrowed.insert(path, before);
        }
        Ok(Changes(narrowed))
    }
}
