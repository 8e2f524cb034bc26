//! `graphflow completions` and `graphflow man`, both made from the definitions that `--help` shows.

use std::path::PathBuf;

use graphflow_engine::{Reply, Status};
use serde_json::json;

use super::{Command, every_command};
use crate::terminal::Terminal;

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphflow completions fish > ~/.config/fish/completions/graphflow.fish")]
pub(crate) struct Completions {
    /// The shell that will read it
    shell: clap_complete::Shell,
}

/// Write a man page for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphflow man ~/.local/share/man/man1")]
pub(crate) struct Man {
    /// The folder to write them in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Command for Completions {
    const NAME: &'static str = "completions";

    fn run(self, terminal: &Terminal) -> Reply {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut every_command(), "graphflow", &mut script);
        let script = String::from_utf8_lossy(&script);
        Reply::new(terminal.format(), Status::Done, || script.to_string(), || json!({"script": script}))
    }
}

impl Command for Man {
    const NAME: &'static str = "man";

    fn run(self, terminal: &Terminal) -> Reply {
        let folder = self.folder.display().to_string();
        match std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(every_command(), &self.folder))
        {
            Ok(()) => Reply::new(
                terminal.format(),
                Status::Done,
                || format!("OK {folder} written"),
                || json!({"folder": folder}),
            ),
            Err(error) => Reply::error(terminal.format(), format!("cannot write in {folder}: {error}")),
        }
    }
}
