//! `gf_edit`.

use graphflow_engine::edit::{Fields, Request};
use graphflow_engine::{Context, Engine, Reply};
use serde_json::{Map, Value, json};

use super::{Effect, Tool};
use crate::mcp::arguments::{ArgumentError, Arguments};

pub(super) const TOOL: Tool = Tool {
    name: "gf_edit",
    description: "Edit any file; refuses broken syntax or callers. newCode replaces symbol, exact oldCode, or lines \
                  (pass read's hash). If parameters change, fixCalls rewrites all calls, passing newArgs. \
                  renameTo: project-wide. moveTo: symbol or file. edits: atomic batch.",
    properties: || {
        let [string, integer, boolean] = ["string", "integer", "boolean"].map(|name| json!({"type": name}));
        let strings = json!({"type": "array", "items": string});
        json!({
            "file": string, "symbol": string, "oldCode": string, "newCode": string, "count": integer,
            "startLine": integer, "endLine": integer, "hash": string,
            "action": {"type": "string", "enum": ["insert-before", "insert-after", "delete", "create", "undo"]},
            "fixCalls": boolean, "newArgs": strings, "renameTo": string, "include": strings, "moveTo": string,
            "edits": {"type": "array", "items": {"type": "object"}}, "dryRun": boolean, "force": boolean,
        })
    },
    example: r#"{"file": "src/cart.ts", "symbol": "Cart.total", "newCode": "total() { return 0; }"}"#,
    effect: Effect::WritesFiles,
    path_arguments: &["file"],
    call,
};

fn call(engine: &Engine, arguments: &Arguments, context: &Context) -> Result<Reply, ArgumentError> {
    let undo = arguments.string("action")?.is_some_and(|action| action == "undo");
    let mut outer = arguments.clone();
    outer.0.retain(|name, _| !(undo && name == "action"));
    let (dry_run, force) = (arguments.flag("dryRun")?, arguments.flag("force")?);
    Ok(engine.edit(&Request { fields: fields(&outer)?, batch: batch(arguments)?, undo, dry_run, force }, context))
}

/// Reads a batch from the terminal exactly as `edits` is read.
pub(crate) fn batch_of(items: Vec<Value>) -> Result<Vec<Fields>, String> {
    batch(&Arguments(Map::from_iter([("edits".to_owned(), items.into())]))).map_err(|ArgumentError(cause)| cause)
}

fn batch(arguments: &Arguments) -> Result<Vec<Fields>, ArgumentError> {
    let item = |(index, item): (usize, &Arguments)| {
        // Ignoring `dryRun` here would write what the caller only meant to see.
        let read = match item.flag("dryRun")? || item.flag("force")? || !item.objects("edits")?.is_empty() {
            true => Err(ArgumentError("dryRun, force and edits belong to the whole call".to_owned())),
            false => fields(item),
        };
        read.map_err(|ArgumentError(cause)| ArgumentError(format!("edit {}: {cause}", index + 1)))
    };
    arguments.objects("edits")?.iter().enumerate().map(item).collect()
}

fn fields(arguments: &Arguments) -> Result<Fields, ArgumentError> {
    // Some hosts fill each number that the model left out with 0.
    let number = |name| arguments.number(name).map(|number| number.filter(|&number| number > 0));
    let action = arguments.string("action")?.map(|word| word.parse()).transpose();
    Ok(Fields {
        file: arguments.string("file")?,
        hash: arguments.string("hash")?,
        symbol: arguments.string("symbol")?,
        start_line: number("startLine")?,
        end_line: number("endLine")?,
        old_code: arguments.verbatim("oldCode")?,
        new_code: arguments.verbatim("newCode")?,
        count: number("count")?,
        rename_to: arguments.string("renameTo")?,
        fix_calls: arguments.flag("fixCalls")?,
        new_args: arguments.expressions("newArgs")?,
        include: arguments.strings("include")?,
        move_to: arguments.string("moveTo")?,
        action: action.map_err(|error| ArgumentError(format!("{error}")))?,
    })
}
