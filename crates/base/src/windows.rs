//! What Windows needs and the standard library does not offer.

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use winapi_util::file::{Information, information};
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, HANDLE_FLAG_INHERIT, SetHandleInformation,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandleEx,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

const NANOSECONDS_PER_TICK: i64 = 100;
const TICKS_BEFORE_1970: i64 = 116_444_736_000_000_000;
const RETRY_PAUSE: Duration = Duration::from_millis(3);

/// Makes a command fit to outlive this process: neither Ctrl+C nor the closing of this console will reach it.
pub fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    keep_standard_streams_from_children();
}

/// A child inherits these even when it is given others. Whoever reads our output would then wait for that child too.
pub fn keep_standard_streams_from_children() {
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call takes no memory, and only fails for a stream that is closed.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// A file's or folder's number and its count of hard links.
pub(crate) fn identity(path: &Path) -> io::Result<Information> {
    information(open_for_status(path)?)
}

/// Opens a file or a folder in a way that needs no right to read it and hinders no other program.
pub fn open_for_status(path: &Path) -> io::Result<File> {
    File::options().access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

/// What Unix calls the ctime, in nanoseconds since 1970. Setting a file's other times back moves this one on.
pub fn change_time(file: &File) -> Option<i64> {
    let mut times = FILE_BASIC_INFO::default();
    let size = size_of::<FILE_BASIC_INFO>() as u32;
    // SAFETY: the handle is open, and the buffer is of the type and the size that this class of information has.
    let found =
        unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut times).cast(), size) };
    (found != 0).then(|| (times.ChangeTime - TICKS_BEFORE_1970).saturating_mul(NANOSECONDS_PER_TICK))
}

/// A file cannot be replaced while a reader has it open, as a virus scanner does just after it is written.
pub(crate) fn when_not_in_use(patience: Duration, mut change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let is_in_use = |code: i32| [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION].contains(&code.cast_unsigned());
    let started = Instant::now();
    loop {
        match change() {
            Err(error) if error.raw_os_error().is_some_and(is_in_use) && started.elapsed() < patience => {
                std::thread::sleep(RETRY_PAUSE);
            }
            done => return done,
        }
    }
}
