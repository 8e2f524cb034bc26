//! `graphflow install`, `uninstall` and `status`.

use std::error::Error;

use graphflow_engine::{Reply, Status};
use graphflow_installer::{Machine, Report, Request};

use super::Command;
use crate::terminal::Terminal;

#[derive(clap::Args, Default)]
struct Hosts {
    /// These agents, whether or not they are found
    #[arg(long, value_name = "ID,ID", value_delimiter = ',', conflicts_with = "all")]
    agents: Vec<String>,
    /// Every agent, whether or not it is found
    #[arg(long)]
    all: bool,
    /// The project's own settings instead of yours
    #[arg(long)]
    workspace: bool,
}

/// Register the server, skill, rules and hooks with the coding agents on this machine
#[derive(clap::Args)]
#[command(alias = "init", after_help = "Example:\n  graphflow install --agents claude-code,codex --dry-run")]
pub(crate) struct Install {
    #[command(flatten)]
    hosts: Hosts,
    /// Print a diff and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also register this set of tools
    #[arg(long, value_name = "SET", value_parser = graphflow_installer::TOOL_SETS)]
    tools: Option<String>,
    /// After an upgrade: repeat your earlier installs, each with its own flags
    #[arg(long, conflicts_with_all = ["agents", "all", "workspace", "tools", "print"])]
    renew: bool,
    /// Print the mcpServers block for any other host
    #[arg(long, conflicts_with_all = ["agents", "all", "workspace", "dry_run", "tools"])]
    print: bool,
}

/// Take out what install registered
#[derive(clap::Args)]
#[command(after_help = "Example:\n  graphflow uninstall --agents cursor")]
pub(crate) struct Uninstall {
    #[command(flatten)]
    hosts: Hosts,
    /// Print a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// Show what is registered with each agent, for you and for this project
#[derive(clap::Args, Default)]
#[command(after_help = "Example:\n  graphflow status --all")]
pub(crate) struct Registered {
    #[command(flatten)]
    hosts: Hosts,
}

impl Command for Install {
    const NAME: &'static str = "install";

    fn run(self, terminal: &Terminal) -> Reply {
        let vault = terminal.vault();
        if vault.folder.is_some() {
            return Reply::usage(
                terminal.format(),
                "install does not register --vault; set OBSIDIAN_VAULT_PATH for the agent",
            );
        }
        if self.renew && vault.may_write {
            return Reply::usage(
                terminal.format(),
                "--renew keeps each install's own flags; use --allow-write without it",
            );
        }
        on_this_machine(terminal, |machine| {
            if self.print {
                let block = graphflow_installer::server_block(machine, vault.may_write)?;
                return Ok(Reply::new(terminal.format(), Status::Done, || format!("{block:#}"), || &block));
            }
            if self.renew {
                return Ok(reply(terminal, &graphflow_installer::renew(machine, self.dry_run)?));
            }
            let request = Request {
                tools: self.tools,
                allow_write: vault.may_write,
                ..self.hosts.request(terminal, self.dry_run)?
            };
            Ok(reply(terminal, &graphflow_installer::install(machine, &request)?))
        })
    }
}

impl Command for Uninstall {
    const NAME: &'static str = "uninstall";

    fn run(self, terminal: &Terminal) -> Reply {
        on_this_machine(terminal, |machine| {
            Ok(reply(terminal, &graphflow_installer::uninstall(machine, &self.hosts.request(terminal, self.dry_run)?)?))
        })
    }
}

impl Command for Registered {
    const NAME: &'static str = "status";

    fn run(self, terminal: &Terminal) -> Reply {
        on_this_machine(terminal, |machine| {
            let mut request = self.hosts.request(terminal, false)?;
            request.workspace = request.workspace.or_else(|| terminal.project_root().ok());
            let hosts = graphflow_installer::status(machine, &request)?;
            let status = if hosts.iter().all(|host| host.problems.is_empty()) { Status::Done } else { Status::Failed };
            let text = || match hosts.is_empty() {
                true => "No agent found; --all lists every one that can be registered.".to_owned(),
                false => hosts.iter().map(|host| format!("{host}\n")).collect(),
            };
            Ok(Reply::new(terminal.format(), status, text, || serde_json::json!({"hosts": hosts})))
        })
    }
}

impl Hosts {
    fn request(self, terminal: &Terminal, dry_run: bool) -> Result<Request, Box<dyn Error>> {
        let workspace = self.workspace.then(|| terminal.project_root()).transpose()?;
        Ok(Request { agents: self.agents, all: self.all, workspace, dry_run, ..Request::default() })
    }
}

fn reply(terminal: &Terminal, report: &Report) -> Reply {
    let status = if report.has_errors() { Status::Failed } else { Status::Done };
    Reply::new(terminal.format(), status, || report.to_string(), || report)
}

fn on_this_machine(terminal: &Terminal, act: impl FnOnce(&Machine) -> Result<Reply, Box<dyn Error>>) -> Reply {
    Machine::current()
        .map_err(Into::into)
        .and_then(|machine| act(&machine))
        .unwrap_or_else(|error| Reply::error(terminal.format(), error))
}
