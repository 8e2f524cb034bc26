//! Reads that stop at a limit, for input whose size someone else decides.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// All of a stream, unless it has more than `max_bytes`.
pub fn read(source: impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(max_bytes + 1).read_to_end(&mut bytes)?;
    check(bytes.len() as u64, max_bytes).map(|()| bytes)
}

/// A file that is known to be too large is not read at all.
pub fn read_file(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    check(file.metadata()?.len(), max_bytes)?;
    read(file, max_bytes)
}

fn check(size: u64, max_bytes: u64) -> io::Result<()> {
    let refusal = || format!("it is larger than the limit of {} MiB", max_bytes >> 20);
    if size <= max_bytes { Ok(()) } else { Err(io::Error::new(io::ErrorKind::FileTooLarge, refusal())) }
}
