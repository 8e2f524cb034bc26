//! `graphflow read`.

use graphflow_engine::{Reply, read};

use super::Command;
use crate::terminal::Terminal;

/// Show symbols with their callers, or files, lines and folders
#[derive(clap::Args)]
#[command(alias = "gf-read", after_help = "Example:\n  graphflow read src/cart.ts#Cart.total src/tax.ts:10-40")]
pub(crate) struct Read {
    /// FILE#Class.method, FILE#name@LINE, a bare name, FILE, FILE:10-20, a folder or a glob
    #[arg(value_name = "TARGET", required = true)]
    targets: Vec<String>,
}

impl Command for Read {
    const NAME: &'static str = "read";

    fn run(self, terminal: &Terminal) -> Reply {
        let request = read::Request { targets: self.targets };
        terminal.with_engine(|engine| engine.read(&request, &terminal.context()))
    }
}
