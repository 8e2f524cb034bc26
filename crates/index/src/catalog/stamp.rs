//! A digest of a file's status that changes whenever the file does.

use std::fs::{File, Metadata};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use xxhash_rust::xxh3::xxh3_64;
use zerocopy::{FromBytes, Immutable, IntoBytes};

const SECOND: i64 = 1_000_000_000;
/// Well above the tick of the clocks that kernels stamp files with.
const FINE_TICK: i64 = SECOND / 20;
/// File systems that keep whole seconds round to as much as two.
const COARSE_TICK: i64 = 2 * SECOND + FINE_TICK;
/// How far a file server's clock may run ahead of ours.
const CLOCK_SKEW: i64 = 60 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(transparent)]
pub(crate) struct Stamp(u64);

impl Stamp {
    /// Matches no status, so the file is looked at again.
    pub(crate) const UNSETTLED: Stamp = Stamp(0);
    pub(crate) const ABSENT: Stamp = Stamp(1);

    /// The stamp to record for a file that is about to be read. As in git, a file written within the present tick of
    /// the clock could be written again without a trace, so it is not trusted yet.
    pub(crate) fn of(file: &File, metadata: &Metadata) -> Stamp {
        Status::of_open(file, metadata).stamp_at(nanoseconds(SystemTime::now()))
    }

    /// Whether a file is as it was when it got this stamp.
    pub(crate) fn holds_for(self, path: &Path) -> bool {
        self != Stamp::UNSETTLED && self == Stamp::of_path(path)
    }

    pub(crate) fn of_path(path: &Path) -> Stamp {
        Status::at(path).map_or(Stamp::ABSENT, |status| status.stamp_at(nanoseconds(SystemTime::now())))
    }
}

#[derive(Clone, Copy, IntoBytes, Immutable)]
#[repr(C)]
struct Status {
    size: u64,
    inode: u64,
    modified: i64,
    changed: i64,
}

#[cfg(unix)]
impl Status {
    fn at(path: &Path) -> Option<Status> {
        path.metadata().ok().as_ref().map(Status::of)
    }

    fn of_open(_: &File, metadata: &Metadata) -> Status {
        Status::of(metadata)
    }

    fn of(metadata: &Metadata) -> Status {
        use std::os::unix::fs::MetadataExt;
        let modified = join_time(metadata.mtime(), metadata.mtime_nsec());
        let changed = join_time(metadata.ctime(), metadata.ctime_nsec());
        Status { size: metadata.len(), inode: metadata.ino(), modified, changed }
    }
}

/// Only an open file tells when it last changed.
#[cfg(windows)]
impl Status {
    fn at(path: &Path) -> Option<Status> {
        let file = graphflow_base::windows::open_for_status(path).ok()?;
        Some(Status::of_open(&file, &file.metadata().ok()?))
    }

    fn of_open(file: &File, metadata: &Metadata) -> Status {
        let changed = graphflow_base::windows::change_time(file).unwrap_or_default();
        Status { size: metadata.len(), inode: 0, modified: metadata.modified().map_or(0, nanoseconds), changed }
    }
}

impl Status {
    fn stamp(&self) -> Stamp {
        Stamp(xxh3_64(self.as_bytes()))
    }

    fn stamp_at(&self, now: i64) -> Stamp {
        let is_recent = |time: i64| {
            let tick = if time % SECOND == 0 { COARSE_TICK } else { FINE_TICK };
            (now - tick..now + CLOCK_SKEW).contains(&time)
        };
        if is_recent(self.modified) || is_recent(self.changed) { Stamp::UNSETTLED } else { self.stamp() }
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_nanos() as i64)
}

#[cfg(unix)]
fn join_time(seconds: i64, nanoseconds: i64) -> i64 {
    seconds.wrapping_mul(SECOND).wrapping_add(nanoseconds)
}

/// An open folder, from which the kernel has fewer components to look up.
#[cfg(unix)]
pub(super) struct Anchor(Option<File>);

#[cfg(unix)]
impl Anchor {
    pub(super) fn open(folder: &Path) -> Anchor {
        Anchor(File::open(folder).ok())
    }

    /// The stamp to compare with a recorded one.
    #[allow(clippy::unnecessary_cast, reason = "the types of the fields differ between platforms")]
    pub(super) fn stamp(&self, path: &str) -> Stamp {
        let path = if path.is_empty() { "." } else { path };
        let stat = |folder| rustix::fs::statat(folder, path, rustix::fs::AtFlags::empty()).ok();
        let Some(stat) = self.0.as_ref().and_then(stat) else { return Stamp::ABSENT };
        let modified = join_time(stat.st_mtime as i64, stat.st_mtime_nsec as i64);
        let changed = join_time(stat.st_ctime as i64, stat.st_ctime_nsec as i64);
        Status { size: stat.st_size as u64, inode: stat.st_ino as u64, modified, changed }.stamp()
    }
}

#[cfg(not(unix))]
pub(super) struct Anchor(std::path::PathBuf);

#[cfg(not(unix))]
impl Anchor {
    pub(super) fn open(folder: &Path) -> Anchor {
        Anchor(folder.to_owned())
    }

    pub(super) fn stamp(&self, path: &str) -> Stamp {
        Status::at(&self.0.join(path)).map_or(Stamp::ABSENT, |status| status.stamp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_within_the_present_tick_is_not_trusted() {
        let now = 1_000 * SECOND + SECOND / 2;
        let is_trusted =
            |modified, changed| Status { size: 1, inode: 1, modified, changed }.stamp_at(now) != Stamp::UNSETTLED;
        assert!(is_trusted(now - SECOND, now - SECOND));
        assert!(!is_trusted(1, now - 1_000));
        assert!(!is_trusted(999 * SECOND, 999 * SECOND), "whole seconds are a coarse clock");
        assert!(is_trusted(now + 3_600 * SECOND, now - SECOND), "an archive may date a file in the future");
    }
}
