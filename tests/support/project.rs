//! A git repository in a scratch folder, beside a scratch home.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use graphflow_engine::root::real_path;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Project {
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
    _scratch: TempDir,
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    /// With the files committed.
    pub(crate) fn new(files: &[(&str, &str)]) -> Project {
        let scratch = tempfile::tempdir().unwrap();
        let base = real_path(scratch.path()).unwrap();
        let project = Project { root: base.join("project"), home: base.join("home"), _scratch: scratch };
        fs::create_dir(&project.root).unwrap();
        fs::create_dir(&project.home).unwrap();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project.git(&["init", "--quiet", "--template=", "--initial-branch=main"]);
        project.git(&["add", "--all"]);
        project.git(&["commit", "--quiet", "--allow-empty", "--message=start"]);
        project
    }

    pub(crate) fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub(crate) fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        let outcome = Outcome::of(self.program("git").args(identity).args(arguments));
        assert_eq!(outcome.code, 0, "git {arguments:?}: {}", outcome.stderr);
        outcome.stdout
    }

    /// Runs `graphflow` in the root.
    pub(crate) fn run(&self, arguments: &[&str]) -> Outcome {
        self.run_with(arguments, |command| command)
    }

    pub(crate) fn run_with(&self, arguments: &[&str], adjust: impl FnOnce(&mut Command) -> &mut Command) -> Outcome {
        Outcome::of(adjust(self.graphflow().args(arguments)))
    }

    pub(crate) fn graphflow(&self) -> Command {
        self.program(env!("CARGO_BIN_EXE_graphflow"))
    }

    /// A command that starts in the root, with nothing of the real environment but `PATH`.
    pub(crate) fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

/// Waits for something that another process brings about. The limit only keeps a failure from hanging.
#[track_caller]
pub(crate) fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
