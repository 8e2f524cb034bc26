//! `graphflow task` and `graphflow reflect`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use graphflow_engine::Reply;
use graphflow_engine::macros::{Action, Request};

use super::Command;
use super::macros::{Definition, Invocation, send};
use crate::terminal::Terminal;

const ACTIONS: [&str; 6] = ["list", "show", "record", "run", "log", "harvest"];

/// Keep the commands that carry out an instruction, and run them by it
#[derive(clap::Args)]
#[command(alias = "gf-task", after_help = "Example:\n  graphflow task record 'rebuild the docs' --step 'make html'")]
pub(crate) struct Task {
    /// What to do
    #[arg(
        default_value = "list",
        value_parser = PossibleValuesParser::new(ACTIONS).try_map(|name| format!("task-{name}").parse::<Action>())
    )]
    action: Action,
    /// The instruction, or a task's id
    #[arg(value_name = "TEXT")]
    id: Option<String>,
    /// The instruction log to write or harvest, from the root
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    definition: Definition,
    #[command(flatten)]
    invocation: Invocation,
}

impl Command for Task {
    const NAME: &'static str = "task";

    fn run(self, terminal: &Terminal) -> Reply {
        let Task { action, id, log, definition, invocation } = self;
        send(terminal, Request { action, id, log, ..Request::default() }, definition, invocation)
    }
}

/// Run the task that an instruction names, as `task run` does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphflow reflect 'please rebuild the docs'")]
pub(crate) struct Reflect {
    /// The instruction, or a task's id
    text: String,
    #[command(flatten)]
    invocation: Invocation,
}

impl Command for Reflect {
    const NAME: &'static str = "reflect";

    fn run(self, terminal: &Terminal) -> Reply {
        let request = Request { action: Action::TaskRun, id: Some(self.text), ..Request::default() };
        send(terminal, request, Definition::default(), self.invocation)
    }
}
