//! Writing files so that a reader sees the old bytes or the new ones, and locks that die with their process.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// An I/O error with the path that it concerns.
#[derive(Debug, thiserror::Error)]
#[error("cannot access {}: {source}", path.display())]
pub struct PathError {
    pub path: PathBuf,
    pub source: io::Error,
}

pub trait IoContext<T> {
    fn at(self, path: &Path) -> Result<T, PathError>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, PathError> {
        self.map_err(|source| PathError { path: path.to_owned(), source })
    }
}

/// Puts a file that can be rebuilt in place. It is private to the user and not synced, so its reader must verify it.
pub fn publish(path: &Path, bytes: &[u8]) -> Result<(), PathError> {
    stage(path, bytes)?.persist(path).map(drop).map_err(|failure| failure.error).at(path)
}

/// An exclusive lock, released when dropped or when the process ends.
#[derive(Debug)]
pub struct Lock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl Lock {
    /// Waits for the lock. `path` must name a file that is never renamed or removed.
    pub fn acquire(path: &Path) -> Result<Lock, PathError> {
        let file = open_lock_file(path)?;
        file.lock().at(path)?;
        Ok(Lock(file))
    }

    /// Takes the lock unless someone else holds it.
    pub fn try_acquire(path: &Path) -> Result<Option<Lock>, PathError> {
        let file = open_lock_file(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock(file))),
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(error)) => Err(error).at(path),
        }
    }
}

fn open_lock_file(path: &Path) -> Result<File, PathError> {
    File::options().create(true).append(true).read(true).open(path).at(path)
}

fn stage(path: &Path, bytes: &[u8]) -> Result<NamedTempFile, PathError> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut staged = tempfile::Builder::new().prefix(".graphflow-").suffix(".tmp").tempfile_in(folder).at(path)?;
    staged.write_all(bytes).at(path)?;
    Ok(staged)
}
