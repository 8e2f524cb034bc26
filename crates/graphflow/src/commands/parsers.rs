//! `graphflow parsers`.

use graphflow_engine::{Reply, parsers};

use super::Command;
use crate::terminal::Terminal;

/// List the languages that are parsed, and check their grammars
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphflow parsers --strict")]
pub(crate) struct Parsers {
    /// Exit with status 1 unless every grammar works and is in use
    #[arg(long)]
    strict: bool,
}

impl Command for Parsers {
    const NAME: &'static str = "parsers";

    fn run(self, terminal: &Terminal) -> Reply {
        parsers::report(terminal.format(), self.strict)
    }
}
