//! `.graphflow/`: the folder for what can be thrown away, such as caches, logs and the edit journal.
//!
//! A clone or an archive can bring a `.graphflow/` of its own making. Everything that we use therefore sits under a
//! stamp derived from the identity of this very directory, which nobody can know in advance.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use crate::files::{IoContext, PathError, publish};

pub const FOLDER_NAME: &str = ".graphflow";

#[derive(Clone, Debug)]
pub struct Scratch {
    folder: PathBuf,
    stamp: String,
}

impl Scratch {
    /// Opens the folder in `root`, making it if need be. Fails in a read-only checkout that has none, and on a link.
    pub fn open(root: &Path) -> Result<Scratch, PathError> {
        let folder = root.join(FOLDER_NAME);
        let stamp = stamp(&folder)?;
        let rules = folder.join(".gitignore");
        if fs::symlink_metadata(&rules).is_err() {
            publish(&rules, b"*\n!macros.json\n")?;
        }
        Ok(Scratch { folder, stamp })
    }

    /// The user's private folder for one purpose, such as `ast-cache`, made if need be.
    pub fn area(&self, name: &str) -> Result<PathBuf, PathError> {
        let area = self.folder.join(name);
        real_folder(&area)?;
        let stamped = area.join(&self.stamp);
        real_folder(&stamped)?;
        Ok(stamped)
    }
}

fn real_folder(path: &Path) -> Result<Metadata, PathError> {
    let metadata = fs::symlink_metadata(path).or_else(|_| match create_private_folder(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => fs::symlink_metadata(path),
    });
    match metadata.at(path)? {
        metadata if metadata.is_dir() => Ok(metadata),
        _ => Err(io::Error::other("it is a link or a file, not a folder")).at(path),
    }
}

fn create_private_folder(path: &Path) -> io::Result<()> {
    let builder = &mut fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    builder.create(path)
}

fn stamp(path: &Path) -> Result<String, PathError> {
    let (number, salt) = identity(path, &real_folder(path)?).at(path)?;
    Ok(format!("{:016x}", xxhash_rust::xxh3::xxh3_64_with_seed(&salt.to_le_bytes(), number)))
}

/// The folder's number on its disk, and something harder to guess.
#[cfg(unix)]
fn identity(_: &Path, folder: &Metadata) -> io::Result<(u64, u128)> {
    let birth = folder.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    Ok((std::os::unix::fs::MetadataExt::ino(folder), birth.unwrap_or_default().as_nanos()))
}

/// An archive can set the time of birth here, so the volume's random number takes its place.
#[cfg(windows)]
fn identity(path: &Path, _: &Metadata) -> io::Result<(u64, u128)> {
    crate::windows::identity(path).map(|folder| (folder.file_index(), folder.volume_serial_number().into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copied_folder_is_foreign() {
        let (first, second) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let original = Scratch::open(first.path()).unwrap().area("logs").unwrap();
        let copy = second.path().join(original.strip_prefix(first.path()).unwrap());
        fs::create_dir_all(&copy).unwrap();
        assert_ne!(Scratch::open(second.path()).unwrap().area("logs").unwrap(), copy);
        assert_eq!(Scratch::open(first.path()).unwrap().area("logs").unwrap(), original);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_not_followed() {
        let (root, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(elsewhere.path(), root.path().join(FOLDER_NAME)).unwrap();
        assert!(Scratch::open(root.path()).is_err());
        assert_eq!(fs::read_dir(elsewhere.path()).unwrap().count(), 0);
    }
}
