//! One spelling for each path, on every system.

use std::io;
use std::path::{Path, PathBuf};

/// The absolute path with every link followed.
///
/// On Windows, `canonicalize` would put `\\?\` before it. `cmd` cannot start in such a folder, no path that a person or
/// a program gives starts with it, and `/` is no separator after it.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}
