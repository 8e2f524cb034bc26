//! Versioned JSON files. One that cannot be understood is an error, and is never written over.

use std::path::Path;
use std::{fs, io};

use graphflow_base::{IoContext, files};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{HabitError, Habits};

const VERSION: u32 = 1;

pub(crate) trait Document: Default + Serialize + DeserializeOwned {
    const FILE: &'static str;
}

/// A field that reads only as the version which this build writes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Version, String> {
        if version == VERSION { Ok(Version) } else { Err(format!("its version is {version}, not {VERSION}")) }
    }
}

impl From<Version> for u32 {
    fn from(_: Version) -> u32 {
        VERSION
    }
}

/// The default for a file that does not exist.
pub(crate) fn read<T: Default + DeserializeOwned>(path: &Path) -> Result<T, HabitError> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
        text => text.at(path)?,
    };
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| HabitError::Unreadable { path: path.to_owned(), cause: error.to_string() })
}

impl Habits {
    pub(crate) fn load<D: Document>(&self) -> Result<D, HabitError> {
        read(&self.folder.join(D::FILE))
    }

    /// Changes a file under its lock. Nothing is written if `change` fails.
    pub(crate) fn update<D: Document, T>(
        &self,
        change: impl FnOnce(&mut D) -> Result<T, HabitError>,
    ) -> Result<T, HabitError> {
        let _lock = self.lock(D::FILE)?;
        let mut document = self.load()?;
        let result = change(&mut document)?;
        let path = self.folder.join(D::FILE);
        files::replace(&path, &serde_json::to_vec(&document).map_err(io::Error::from).at(&path)?)?;
        Ok(result)
    }
}
