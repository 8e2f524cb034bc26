//! `graphflow index`.

use graphflow_engine::{Context, Progress, Reply};
use indicatif::{ProgressBar, ProgressStyle};

use super::Command;
use crate::terminal::Terminal;

/// Parse every source file now; otherwise each is parsed on first need
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphflow index --root ~/shop")]
pub(crate) struct Index {}

impl Command for Index {
    const NAME: &'static str = "index";

    fn run(self, terminal: &Terminal) -> Reply {
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}").expect("the template is valid");
        // It draws on standard error, and only if that is a terminal.
        let bar = ProgressBar::no_length().with_style(style).with_message("indexing");
        let moving = bar.clone();
        let advance = move |progress: Progress| {
            if moving.length() != progress.total {
                moving.set_length(progress.total.unwrap_or_default());
            }
            moving.set_position(progress.done);
        };
        let context = Context { on_progress: Some(Box::new(advance)), ..terminal.context() };
        let reply = terminal.with_engine(|engine| engine.index(&context));
        bar.finish_and_clear();
        reply
    }
}
