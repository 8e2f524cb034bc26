//! Measures JSON before it is parsed, since parsed values take up to a hundred times the room of their text.

use serde_json::Value;

/// Of one request, through either front end.
pub(crate) const MAX_BYTES: usize = 16 << 20;
const MAX_VALUES: usize = 200_000;
const MAX_DEPTH: usize = 100;
const MAX_OUTLINE_BYTES: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Excess {
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    Bytes,
    #[error("it holds more than the limit of {MAX_VALUES} JSON values")]
    Values,
    #[error("its JSON is nested deeper than the limit of {MAX_DEPTH} levels")]
    Depth,
}

/// Takes one text in pieces, and holds a bounded part of it however long that is.
#[derive(Default)]
pub(crate) struct Gauge {
    values: usize,
    depth: usize,
    deepest: usize,
    is_in_string: bool,
    is_escaped: bool,
    outline: Vec<u8>,
}

/// Of a text that is at hand.
pub(crate) fn check(text: &[u8]) -> Result<(), Excess> {
    let mut gauge = Gauge::default();
    gauge.feed(text);
    gauge.check()
}

impl Gauge {
    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.depth;
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => self.is_escaped = byte == b'\\',
                b'[' | b'{' => (self.values, self.depth) = (self.values + 1, self.depth + 1),
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                b',' => self.values += 1,
                _ => {}
            }
            self.deepest = self.deepest.max(self.depth);
            if self.depth.min(depth_before) <= 1 && self.outline.len() < MAX_OUTLINE_BYTES {
                self.outline.push(byte);
            }
        }
    }

    pub(crate) fn check(&self) -> Result<(), Excess> {
        if self.deepest > MAX_DEPTH {
            Err(Excess::Depth)
        } else if self.values > MAX_VALUES {
            Err(Excess::Values)
        } else {
            Ok(())
        }
    }

    /// Whether an object or a list has begun and ended.
    pub(crate) fn is_closed(&self) -> bool {
        self.deepest > 0 && self.depth == 0
    }

    /// The top level, with each object and list in it emptied.
    pub(crate) fn outline(&self) -> Option<Value> {
        serde_json::from_slice(without_bom(&self.outline)).ok()
    }
}

pub(crate) fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn strings_count_for_nothing_wherever_the_pieces_end() {
        let text = json!({"params": {"code": "\\\"[,".repeat(MAX_VALUES), "path": "a\\"}, "id": "}"}).to_string();
        let mut gauge = Gauge::default();
        text.as_bytes().chunks(7).for_each(|piece| gauge.feed(piece));
        assert!(gauge.check().is_ok() && gauge.is_closed());
        assert_eq!(gauge.outline(), Some(json!({"params": {}, "id": "}"})));
    }
}
