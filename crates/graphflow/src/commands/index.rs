//! `graphflow index`.

use graphflow_engine::Reply;

use super::Command;
use crate::terminal::Terminal;

/// Parse every source file now; otherwise each is parsed on first need
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphflow index --root ~/shop")]
pub(crate) struct Index {}

impl Command for Index {
    const NAME: &'static str = "index";

    fn run(self, terminal: &Terminal) -> Reply {
        terminal.with_engine(|engine| engine.index(&terminal.context()))
    }
}
