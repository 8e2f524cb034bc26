//! A seeded mutation fuzzer, for property tests that are quick by default.
//!
//! `GRAPHFLOW_FUZZ=100` runs a hundred times the rounds. A round's number is its seed, so a failure repeats.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use serde_json::{Value, json};

const MAX_FAILURES: usize = 5;
const MAX_CHANGES: usize = 4;
/// What tends to upset a parser: line ends, characters of several bytes, unpaired brackets and extreme numbers.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "\n", "\r\n", "\r", "\t", " ", "\0", "\u{feff}", "é", "İ", "价", "🙂", "\u{a0}", "\u{2028}", "\x1b[", "\\", "\"", "'",
    "`", "(", ")", "[", "]", "{", "}", "<", ">", "#", ":", "::", ".", "..", ",", ";", "-", "/", "/*", "*", "@", "$", "=",
    "0", "-1", "4294967295", "18446744073709551615", "99999999999999999999",
];

/// Runs `check` once for each round, and then fails with the inputs of the rounds that panicked.
pub fn fuzz(rounds: u64, mut check: impl FnMut(&mut Mutator)) {
    let factor: u64 = std::env::var("GRAPHFLOW_FUZZ").map_or(1, |text| text.parse().expect("a whole number"));
    let failure = |seed| {
        let mut mutator = Mutator { random: Rng::with_seed(seed), made: Vec::new() };
        let has_failed = catch_unwind(AssertUnwindSafe(|| check(&mut mutator))).is_err();
        has_failed.then(|| format!("round {seed} failed on {}", mutator.made.join(" and ")))
    };
    let failures: Vec<_> = (0..rounds * factor).filter_map(failure).take(MAX_FAILURES).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Gives damaged copies of good inputs.
pub struct Mutator {
    random: Rng,
    /// This round's inputs, as they are reported.
    made: Vec<String>,
}

impl Mutator {
    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.random.usize(..choices.len())]
    }

    pub fn bytes(&mut self, sample: &[u8]) -> Vec<u8> {
        let bytes = self.changed(sample);
        self.made.push(format!("b\"{}\"", bytes.escape_ascii()));
        bytes
    }

    pub fn text(&mut self, sample: &str) -> String {
        let text = self.changed_text(sample);
        self.made.push(format!("{text:?}"));
        text
    }

    /// Still JSON, with some values of another type or content.
    pub fn json(&mut self, sample: &Value) -> Value {
        let mut value = sample.clone();
        (0..self.random.usize(1..=MAX_CHANGES)).for_each(|_| self.change_value(&mut value));
        self.made.push(value.to_string());
        value
    }

    fn change_value(&mut self, value: &mut Value) {
        let is_replaced = self.random.u8(..10) == 0;
        let children: Vec<_> = match value {
            Value::String(text) if self.random.u8(..4) > 0 => return *text = self.changed_text(text),
            Value::Array(items) if !is_replaced => items.iter_mut().collect(),
            Value::Object(fields) if !is_replaced => fields.values_mut().collect(),
            _ => Vec::new(),
        };
        if let Some(child) = self.random.choice(children) {
            return self.change_value(child);
        }
        let others = json!([null, true, 0, 1, -1, 0.5, u32::MAX, u64::MAX, "", [], {}, [value, value]]);
        *value = self.pick(others.as_array().expect("it is a list")).clone();
    }

    fn changed_text(&mut self, sample: &str) -> String {
        String::from_utf8_lossy(&self.changed(sample.as_bytes())).into_owned()
    }

    fn changed(&mut self, sample: &[u8]) -> Vec<u8> {
        let mut bytes = sample.to_vec();
        (0..self.random.usize(1..=MAX_CHANGES)).for_each(|_| self.change(&mut bytes));
        bytes
    }

    fn change(&mut self, bytes: &mut Vec<u8>) {
        let (place, other) = (self.range(bytes), self.range(bytes));
        let before = place.start..place.start;
        let (place, new) = match self.random.u8(..12) {
            0 => (place.start..bytes.len(), Vec::new()),
            1 | 2 => (place, Vec::new()),
            3 | 4 => (place, bytes[other].to_vec()),
            5 => (before, bytes[other].to_vec()),
            6 => (before, bytes[place].repeat(self.random.usize(1..8))),
            7 => {
                let (bit, first) = (1 << self.random.u8(..8), place.start..place.end.min(place.start + 1));
                (first.clone(), bytes[first].iter().map(|byte| byte ^ bit).collect())
            }
            8 | 9 => (place, self.pick(AWKWARD).as_bytes().to_vec()),
            _ => (before, self.pick(AWKWARD).as_bytes().to_vec()),
        };
        bytes.splice(place, new);
    }

    /// A few bytes, or the word or the line around them.
    fn range(&mut self, bytes: &[u8]) -> Range<usize> {
        let at = self.random.usize(..=bytes.len());
        let is_edge: fn(&u8) -> bool = match self.random.u8(..3) {
            0 => return at..bytes.len().min(at + self.random.usize(1..12)),
            1 => |byte| !byte.is_ascii_alphanumeric(),
            _ => |&byte| byte == b'\n',
        };
        let start = bytes[..at].iter().rposition(is_edge).map_or(0, |edge| edge + 1);
        start..bytes[at..].iter().position(is_edge).map_or(bytes.len(), |edge| at + edge)
    }
}
