//! `gf_exec`.

use graphflow_engine::{Context, Engine, Reply, exec};
use serde_json::json;

use super::{Effect, Tool};
use crate::mcp::arguments::{ArgumentError, Arguments};

pub(super) const TOOL: Tool = Tool {
    name: "gf_exec",
    description: "Run shell cmd, or without cmd the tests your changes affect; returns only causes. \
        Preview unless run. handle: wait, read log or stop.",
    properties: || {
        json!({
            "cmd": {"type": "string"},
            "run": {"type": "boolean"},
            "cwd": {"type": "string"},
            "background": {"type": "boolean"},
            "changedFiles": {"type": "array", "items": {"type": "string"}},
            "base": {"type": "string"},
            "hops": {"type": "integer"},
            "handle": {"type": "string"},
            "range": {"type": "array", "items": {"type": "integer"}},
            "grep": {"type": "string"},
            "stop": {"type": "boolean"},
            "force": {"type": "boolean"},
        })
    },
    example: r#"{"cmd": "make test", "run": true}"#,
    effect: Effect::RunsCommands,
    path_arguments: &["cwd", "changedFiles"],
    call,
};

fn call(engine: &Engine, arguments: &Arguments, context: &Context) -> Result<Reply, ArgumentError> {
    // A model that fills in every argument sends zeros and `.` for those that it does not want.
    let request = exec::Request {
        command: arguments.string("cmd")?,
        run: arguments.flag("run")?,
        cwd: arguments.string("cwd")?.filter(|cwd| cwd != "."),
        background: arguments.flag("background")?,
        force: arguments.flag("force")?,
        changed_files: arguments.strings("changedFiles")?,
        base: arguments.string("base")?,
        hops: arguments.positive("hops")?,
        handle: arguments.string("handle")?,
        range: Some(arguments.numbers("range")?).filter(|range| range.iter().any(|&line| line > 0)).unwrap_or_default(),
        grep: arguments.string("grep")?,
        stop: arguments.flag("stop")?,
        supervisor: Vec::new(),
    };
    let instruction = arguments.string("instruction")?;
    let reply = engine.exec(&request, context);
    instruction.inspect(|instruction| engine.note_instruction(instruction, &request, &reply));
    Ok(reply)
}
