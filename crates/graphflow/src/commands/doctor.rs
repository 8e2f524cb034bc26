//! `graphflow doctor`.

use graphflow_engine::Reply;

use super::Command;
use super::install::Registered;
use super::parsers::Parsers;
use crate::terminal::Terminal;

#[derive(clap::Args)]
#[command(about = "Check this installation", after_help = "Example:\n  graphflow doctor parsers --strict")]
pub(crate) struct Doctor {
    /// What to check
    #[arg(value_enum, default_value_t = Subject::Agents)]
    subject: Subject,
    #[command(flatten)]
    parsers: Parsers,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Subject {
    Agents,
    Parsers,
}

impl Command for Doctor {
    const NAME: &'static str = "doctor";

    fn run(self, terminal: &Terminal) -> Reply {
        match self.subject {
            Subject::Agents => Registered::default().run(terminal),
            Subject::Parsers => self.parsers.run(terminal),
        }
    }
}
