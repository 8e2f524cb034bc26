//! Asks the user's `git`.

use std::io::{self, Write};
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
    exchange(folder, arguments, &[])
}

/// The bytes of each object, or `None` for one that the repository lacks.
pub fn blobs<'a>(folder: &Path, objects: impl Iterator<Item = &'a str>) -> Result<Vec<Option<Vec<u8>>>, GitError> {
    let request: String = objects.flat_map(|object| [object, "\n"]).collect();
    if request.is_empty() {
        return Ok(Vec::new());
    }
    let answer = exchange(folder, &["cat-file", "--batch=%(objectsize)"], request.as_bytes())?;
    let (mut blobs, mut rest) = (Vec::new(), answer.as_slice());
    while let Some(end) = rest.iter().position(|&byte| byte == b'\n') {
        let size = String::from_utf8_lossy(&rest[..end]).parse::<usize>().ok();
        rest = &rest[end + 1..];
        blobs.push(size.and_then(|size| Some(rest.split_off(..size + 1)?[..size].to_vec())));
    }
    Ok(blobs)
}

fn exchange(folder: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
    let mut command = Command::new("git");
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments).current_dir(folder);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let pipe = child.stdin.take();
    let done = std::thread::scope(|scope| {
        // Git answers while it reads, so one thread doing both could block on a full pipe.
        scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(input)));
        child.wait_with_output()
    })?;
    if done.status.success() {
        return Ok(done.stdout);
    }
    let message = String::from_utf8_lossy(&done.stderr).trim().to_owned();
    let verb = arguments.iter().find(|word| !word.starts_with('-') && !word.contains('='));
    Err(GitError::Failed { command: verb.copied().unwrap_or_default().to_owned(), message })
}
