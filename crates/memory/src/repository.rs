//! Questions to git that the check and the handoffs share.

use std::path::Path;

use graphflow_base::git;

use crate::error::Result;

pub(crate) fn is_in_repository(root: &Path) -> bool {
    root.ancestors().any(|folder| folder.join(".git").exists())
}

/// What git prints, without its last line end.
pub(crate) fn answer(root: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&git::output(root, arguments)?).trim_end_matches('\n').to_owned())
}
