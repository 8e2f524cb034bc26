//! Writing files so that a reader sees the old bytes or the new ones, and locks that die with their process.

use std::fs::{self, File};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

/// How long Windows may refuse to replace a file. Our own are read in a moment, or else mapped for long.
const OWN_FILE_PATIENCE: Duration = Duration::from_millis(100);
const USER_FILE_PATIENCE: Duration = Duration::from_secs(1);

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
    // Not `persist`, which on Windows fails while anyone reads the old file.
    let (_, staged) = stage(path, bytes)?.keep().map_err(|failure| failure.error).at(path)?;
    rename_over(&staged, path, OWN_FILE_PATIENCE).inspect_err(|_| drop(fs::remove_file(&staged))).at(path)
}

/// Gives a file new bytes that survive a crash, keeping what [`Replacement`] keeps.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), PathError> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let temporary = stage(path, b"")?.into_temp_path();
    Replacement::stage(path, &temporary, bytes, None)?.apply()?;
    sync_folder(folder);
    Ok(())
}

/// New bytes for a file, ready to take its place. Its mode, its owner and its other hard links stay.
///
/// `path` must not be a symbolic link, which would itself be replaced.
#[derive(Debug)]
pub struct Replacement<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    /// `None` for a file that is written in place.
    temporary: Option<&'a Path>,
}

impl<'a> Replacement<'a> {
    /// Writes the bytes to `temporary`, in the same folder, which the caller removes if this is never applied.
    /// `mode` is for a file that does not exist yet; without it the umask decides.
    pub fn stage(path: &'a Path, temporary: &'a Path, bytes: &'a [u8], mode: Option<u32>) -> Result<Self, PathError> {
        if is_written_in_place(path) {
            return Ok(Replacement { path, bytes, temporary: None });
        }
        let original = fs::metadata(path).ok();
        let _ = fs::remove_file(temporary);
        let mut file = File::create_new(temporary).at(path)?;
        #[cfg(unix)]
        if let Some(original) = &original {
            // This fails only for a group that the user is not in, and the file is then still theirs.
            let _ = fchown(&file, Some(original.uid()), Some(original.gid()));
        }
        if let Some(mode) = original.as_ref().and_then(mode_of).or(mode) {
            set_mode(&file, mode).at(path)?;
        }
        file.write_all(bytes).and_then(|()| file.sync_all()).at(path)?;
        Ok(Replacement { path, bytes, temporary: Some(temporary) })
    }

    pub fn apply(self) -> Result<(), PathError> {
        if let Some(temporary) = self.temporary {
            return rename_over(temporary, self.path, USER_FILE_PATIENCE).at(self.path);
        }
        // Cutting the length last means that an interruption leaves a start of the new bytes over the old ones.
        let mut file = File::options().write(true).open(self.path).at(self.path)?;
        file.write_all(self.bytes).at(self.path)?;
        file.set_len(self.bytes.len() as u64).and_then(|()| file.sync_all()).at(self.path)
    }
}

fn rename_over(new: &Path, old: &Path, patience: Duration) -> io::Result<()> {
    cfg_select! {
        windows => crate::windows::when_not_in_use(patience, || fs::rename(new, old)),
        _ => { let _ = patience; fs::rename(new, old) }
    }
}

/// Makes a folder's renames durable, where the platform and the file system can.
pub fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// The permission bits, on a platform that has them.
pub fn mode_of(metadata: &fs::Metadata) -> Option<u32> {
    cfg_select! {
        unix => Some(metadata.mode() & 0o7777),
        _ => { let _ = metadata; None }
    }
}

fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    cfg_select! {
        unix => file.set_permissions(fs::Permissions::from_mode(mode)),
        _ => { let _ = (file, mode); Ok(()) }
    }
}

/// Whether a rename would part a file from its other names or its owner. Writing such a file is not atomic.
pub fn is_written_in_place(path: &Path) -> bool {
    cfg_select! {
        unix => {
            let user = rustix::process::geteuid();
            fs::metadata(path).is_ok_and(|file| file.nlink() > 1 || (file.uid() != user.as_raw() && !user.is_root()))
        }
        windows => crate::windows::identity(path).is_ok_and(|file| file.number_of_links() > 1),
    }
}

/// An exclusive lock, released when dropped or when the process ends.
#[derive(Debug)]
pub struct Lock(#[cfg_attr(not(unix), expect(dead_code, reason = "closing the file releases the lock"))] File);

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

/// A lock among the user's own files. On Unix its file is there only while it is held.
#[derive(Debug)]
pub struct TransientLock {
    path: PathBuf,
    _lock: Lock,
}

impl TransientLock {
    pub fn try_acquire(path: &Path) -> Result<Option<TransientLock>, PathError> {
        let lock = Lock::try_acquire(path)?;
        // The last holder may have removed the file between our opening it and our locking it.
        #[cfg(unix)]
        let lock = lock.filter(|Lock(file)| {
            file.metadata().is_ok_and(|locked| fs::metadata(path).is_ok_and(|named| named.ino() == locked.ino()))
        });
        Ok(lock.map(|lock| TransientLock { path: path.to_owned(), _lock: lock }))
    }
}

impl Drop for TransientLock {
    fn drop(&mut self) {
        if cfg!(unix) {
            let _ = fs::remove_file(&self.path);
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
