//! `graphflow flywheel`.

use graphflow_engine::Reply;

use super::Command;
use crate::terminal::Terminal;

/// Report the edits that no passing run has followed yet
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphflow flywheel --prune --ttl-days 7")]
pub(crate) struct Flywheel {
    /// Forget those that are over the limit
    #[arg(long)]
    prune: bool,
    /// The limit on their age
    #[arg(long, value_name = "N", default_value_t = 30.0, allow_negative_numbers = true)]
    ttl_days: f64,
}

impl Command for Flywheel {
    const NAME: &'static str = "flywheel";

    fn run(self, terminal: &Terminal) -> Reply {
        terminal.with_engine(|engine| engine.flywheel(self.ttl_days, self.prune, &terminal.context()))
    }
}
