//! One spelling for each path, on every system.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// The absolute path with every link followed, in the case that the file system keeps.
///
/// On Windows, `canonicalize` puts `\\?\` before it. `cmd` cannot start in such a folder, and no path that a person or a
/// program gives would be found to lie in it. The standard library puts the mark back where a long path needs it.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    #[expect(clippy::disallowed_methods, reason = "this is what stands in for it")]
    let real = path.as_ref().canonicalize()?;
    Ok(real.to_str().filter(|_| cfg!(windows)).and_then(without_verbatim_mark).map_or(real, PathBuf::from))
}

/// A path as replies and the index spell it: with `/`. `None` if it is not Unicode.
pub fn with_slashes(path: impl AsRef<Path>) -> Option<String> {
    Some(path.as_ref().to_str()?.replace(MAIN_SEPARATOR, "/"))
}

/// `None` for a path that has no such mark, or no other spelling.
fn without_verbatim_mark(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..2) == Some(":")).then(|| rest.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn drives_and_shares_get_their_usual_spelling() {
        let plain = [r"\\?\C:\shop", r"\\?\UNC\server\share\shop", r"\\?\Volume{1}\shop", r"C:\shop"];
        let expected = [Some(r"C:\shop"), Some(r"\\server\share\shop"), None, None];
        assert_eq!(plain.map(super::without_verbatim_mark), expected.map(|path| path.map(String::from)));
    }
}
