//! Jobs that outlive the process that asked for them, as a server started from the terminal must.
//!
//! A second process supervises such a job. It reads the plan on its input, so that no secret is stored or shows in a
//! process list, and answers with the handle.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use super::{Job, Jobs, POLL, Plan};
use crate::ExecError;

/// `supervisor` must start a process that calls [`supervise_detached`] for the same workspace.
pub fn start_detached(jobs: &Jobs, plan: &Plan, supervisor: Command) -> Result<Job, ExecError> {
    jobs.find(&hand_over(plan, supervisor).map_err(ExecError::Supervisor)?)
}

/// Runs the plan on standard input, and returns when nothing of it is left.
pub fn supervise_detached(jobs: &Jobs) -> Result<(), ExecError> {
    let plan = serde_json::from_reader(io::stdin().lock()).map_err(|error| ExecError::Supervisor(error.into()))?;
    let job = jobs.start(plan)?;
    writeln!(io::stdout(), "{}", job.handle()).map_err(ExecError::Supervisor)?;
    while job.is_supervised()? {
        std::thread::sleep(10 * POLL);
    }
    Ok(())
}

fn hand_over(plan: &Plan, mut supervisor: Command) -> io::Result<String> {
    supervisor.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut supervisor, 0);
    #[cfg(windows)]
    graphflow_base::windows::detach(&mut supervisor);
    let mut child = supervisor.spawn()?;
    let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    serde_json::to_writer(input, plan)?;
    BufReader::new(output).lines().next().unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()))
}
