//! Asks the user's `git`.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Spawn(#[from] io::Error),
    #[error("git {command} failed: {message}")]
    Failed { command: String, message: String },
}

/// The standard output of one git command in `folder`.
///
/// It never writes the index, and never starts a file monitor that the repository's own config names.
pub fn output(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
    let done = Command::new("git")
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()?;
    if done.status.success() {
        return Ok(done.stdout);
    }
    let message = String::from_utf8_lossy(&done.stderr).trim().to_owned();
    Err(GitError::Failed { command: arguments.join(" "), message })
}
