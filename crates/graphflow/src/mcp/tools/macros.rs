//! `gf_macro`.

use graphflow_engine::{Context, Engine, Reply, macros};
use serde_json::json;

use super::{Effect, Tool};
use crate::mcp::arguments::{ArgumentError, Arguments};

pub(super) const TOOL: Tool = Tool {
    name: "gf_macro",
    description: "Replay repeated work. action: list run save show remove mine mine-git task-list task-run task-record",
    properties: || {
        json!({
            "action": {"type": "string"},
            "id": {"type": "string"},
            "kind": {"type": "string"},
            "steps": {"type": "array", "items": {"type": "string"}},
            "args": {"type": "array", "items": {"type": "string"}},
            "triggers": {"type": "array", "items": {"type": "string"}},
            "instruction": {"type": "string"},
            "dryRun": {"type": "boolean"},
        })
    },
    example: r#"{"action": "save", "id": "check", "steps": ["make test"]}"#,
    effect: Effect::RunsCommands,
    path_arguments: &[],
    call,
};

fn call(engine: &Engine, arguments: &Arguments, context: &Context) -> Result<Reply, ArgumentError> {
    let action = arguments.required("action")?;
    let id = match (arguments.string("id")?, arguments.string("instruction")?) {
        (Some(_), Some(_)) if action.starts_with("task-") => {
            Err(ArgumentError("give `id` or `instruction`, not both".into()))?
        }
        (id, instruction) => id.or(instruction.filter(|_| action.starts_with("task-"))),
    };
    let request = macros::Request {
        action: action.parse().map_err(ArgumentError)?,
        id,
        kind: arguments.string("kind")?.map(|kind| kind.parse()).transpose().map_err(ArgumentError)?,
        steps: arguments.strings("steps")?,
        triggers: arguments.strings("triggers")?,
        args: arguments.strings("args")?,
        cwd: arguments.string("cwd")?,
        background: arguments.flag("background")?,
        dry_run: arguments.flag("dryRun")?,
        force: arguments.flag("force")?,
        ..macros::Request::default()
    };
    Ok(engine.macros(&request, context))
}
