//! The code or JSON that a command is given in a file or on standard input.

use std::io;

use graphflow_base::bounded;

/// As large as a request to the server.
const MAX_BYTES: u64 = 16 << 20;

/// `-` is standard input.
pub(super) fn read(path: &str) -> Result<String, String> {
    let (name, bytes) = match path {
        "-" => ("standard input", bounded::read(io::stdin(), MAX_BYTES)),
        _ => (path, bounded::read_file(path.as_ref(), MAX_BYTES)),
    };
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).map_err(io::Error::other));
    text.map_err(|error| format!("cannot read {name}: {error}"))
}
