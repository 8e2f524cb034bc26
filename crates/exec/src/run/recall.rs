//! Reads part of a stored log.

use regex::RegexBuilder;
use serde::Serialize;

use super::Job;
use crate::ExecError;

const DEFAULT_LINES: usize = 100;

/// Which lines to return: those in the range that match the pattern.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// Counts from 1.
    pub first: Option<usize>,
    pub last: Option<usize>,
    /// A regular expression, or else plain text. It ignores case unless it has a capital.
    pub pattern: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Recall {
    pub total_lines: usize,
    pub lines: Vec<(usize, String)>,
}

impl Job {
    /// The logs of a job's steps count as one.
    pub fn recall(&self, wanted: &Wanted) -> Result<Recall, ExecError> {
        let log = (0..self.record()?.steps_begun()).map(|step| self.log(step)).collect::<Result<String, _>>()?;
        let total_lines = log.lines().count();
        let first = wanted.first.unwrap_or(1).max(1);
        let open_end = if wanted.pattern.is_some() { usize::MAX } else { first.saturating_add(DEFAULT_LINES - 1) };
        let last = wanted.last.unwrap_or(open_end);
        if last < first || first > total_lines.max(1) {
            return Err(ExecError::BadRange { first, last, total_lines });
        }
        let pattern = wanted.pattern.as_deref().map(compile).transpose()?;
        let in_range = (1..).zip(log.lines()).take(last).skip(first - 1);
        let matching = in_range.filter(|(_, line)| pattern.as_ref().is_none_or(|pattern| pattern.is_match(line)));
        Ok(Recall { total_lines, lines: matching.map(|(number, line)| (number, line.to_owned())).collect() })
    }
}

fn compile(pattern: &str) -> Result<regex::Regex, regex::Error> {
    let build =
        |source: &str| RegexBuilder::new(source).case_insensitive(!pattern.contains(char::is_uppercase)).build();
    build(pattern).or_else(|_| build(&regex::escape(pattern)))
}
