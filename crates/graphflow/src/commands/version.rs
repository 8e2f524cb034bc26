//! `graphflow version`.

use graphflow_engine::{Reply, Status};
use serde_json::json;

use super::Command;
use crate::terminal::Terminal;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Print the version
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphflow version --json")]
pub(crate) struct Version {}

impl Command for Version {
    const NAME: &'static str = "version";

    fn run(self, terminal: &Terminal) -> Reply {
        Reply::new(terminal.format(), Status::Done, || format!("graphflow {VERSION}"), || json!({"version": VERSION}))
    }
}
