//! What uninstalling cannot tell from the files: which files and folders we made, and what our entries displaced.
//!
//! Without it uninstalling still works, but may leave an empty file or take an empty list of the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use graphflow_base::{IoContext, files};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::formats::Traces;

const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    version: u32,
    pub(crate) made: BTreeSet<PathBuf>,
    pub(crate) traces: BTreeMap<PathBuf, Traces>,
}

impl Ledger {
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
