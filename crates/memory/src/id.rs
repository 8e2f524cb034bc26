//! The file names of notes.

use sha2::{Digest, Sha256};

const SLUG_CHARACTERS: usize = 60;
/// A letter takes up to four bytes, and a file name has 255.
const WIDE_SLUG_CHARACTERS: usize = 40;
const HASH_DIGITS: usize = 12;

/// A readable slug and a hash of the title. A title with no ASCII letter or digit keeps its own letters.
pub fn note_id(title: &str) -> String {
    let ascii = slug(title, char::is_ascii_alphanumeric, SLUG_CHARACTERS);
    let wide = || slug(title, |letter| letter.is_alphanumeric(), WIDE_SLUG_CHARACTERS);
    with_hash(&if ascii.is_empty() { wide() } else { ascii }, title)
}

/// Every id that a note of this title may have: ours, then the Platform's where that is `note-` and the hash.
pub(crate) fn possible_ids(title: &str) -> Vec<String> {
    let mut ids = vec![note_id(title), with_hash(&slug(title, char::is_ascii_alphanumeric, SLUG_CHARACTERS), title)];
    ids.dedup();
    ids
}

pub(crate) fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn slug(title: &str, is_kept: fn(&char) -> bool, limit: usize) -> String {
    let lower = title.to_lowercase();
    let words: Vec<_> = lower.split(|letter| !is_kept(&letter)).filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(limit).collect()
}

fn with_hash(slug: &str, title: &str) -> String {
    format!("{}-{}", if slug.is_empty() { "note" } else { slug }, &sha256(title)[..HASH_DIGITS])
}
