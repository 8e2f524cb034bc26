//! `graphflow read`.

use graphflow_engine::{Reply, read};

use super::Command;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  graphflow read src/cart.ts#Cart.total src/tax.ts:10-40
  graphflow read src/cart.ts --skeleton
  graphflow read -q '/retr(y|ies)/'";

/// Show symbols with their callers, or files, lines and folders
#[derive(clap::Args)]
#[command(alias = "gf-read", after_help = EXAMPLES)]
pub(crate) struct Read {
    /// FILE#Class.method, FILE#name@LINE, a bare name, FILE, FILE:10-20, a folder, a glob, or 'A -> B' in the graph
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Search for words in English or Chinese, a name, "exact text" or a /regular expression/; targets narrow it
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    query: Option<String>,
    /// Give at most this many results of a search
    #[arg(long, value_name = "N")]
    top_k: Option<u32>,
    /// Fold bodies even where they would fit
    #[arg(long)]
    skeleton: bool,
    /// Leave out what an earlier read with --dedup gave in this session
    #[arg(long)]
    dedup: bool,
    /// Fill up to this many tokens, instead of giving a short answer
    #[arg(long, value_name = "TOKENS")]
    budget: Option<u32>,
    /// Go on from here in a list that was cut
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    offset: u32,
}

impl Command for Read {
    const NAME: &'static str = "read";

    fn run(self, terminal: &Terminal) -> Reply {
        let Read { targets, query, top_k, skeleton, dedup, budget, offset } = self;
        let request = read::Request { targets, query, top_k, skeleton, dedup, budget, offset };
        terminal.with_engine_for(&request.targets, |engine| engine.read(&request, &terminal.context()))
    }
}
