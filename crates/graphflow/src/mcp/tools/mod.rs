//! The tools that the server lists. Each is one file and one row of [`CORE`].

mod read;

use graphflow_engine::{Context, Engine, Reply};

use super::arguments::{ArgumentError, Arguments};

#[rustfmt::skip]
pub const CORE: &[Tool] = &[
    read::TOOL,
];

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// The schema's `properties`: flat, one type each, `items` on arrays. The server adds `rootDir`.
    pub properties: fn() -> serde_json::Value,
    /// The arguments of a right call, shown after a wrong one.
    pub example: &'static str,
    pub effect: Effect,
    /// The arguments that hold paths. An absolute one picks the worktree when `rootDir` is absent.
    pub path_arguments: &'static [&'static str],
    /// Runs on a thread of its own, and may block.
    pub call: fn(&Engine, &Arguments, &Context) -> Result<Reply, ArgumentError>,
}

/// The most that a call can do, which hosts are told as annotations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    WritesFiles,
    RunsCommands,
}
