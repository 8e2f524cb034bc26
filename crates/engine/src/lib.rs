//! The tools: each composes the feature crates and renders its reply, so the terminal and MCP give the same answer.
//!
//! A tool is one module here, with a request type and a method on [`Engine`] that returns a [`Reply`].

mod context;
pub mod edit;
pub mod exec;
pub mod graph;
mod index;
pub mod parsers;
pub mod read;
mod reply;
pub mod root;
mod wording;

use std::path::Path;

use graphflow_index::{IndexError, Settings, Snapshot, Workspace};

pub use context::{Cancellation, Context, Format, Progress};
pub use reply::{Reply, Status};

/// The tools on one project. It is cheap to open; a server keeps it, and calls it from several threads.
pub struct Engine {
    workspace: Workspace,
}

impl Engine {
    pub fn open(root: &Path) -> Result<Engine, IndexError> {
        Ok(Engine { workspace: Workspace::open(root, Settings::from_env()?)? })
    }

    pub fn root(&self) -> &Path {
        self.workspace.root()
    }

    /// Replies from the project as it is now. `answer` may be asked again, so it must not have effects.
    fn answer(&self, context: &Context, answer: impl FnMut(&Snapshot) -> Reply) -> Reply {
        self.after_recovery(context, || {
            self.workspace.with_snapshot(answer).unwrap_or_else(|error| Reply::error(context.format, error))
        })
    }
}
