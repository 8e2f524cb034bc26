//! The code or JSON that a command is given in a file or on standard input.

use std::io;

use graphflow_base::bounded;
use serde::de::DeserializeOwned;

use crate::gauge::{self, MAX_BYTES, without_bom};

/// `-` is standard input.
pub(super) fn read(path: &str) -> Result<String, String> {
    let (name, bytes) = match path {
        "-" => ("standard input", bounded::read(io::stdin(), MAX_BYTES as u64)),
        _ => (path, bounded::read_file(path.as_ref(), MAX_BYTES as u64)),
    };
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).map_err(io::Error::other));
    text.map_err(|error| format!("cannot read {name}: {error}"))
}

pub(super) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    gauge::check(json.as_bytes()).map_err(|excess| excess.to_string())?;
    serde_json::from_slice(without_bom(json.as_bytes())).map_err(|error| error.to_string())
}
