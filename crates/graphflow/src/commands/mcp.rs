//! `graphflow mcp`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use graphflow_engine::root::{Roots, folder_named};
use graphflow_engine::{Reply, Status};

use super::Command;
use crate::mcp::tools::ToolSet;
use crate::mcp::{self, Options};
use crate::terminal::Terminal;

/// Serve the tools to an agent over standard input and output
#[derive(clap::Args)]
#[command(version, after_help = "Example:\n  claude mcp add graphflow -- graphflow mcp")]
pub(crate) struct Mcp {
    /// Also let calls name a root in this folder [env: GRAPHFLOW_ALLOWED_ROOTS, a list like PATH]
    #[arg(long, value_name = "DIR")]
    allow_root: Vec<PathBuf>,
    /// How long the host waits for a call; a longer command gives a handle in time
    #[arg(long, value_name = "MS", env = "GRAPHFLOW_CALL_TIMEOUT_MS", default_value_t = 60_000)]
    call_timeout_ms: u64,
    /// Also list these sets of tools
    #[arg(long, value_name = "SET", value_delimiter = ',')]
    tools: Vec<ToolSet>,
    /// Put this before the name of each tool of those sets
    #[arg(long, value_name = "TEXT", requires = "tools", value_parser = tool_prefix)]
    tool_prefix: Option<String>,
}

impl Command for Mcp {
    const NAME: &'static str = "mcp";

    fn run(self, terminal: &Terminal) -> Reply {
        // Standard output carries the protocol and nothing else.
        let status = self.serve(terminal).inspect_err(|error| eprintln!("ERR {error}"));
        Reply { status: if status.is_ok() { Status::Done } else { Status::Failed }, body: String::new() }
    }
}

impl Mcp {
    fn serve(self, terminal: &Terminal) -> Result<(), Box<dyn Error>> {
        let mut roots = match terminal.named_root() {
            Some(named) => Roots { own: Some(folder_named(&named)?), ..Roots::default() },
            None => Roots::around(Path::new(".")),
        };
        let listed = std::env::var_os("GRAPHFLOW_ALLOWED_ROOTS").unwrap_or_default();
        let allowed = self.allow_root.into_iter().chain(std::env::split_paths(&listed));
        roots.allowed = allowed.filter_map(|folder| folder.canonicalize().ok()).collect();
        mcp::serve(Options {
            roots,
            tools: mcp::tools::with_sets(&self.tools, self.tool_prefix.as_deref().unwrap_or_default()),
            call_timeout: Duration::from_millis(self.call_timeout_ms),
        })
    }
}

/// Hosts refuse a tool whose name has other characters.
fn tool_prefix(text: &str) -> Result<String, &'static str> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    is_plain.then(|| text.to_owned()).ok_or("it may hold only letters, digits, `_` and `-`")
}
