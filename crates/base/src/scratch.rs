//! `.graphflow/`: the folder for what can be thrown away, such as caches, logs and the edit journal.
//!
//! A clone or an archive can bring a `.graphflow/` of its own making. Everything that we use therefore sits under a
//! stamp derived from the identity of this very directory, which nobody can know in advance.

use std::fs::{self, DirEntry, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::files::{IoContext, PathError, publish};

pub const FOLDER_NAME: &str = ".graphflow";
const TIDY_EVERY: Duration = Duration::from_secs(24 * 3600);
/// Another stamp may be in use: a container or a virtual machine can see this same folder under another identity.
const FOREIGN_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);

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
        let (rules, scratch) = (folder.join(".gitignore"), Scratch { folder, stamp });
        // The time of this file is that of the last tidying.
        let touch = || File::options().append(true).open(&rules)?.set_modified(SystemTime::now());
        match fs::symlink_metadata(&rules) {
            Err(_) => publish(&rules, b"*\n!macros.json\n")?,
            Ok(file) if file.is_file() && is_older(&file, TIDY_EVERY) && touch().is_ok() => scratch.remove_foreign(),
            Ok(_) => {}
        }
        Ok(scratch)
    }

    fn remove_foreign(&self) {
        let is_foreign = |name: &str| name != self.stamp && name.len() == 16 && u64::from_str_radix(name, 16).is_ok();
        for stamped in folders_in(&self.folder).flat_map(|area| folders_in(&area.path())) {
            if stamped.file_name().to_str().is_some_and(is_foreign)
                && stamped.metadata().is_ok_and(|folder| is_older(&folder, FOREIGN_LIFETIME))
            {
                // What cannot go now is tried again at the next tidying.
                let _ = fs::remove_dir_all(stamped.path());
            }
        }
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

/// Not the links to folders.
fn folders_in(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
}

fn is_older(file: &Metadata, age: Duration) -> bool {
    file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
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
    fn what_another_copy_left_long_ago_is_removed() {
        let root = tempfile::tempdir().unwrap();
        let own = Scratch::open(root.path()).unwrap().area("logs").unwrap();
        let [left, in_use, no_stamp] =
            ["0123456789abcdef", "fedcba9876543210", "mine"].map(|it| own.with_file_name(it));
        [&left, &in_use, &no_stamp].into_iter().for_each(|it| fs::create_dir_all(it.join("run")).unwrap());
        for path in [&own, &left, &no_stamp, &root.path().join(".graphflow/.gitignore")] {
            File::open(path).unwrap().set_modified(SystemTime::now() - 2 * FOREIGN_LIFETIME).unwrap();
        }
        Scratch::open(root.path()).unwrap();
        assert_eq!([own, left, in_use, no_stamp].map(|folder| folder.exists()), [true, false, true, true]);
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
