//! What uninstalling cannot tell from the files: what we made, what our entries displaced, and who
//! still needs our copy of the binary.
//!
//! Without it uninstalling still works, but may leave an empty file or the copy, or take an empty list of the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use graphflow_base::{IoContext, files};
use serde::{Deserialize, Serialize};

use crate::formats::Traces;
use crate::{Error, Machine, Part, Request};

const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    version: u32,
    pub(crate) made: BTreeSet<PathBuf>,
    pub(crate) traces: BTreeMap<PathBuf, Traces>,
    /// What starts our copy of the binary, in any project.
    pub(crate) users_of_copy: BTreeSet<(PathBuf, Part)>,
    /// Whether the copy's path went into a block that the user put somewhere.
    pub(crate) has_printed_copy: bool,
    /// The last for each host and project, oldest first, for an upgrade to repeat.
    pub(crate) installs: Vec<Request>,
}

impl Ledger {
    pub(crate) fn path(machine: &Machine) -> PathBuf {
        machine.state.join("installs.json")
    }

    pub(crate) fn remember(&mut self, host: &str, request: &Request) {
        self.forget(host, request);
        self.installs.push(Request { agents: vec![host.to_owned()], all: false, ..request.clone() });
    }

    pub(crate) fn forget(&mut self, host: &str, request: &Request) {
        self.installs.retain(|old| old.agents != [host] || old.workspace != request.workspace);
    }

    pub(crate) fn load(path: &Path) -> Result<Ledger, Error> {
        let unreadable = |reason: String| Error::Ledger { path: path.to_owned(), reason };
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Ledger { version: VERSION, ..Ledger::default() });
            }
            read => read.at(path)?,
        };
        let ledger: Ledger = serde_json::from_slice(&bytes).map_err(|error| unreadable(error.to_string()))?;
        if ledger.version == VERSION {
            Ok(ledger)
        } else {
            Err(unreadable(format!("its version is {}", ledger.version)))
        }
    }

    pub(crate) fn save(&mut self, path: &Path) -> Result<(), Error> {
        self.traces.retain(|_, traces| !traces.is_empty());
        let bytes = serde_json::to_vec_pretty(self).map_err(std::io::Error::other).at(path)?;
        Ok(files::replace(path, &bytes)?)
    }
}
