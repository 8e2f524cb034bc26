//! The user's shell and PATH.

use std::process::Command;

#[cfg(windows)]
pub(super) fn command(script: &str) -> Command {
    use std::os::windows::process::CommandExt;

    let mut command = Command::new(std::env::var_os("COMSPEC").unwrap_or_else(|| "cmd.exe".into()));
    command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{script}\""));
    command
}

/// Refuses what `cmd` would run in part or in the wrong place, and then report as a success.
#[cfg(windows)]
pub(super) fn check(step: &super::Step) -> std::io::Result<()> {
    if step.command.trim_end().contains('\n') {
        Err(std::io::Error::other("cmd runs only the first line of a command; join the lines with &&"))
    } else if step.folder.as_os_str().as_encoded_bytes().starts_with(br"\\") {
        Err(std::io::Error::other("cmd cannot start in a network folder; work in a copy on a local drive"))
    } else {
        Ok(())
    }
}

#[cfg(unix)]
pub(super) fn command(script: &str) -> Command {
    let mut command = Command::new(unix::shell());
    command.args(["-c", "--", script]);
    command.envs(unix::login_path().map(|path| ("PATH", path)));
    command
}

#[cfg(unix)]
mod unix {
    use std::env;
    use std::ffi::OsString;
    use std::io::{BufRead, BufReader};
    use std::path::{Path, PathBuf};
    use std::process::{Command, Stdio};
    use std::sync::{LazyLock, mpsc};
    use std::time::Duration;

    const PROFILE_LIMIT: Duration = Duration::from_secs(5);
    const MARKER: &str = "graphflow-path";

    /// Agents write POSIX commands, so a user of fish or nushell gets bash.
    pub(super) fn shell() -> PathBuf {
        let is_posix = |shell: &PathBuf| ["bash", "zsh", "sh", "dash", "ksh"].iter().any(|name| shell.ends_with(name));
        let own = env::var_os("SHELL").map(PathBuf::from).filter(is_posix);
        own.into_iter().chain(["/bin/bash".into()]).find(|shell| shell.is_file()).unwrap_or_else(|| "/bin/sh".into())
    }

    /// A desktop app is started by no shell and in no terminal, so its PATH lacks what the user's profile adds.
    pub(super) fn login_path() -> Option<&'static OsString> {
        static PATH: LazyLock<Option<OsString>> = LazyLock::new(|| {
            if env::var_os("TERM").is_some() || env::var_os("SHLVL").is_some() {
                return None;
            }
            let login: Vec<_> = env::split_paths(&ask_profile(Path::new(&env::var_os("SHELL")?))?).collect();
            let inherited = env::var_os("PATH").unwrap_or_default();
            let added_by_host: Vec<_> = env::split_paths(&inherited).filter(|entry| !login.contains(entry)).collect();
            env::join_paths(added_by_host.into_iter().chain(login).filter(|entry| entry.is_absolute())).ok()
        });
        PATH.as_ref()
    }

    fn ask_profile(shell: &Path) -> Option<String> {
        let mut command = Command::new(shell);
        command.args(["-i", "-l", "-c", &format!("echo {MARKER}; /usr/bin/printenv PATH")]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = crate::run::process::spawn_group(command).ok()?;
        let lines = BufReader::new(child.stdout().take()?).lines().map_while(Result::ok);
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(lines.skip_while(|line| !line.ends_with(MARKER)).nth(1)));
        let path = receiver.recv_timeout(PROFILE_LIMIT);
        child.kill().ok();
        path.ok()?
    }
}
