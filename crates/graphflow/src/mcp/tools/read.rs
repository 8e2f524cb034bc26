//! `gf_read`.

use graphflow_engine::{Context, Engine, Reply, read};
use serde_json::json;

use super::{Effect, Tool};
use crate::mcp::arguments::{ArgumentError, Arguments};

pub(super) const TOOL: Tool = Tool {
    name: "gf_read",
    description: "Read code by symbol: its source, types and every caller.",
    properties: || json!({"targets": {"type": "array", "items": {"type": "string"}}}),
    example: r#"{"targets": ["src/cart.ts#Cart.total"]}"#,
    effect: Effect::Reads,
    path_arguments: &["targets"],
    call,
};

fn call(engine: &Engine, arguments: &Arguments, context: &Context) -> Result<Reply, ArgumentError> {
    Ok(engine.read(&read::Request { targets: arguments.strings("targets")? }, context))
}
