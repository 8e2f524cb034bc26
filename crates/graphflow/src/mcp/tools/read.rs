//! `gf_read`.

use graphflow_engine::{Context, Engine, Reply, read};
use serde_json::json;

use super::{Effect, Tool};
use crate::mcp::arguments::{ArgumentError, Arguments};

/// Past this, hosts cut a result themselves and do not say how to get the rest.
const MAX_BUDGET: u32 = 10_000;
/// The names in the schema, then those that models bring from other tools.
const TARGETS: &[&str] = &["targets", "target", "paths", "path", "file", "file_path"];
const QUERY: &[&str] = &["q", "query"];

pub(super) const TOOL: Tool = Tool {
    name: "gf_read",
    description: "Read a symbol with its types and all callers. targets: file#Class.method, name, file, file:10-20, \
        folder, glob, A -> B (call path). q searches: words, 中文, \"text\", /regex/. budget: tokens.",
    properties: || {
        json!({
            "targets": {"type": "array", "items": {"type": "string"}},
            "q": {"type": "string"},
            "topK": {"type": "integer"},
            "skeleton": {"type": "boolean"},
            "dedup": {"type": "boolean"},
            "budget": {"type": "integer"},
            "offset": {"type": "integer"},
        })
    },
    example: r#"{"targets": ["src/cart.ts#Cart.total"]}"#,
    effect: Effect::Reads,
    path_arguments: TARGETS,
    call,
};

fn call(engine: &Engine, arguments: &Arguments, context: &Context) -> Result<Reply, ArgumentError> {
    // A model that fills in every argument sends 0 for a limit that it does not want.
    let limit = |name| Ok(arguments.number(name)?.filter(|&limit| limit > 0));
    let request = read::Request {
        targets: arguments.strings(arguments.spelling(TARGETS))?,
        query: arguments.string(arguments.spelling(QUERY))?,
        top_k: limit("topK")?,
        skeleton: arguments.flag("skeleton")?,
        dedup: arguments.flag("dedup")?,
        budget: limit("budget")?.map(|tokens| tokens.min(MAX_BUDGET)),
        offset: arguments.number("offset")?.unwrap_or(0),
    };
    // The root folder would pass for an answer to whatever was meant.
    if request.targets.is_empty()
        && request.query.is_none()
        && let Some(name) = arguments.given().find(|&name| name != "rootDir" && (TOOL.properties)().get(name).is_none())
    {
        return Err(ArgumentError(format!("there is no argument `{name}`; use `targets` or `q`")));
    }
    Ok(engine.read(&request, context))
}
