//! One shell with all its descendants, and the thread that copies their output to the log.

use std::io::{self, PipeReader, Read};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use graphflow_base::PathError;
use process_wrap::std::{ChildWrapper, CommandWrap};

use super::log::LogWriter;
use super::{Step, shell};
use crate::ExecError;

/// How long processes get between being asked to end and being killed.
pub(super) const GRACE: Duration = Duration::from_secs(2);
/// How long the output may stay open after the shell has gone, before we conclude that it left something running.
const DRAIN: Duration = Duration::from_millis(250);
const FLUSH_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Process {
    shell: Box<dyn ChildWrapper>,
    log: Arc<Mutex<LogWriter>>,
    flushed: Instant,
    /// Disconnects when the last writer has closed the output.
    output_open: Receiver<()>,
    #[cfg(unix)]
    _watchdog: watchdog::Watchdog,
}

impl Process {
    pub(super) fn spawn(step: &Step, log: &Path) -> Result<Process, ExecError> {
        let log = Arc::new(Mutex::new(LogWriter::create(log)?));
        let (shell, output) = spawn_shell(step).map_err(ExecError::Shell)?;
        let (sender, output_open) = mpsc::channel();
        let sink = Arc::clone(&log);
        std::thread::spawn(move || {
            copy(output, &sink);
            drop(sender);
        });
        Ok(Process {
            #[cfg(unix)]
            _watchdog: watchdog::Watchdog::over(shell.id()).map_err(ExecError::Shell)?,
            shell,
            log,
            flushed: Instant::now(),
            output_open,
        })
    }

    pub(super) fn exits_within(&mut self, limit: Duration) -> Result<Option<ExitStatus>, ExecError> {
        let start = Instant::now();
        // The output usually closes a moment before the shell can be reaped.
        let is_closed = self.output_closes_within(limit);
        let mut pause = Duration::from_micros(50);
        loop {
            let status = self.shell.try_wait().map_err(ExecError::Shell)?;
            if status.is_some() || !is_closed || start.elapsed() >= limit {
                return Ok(status);
            }
            std::thread::sleep(pause);
            pause *= 2;
        }
    }

    pub(super) fn output_closes_within(&mut self, limit: Duration) -> bool {
        let is_closed = self.output_open.recv_timeout(limit) == Err(RecvTimeoutError::Disconnected);
        if self.flushed.elapsed() >= FLUSH_INTERVAL {
            lock(&self.log).flush();
            self.flushed = Instant::now();
        }
        is_closed
    }

    /// Waits for the last output of a shell that has exited. False if something else still holds the output open.
    pub(super) fn drain(&mut self) -> bool {
        self.output_closes_within(DRAIN)
    }

    /// Brings the log up to date, and reports any failure to write it.
    pub(super) fn flush(&self) -> Result<(), PathError> {
        let mut log = lock(&self.log);
        log.flush();
        log.take_error()
    }

    /// Ends the whole group. Signalling fails only if it is gone already.
    pub(super) fn end(&mut self) {
        #[cfg(unix)]
        if self.shell.signal(rustix::process::Signal::TERM.as_raw()).is_ok() {
            self.output_closes_within(GRACE);
        }
        self.shell.kill().ok();
        self.drain();
    }
}

fn spawn_shell(step: &Step) -> io::Result<(Box<dyn ChildWrapper>, PipeReader)> {
    let (reader, writer) = io::pipe()?;
    #[cfg(windows)]
    shell::check(step)?;
    let mut command = shell::command(&step.command);
    command.env(super::JOB_VARIABLE, "1");
    command.current_dir(&step.folder).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    Ok((spawn_group(command)?, reader))
}

/// A session of its own is also a process group, and has no terminal on which a password prompt could hang.
pub(super) fn spawn_group(command: std::process::Command) -> io::Result<Box<dyn ChildWrapper>> {
    #[cfg(windows)]
    graphflow_base::windows::keep_standard_streams_from_children();
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessSession);
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}

fn copy(mut output: PipeReader, log: &Mutex<LogWriter>) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match output.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return lock(log).flush(),
            Ok(length) => lock(log).write(&buffer[..length]),
        }
    }
}

fn lock(log: &Mutex<LogWriter>) -> MutexGuard<'_, LogWriter> {
    log.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
mod watchdog {
    use std::io::{self, Write};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// Ends a process group if this process dies first, by whatever signal: its input then closes with nothing said.
    pub(super) struct Watchdog(Child);

    impl Watchdog {
        pub(super) fn over(group: u32) -> io::Result<Watchdog> {
            let grace = super::GRACE.as_secs();
            let script =
                format!("read line || {{ kill -s TERM -- -{group} && sleep {grace}; kill -s KILL -- -{group}; }}");
            let mut command = Command::new("/bin/sh");
            command.args(["-c", &script]).current_dir("/").process_group(0);
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Watchdog)
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            if self.0.stdin.as_mut().is_some_and(|input| input.write_all(b"\n").is_ok()) {
                self.0.wait().ok();
            }
        }
    }
}
