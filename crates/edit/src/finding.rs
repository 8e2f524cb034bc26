//! What guards and planners have to say about an edit that could be carried out.

use graphflow_index::{FileId, Snapshot};
use graphflow_syntax::Lines;

use crate::Change;
use crate::lists::continuation;

/// How much of a long line is quoted.
const MAX_CODE_CHARACTERS: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Stops the write, unless it is forced.
    Refusal,
    Warning,
    /// Something that was done or left undone on the caller's behalf.
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    /// A stable word for the check, such as `syntax-error`.
    pub code: &'static str,
    pub message: String,
    pub sites: Vec<Site>,
}

/// A line of the files as the edit leaves them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub path: String,
    pub line: u32,
    /// Its path and number before the edit, unless the edit writes it.
    pub was: Option<(String, u32)>,
    /// For a wrapped call, its further lines follow.
    pub code: String,
}

impl Finding {
    pub fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Finding {
        Finding { severity, code, message: message.into(), sites: Vec::new() }
    }

    /// Keeps one site for each line, in order.
    pub fn at(mut self, sites: impl IntoIterator<Item = Site>) -> Finding {
        self.sites.extend(sites);
        self.sites.sort();
        self.sites.dedup();
        self
    }

    /// `None` if there are no sites.
    pub(crate) fn if_at(self, sites: impl IntoIterator<Item = Site>) -> Option<Finding> {
        Some(self.at(sites)).filter(|finding| !finding.sites.is_empty())
    }
}

impl Site {
    /// One for each file and offset, in the same order. `change_of` gives the edit so far to a file of the snapshot.
    pub(crate) fn all<'c>(
        snapshot: &Snapshot,
        places: Vec<(FileId, u32)>,
        change_of: impl Fn(FileId) -> Option<&'c Change>,
    ) -> Vec<Site> {
        let in_file = |run: &[(FileId, u32)]| {
            let (path, text, change) = (snapshot.path(run[0].0), snapshot.text(run[0].0), change_of(run[0].0));
            let lines = Lines::new(text);
            run.iter().map(|&(_, at)| Site::new(path, text, &lines, lines.line_of(at), change)).collect::<Vec<_>>()
        };
        places.chunk_by(|one, other| one.0 == other.0).flat_map(in_file).collect()
    }

    /// `text` is the file after `change`, if there is one.
    pub fn new(path: &str, text: &[u8], lines: &Lines, line: u32, change: Option<&Change>) -> Site {
        let was = match change {
            Some(change) => change
                .before()
                .filter(|_| !change.adds_line(line))
                .map(|before| (before.path.clone(), change.lines_before(line).start)),
            None => Some((path.to_owned(), line)),
        };
        Site { path: path.to_owned(), line, was, code: quoted(&text[lines.span(line, line).range()]) }
    }

    /// With the further lines of the list after the name at `name_at`, since any of those may need mending.
    pub(crate) fn with_list(mut self, text: &[u8], name_at: u32) -> Site {
        continuation(&self.path, text, name_at).iter().for_each(|line| self.code.extend(["\n", line]));
        self
    }
}

/// A line as a reply shows it.
pub fn quoted(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(crate::text::without_bom(line));
    let line = line.trim_end();
    match line.char_indices().nth(MAX_CODE_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

/// Lines `first` to `last` as a read prints them.
pub(crate) fn numbered(text: &[u8], first: u32, last: u32) -> String {
    let lines = Lines::new(text);
    let line = |number| format!("{number}: {}", quoted(&text[lines.span(number, number).range()]));
    (first.max(1)..=last.min(lines.count())).map(line).collect::<Vec<_>>().join("\n")
}
