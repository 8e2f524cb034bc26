//! The terminal's commands. Each is one file and one row of [`ALL`].

mod brief;
mod doctor;
mod edit;
mod exec;
mod flywheel;
mod graph;
pub(crate) mod hook;
mod index;
mod input;
mod install;
mod macros;
mod mcp;
mod memory;
mod parsers;
mod read;
mod shell;
mod task;
#[cfg(test)]
mod tests;
mod version;

use clap::{ArgMatches, Args, CommandFactory};
use graphflow_engine::Reply;

use crate::terminal::Terminal;

/// In the order that `help` lists them.
#[rustfmt::skip]
pub(crate) const ALL: &[Entry] = &[
    entry::<read::Read>(),
    entry::<edit::Edit>(),
    entry::<exec::Exec>(),
    entry::<macros::Macro>(),
    entry::<task::Task>(),
    entry::<task::Reflect>(),
    entry::<brief::Brief>(),
    entry::<flywheel::Flywheel>(),
    entry::<hook::Hook>(),
    entry::<graph::Query>(),
    entry::<graph::Path>(),
    entry::<graph::Explain>(),
    entry::<graph::Affected>(),
    entry::<graph::GodNodes>(),
    entry::<graph::Prs>(),
    entry::<graph::Update>(),
    entry::<graph::Page>(),
    entry::<memory::Memory>(),
    entry::<index::Index>(),
    entry::<mcp::Mcp>(),
    entry::<install::Install>(),
    entry::<install::Uninstall>(),
    entry::<install::Registered>(),
    entry::<doctor::Doctor>(),
    entry::<parsers::Parsers>(),
    entry::<shell::Completions>(),
    entry::<shell::Man>(),
    entry::<version::Version>(),
];

/// The parser of the whole command line.
fn every_command() -> clap::Command {
    Terminal::command().subcommands(ALL.iter().map(|entry| (entry.definition)()))
}

/// A command's arguments, whose doc comment is its help.
pub(crate) trait Command: Args {
    const NAME: &'static str;

    fn run(self, terminal: &Terminal) -> Reply;
}

pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) definition: fn() -> clap::Command,
    pub(crate) run: fn(&ArgMatches, &Terminal) -> Reply,
}

const fn entry<C: Command>() -> Entry {
    Entry {
        name: C::NAME,
        definition: || C::augment_args(clap::Command::new(C::NAME)),
        run: |matches, terminal| C::from_arg_matches(matches).unwrap_or_else(|error| error.exit()).run(terminal),
    }
}
