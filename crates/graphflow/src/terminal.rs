//! What all commands share: the common flags, the choice of root, printing and the exit status.

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, FromArgMatches};
use graphflow_engine::root::{Roots, find_root, folder_named, is_placeholder};
use graphflow_engine::{Context, Engine, Format, Reply, Status};

use crate::{allocator, commands};

/// A code engine for coding agents: read, edit and test by symbol
#[derive(clap::Parser)]
#[command(name = "graphflow", version, disable_version_flag = true, arg_required_else_help = true)]
#[command(subcommand_required = true, after_help = "Example:\n  graphflow read src/cart.ts#Cart.total")]
pub(crate) struct Terminal {
    /// The project's folder [default: $GRAPHFLOW_WORKSPACE_ROOT, or the checkout around the current folder]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    root: Option<PathBuf>,
    /// Print JSON, which is complete where text is capped
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, action = clap::ArgAction::Version)]
    version: (),
}

/// The whole of `main`: runs one command line and ends the process, leaving memory for the system to reclaim.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ! {
    // SAFETY: this is the first thing that either `main` does.
    unsafe { allocator::share_with_tree_sitter() };
    let arguments: Vec<_> = arguments.into_iter().collect();
    let is_hook = commands::hook::is_called_by(&arguments);
    let entries = commands::ALL.iter().filter(|entry| !is_hook || entry.name == commands::hook::NAME);
    let parser = Terminal::command().subcommands(entries.map(|entry| (entry.definition)()));
    let matches = match parser.try_get_matches_from(arguments) {
        // To several hosts, the usual status of a bad flag would mean "block this prompt".
        Err(error) if is_hook && error.kind() != clap::error::ErrorKind::DisplayHelp => std::process::exit(0),
        matches => matches.unwrap_or_else(|error| error.exit()),
    };
    let terminal = Terminal::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (name, arguments) = matches.subcommand().expect("a command is required");
    let entry = commands::ALL.iter().find(|entry| entry.name == name).expect("clap knows only these commands");
    let reply = (entry.run)(arguments, &terminal);
    std::process::exit(terminal.print(&reply).into())
}

impl Terminal {
    pub(crate) fn format(&self) -> Format {
        if self.json { Format::Json } else { Format::Text }
    }

    pub(crate) fn context(&self) -> Context {
        Context { format: self.format(), session: session(), ..Context::default() }
    }

    /// Replies with the engine of the chosen root, or with why there is none.
    pub(crate) fn with_engine(&self, call: impl FnOnce(&Engine) -> Reply) -> Reply {
        self.with_engine_for(&[], call)
    }

    /// As in the server, absolute `paths` in another worktree of the project pick that tree, which the reply then names.
    pub(crate) fn with_engine_for(&self, paths: &[String], call: impl FnOnce(&Engine) -> Reply) -> Reply {
        let answer = || -> Result<Reply, Box<dyn Error>> {
            let roots = Roots { own: Some(self.project_root()?), host: Some(Vec::new()), ..Roots::default() };
            let root = roots.choose(None, &paths.iter().map(String::as_str).collect::<Vec<_>>())?;
            let mut reply = call(&ManuallyDrop::new(Engine::open_for_user(&root)?));
            if roots.default_root() != Some(&root) && !self.json {
                reply.body += &format!("\nRoot: {}", root.display());
            }
            Ok(reply)
        };
        answer().unwrap_or_else(|error| Reply::error(self.format(), error))
    }

    pub(crate) fn project_root(&self) -> Result<PathBuf, Box<dyn Error>> {
        Ok(self.named_root().map_or_else(|| find_root(Path::new(".")), |path| Ok(folder_named(&path)?))?)
    }

    /// The root that the user chose, if any.
    pub(crate) fn named_root(&self) -> Option<PathBuf> {
        let named = self.root.clone().or_else(|| std::env::var_os("GRAPHFLOW_WORKSPACE_ROOT").map(PathBuf::from));
        named.filter(|path| path == Path::new(".") || !is_placeholder(&path.to_string_lossy()))
    }

    /// Gives the exit status. A reader that has seen enough and closed the pipe is no failure.
    fn print(&self, reply: &Reply) -> u8 {
        let printed = match reply.status {
            _ if reply.body.is_empty() => Ok(()),
            Status::Usage if !self.json => writeln!(io::stderr(), "{}", reply.body),
            _ => writeln!(io::stdout(), "{}", reply.body),
        };
        match printed {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let _ = writeln!(io::stderr(), "ERR cannot print the reply: {error}");
                Status::Failed.exit_code()
            }
            _ => reply.status.exit_code(),
        }
    }
}

/// Each command is a new process, so the nearest thing to a conversation is the terminal session that runs them.
fn session() -> String {
    // Not through rustix, which cannot hold the 0 that a sandbox gets when the session's leader is outside it.
    // SAFETY: the call takes no pointer and changes nothing.
    #[cfg(unix)]
    let terminal = unsafe { libc::getsid(0) };
    // Windows has no such thing, and to repeat a block is safer than to leave it out.
    #[cfg(not(unix))]
    let terminal = std::process::id();
    std::env::var("GRAPHFLOW_SESSION").unwrap_or_else(|_| format!("terminal-{terminal}"))
}
