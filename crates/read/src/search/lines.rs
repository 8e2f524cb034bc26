//! Finds the lines that hold a text or match a regular expression, in every text file.

use graphflow_index::{FileId, Snapshot, is_test_path};
use graphflow_resolve::{Certainty, Reference};
use graphflow_syntax::{Role, Span};
use rayon::prelude::*;
use regex::bytes::{Regex, RegexBuilder};

use crate::miss::{Miss, MissKind};

pub struct Matches {
    pub query: String,
    /// The first match on each line, as a mention: code first, then tests, then other text.
    pub lines: Vec<Reference>,
}

/// `"text"` is matched exactly and `/pattern/` as a regular expression; anything else as text in any case.
pub(super) fn matching_lines(snapshot: &Snapshot, query: &str, scope: &[FileId]) -> Result<Matches, Miss> {
    let regex = compile(query).map_err(|error| Miss::plain(MissKind::Pattern { reason: error.to_string() }))?;
    let mut files = scope.to_vec();
    files.sort_by_cached_key(|&file| (snapshot.language(file).is_none(), is_test_path(snapshot.path(file))));
    let lines: Vec<_> = files.into_par_iter().flat_map_iter(|file| matches_in(snapshot, file, &regex)).collect();
    if lines.is_empty() {
        return Err(Miss::plain(MissKind::Text { query: query.to_owned() }));
    }
    Ok(Matches { query: query.to_owned(), lines })
}

pub(super) fn is_pattern(query: &str) -> bool {
    between(query, '/').or(between(query, '"')).is_some()
}

fn between(query: &str, mark: char) -> Option<&str> {
    query.strip_prefix(mark)?.strip_suffix(mark).filter(|inner| !inner.is_empty())
}

fn compile(query: &str) -> Result<Regex, regex::Error> {
    let pattern = match (between(query, '/'), between(query, '"')) {
        (Some(pattern), _) => pattern.to_owned(),
        (_, Some(text)) => regex::escape(text),
        _ => format!("(?i){}", regex::escape(query)),
    };
    RegexBuilder::new(&pattern).multi_line(true).crlf(true).build()
}

fn matches_in(snapshot: &Snapshot, file: FileId, regex: &Regex) -> Vec<Reference> {
    let text = snapshot.text(file);
    let (mut matches, mut from) = (Vec::new(), 0);
    while let Some(found) = regex.find_at(text, from).filter(|found| found.start() < text.len()) {
        let token = Span::new(found.start() as u32, found.end() as u32);
        matches.push(Reference {
            file,
            token,
            role: Role::Text,
            certainty: Certainty::Mention,
            expr: None,
            is_indirect: false,
        });
        let Some(line_end) = memchr::memchr(b'\n', &text[found.start()..]) else { break };
        from = found.start() + line_end + 1;
    }
    matches
}
