//! `graphflow brief`.

use graphflow_engine::Reply;

use super::Command;
use crate::terminal::Terminal;

/// Sum up the project and the latest work, for another agent to carry on
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphflow brief")]
pub(crate) struct Brief {}

impl Command for Brief {
    const NAME: &'static str = "brief";

    fn run(self, terminal: &Terminal) -> Reply {
        terminal.with_engine(|engine| engine.brief(&terminal.context()))
    }
}
