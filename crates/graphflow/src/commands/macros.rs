//! `graphflow macro`, and the flags that it shares with `task`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use graphflow_engine::Reply;
use graphflow_engine::macros::{Action, Caller, Kind, Request};

use super::Command;
use crate::terminal::Terminal;

const ACTIONS: [&str; 10] =
    ["list", "show", "run", "save", "remove", "approve", "revoke", "mine", "mine-git", "visualize"];
const EXAMPLES: &str = "\
Examples:
  graphflow macro save check --step 'npm run lint' --step 'npm test' --trigger 'run the checks'
  graphflow macro run tpl_1f0c22ab tests/test_cart.py
  graphflow macro run codemod_9b41d07e src --dry-run";

/// Keep, mine and replay repeated reads, commands and edits
#[derive(clap::Args)]
#[command(alias = "gf-macro", after_help = EXAMPLES)]
pub(crate) struct Macro {
    /// What to do
    #[arg(default_value = "list", value_parser = PossibleValuesParser::new(ACTIONS).try_map(|name| name.parse::<Action>()))]
    action: Action,
    /// The macro, as `list` names it
    id: Option<String>,
    /// A prompt that runs it; may be repeated
    #[arg(long = "trigger", value_name = "TEXT", num_args = 1..)]
    triggers: Vec<String>,
    /// context-bundle, command-pipeline, command-template or edit-codemod [default: told from the steps]
    #[arg(long)]
    kind: Option<Kind>,
    #[command(flatten)]
    definition: Definition,
    #[command(flatten)]
    invocation: Invocation,
}

#[derive(clap::Args, Default)]
pub(super) struct Definition {
    /// A command, in which {{arg1}} and {{args}} take arguments; may be repeated
    #[arg(long = "step", alias = "steps", value_name = "CMD", num_args = 1..)]
    steps: Vec<String>,
    /// The folder to run in, from the root
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// It starts a server, so nothing waits for its end
    #[arg(long)]
    background: bool,
}

#[derive(clap::Args)]
pub(super) struct Invocation {
    /// Each stays one word in a command; for a codemod, files and folders
    #[arg(value_name = "ARG")]
    arguments: Vec<String>,
    /// As ARG; when saving, the arguments of a run that gives none
    #[arg(long = "args", value_name = "ARG", allow_hyphen_values = true, conflicts_with = "arguments")]
    named_arguments: Vec<String>,
    /// Show the commands or the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Go on despite the circuit breaker or an edit's guards
    #[arg(long)]
    force: bool,
}

impl Command for Macro {
    const NAME: &'static str = "macro";

    fn run(self, terminal: &Terminal) -> Reply {
        let Macro { action, id, triggers, kind, definition, invocation } = self;
        send(terminal, Request { action, id, triggers, kind, ..Request::default() }, definition, invocation)
    }
}

/// Completes a request with the shared flags and with who is asking.
pub(super) fn send(terminal: &Terminal, request: Request, definition: Definition, invocation: Invocation) -> Reply {
    let Definition { steps, cwd, background } = definition;
    let Invocation { arguments, named_arguments, dry_run, force } = invocation;
    let (args, caller) = ([arguments, named_arguments].concat(), Caller::of_terminal());
    terminal.with_engine(|engine| {
        let supervisor = super::exec::supervisor(engine);
        let request = Request { steps, cwd, background, args, dry_run, force, caller, supervisor, ..request };
        engine.macros(&request, &terminal.context())
    })
}
