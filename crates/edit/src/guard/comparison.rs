//! The workspace before an edit and after it, and the way from a use in one to the same use in the other.

use std::collections::HashMap;
use std::ops::Range;

use graphflow_index::{FileId, Snapshot};
use graphflow_resolve::Resolver;
use graphflow_syntax::{Expr, ExprId, Facts, Lines};

use crate::{Change, Site};

/// A name or an import's specifier, where the source spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Occurrence {
    pub(super) file: FileId,
    pub(super) at: u32,
    pub(super) expr: ExprId,
}

impl Occurrence {
    pub(super) fn new(facts: &Facts, file: FileId, expr: ExprId) -> Option<Occurrence> {
        let at = match facts.expr(expr) {
            Expr::Module { at, .. } => *at,
            other => other.token()?.at,
        };
        Some(Occurrence { file, at: at?, expr })
    }
}

pub(super) struct Comparison<'a> {
    pub(super) before: &'a Resolver<'a>,
    pub(super) after: &'a Resolver<'a>,
    pub(super) files: Vec<ChangedFile<'a>>,
    by_old: HashMap<FileId, usize>,
    by_new: HashMap<FileId, usize>,
}

pub(super) struct ChangedFile<'a> {
    pub(super) change: &'a Change,
    pub(super) old: Option<FileId>,
    pub(super) new: Option<FileId>,
    old_lines: Lines,
    pub(super) new_lines: Lines,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(before: &'a Resolver, after: &'a Resolver, changes: &'a [Change]) -> Comparison<'a> {
        let describe = |change: &'a Change| ChangedFile {
            change,
            old: change.before().and_then(|version| before.snapshot().any_file(&version.path)),
            new: change.after().and_then(|version| after.snapshot().any_file(&version.path)),
            old_lines: Lines::new(change.old_bytes()),
            new_lines: Lines::new(change.new_bytes()),
        };
        let files: Vec<_> = changes.iter().map(describe).collect();
        let by = |side: fn(&ChangedFile) -> Option<FileId>| {
            files.iter().enumerate().filter_map(|(index, file)| Some((side(file)?, index))).collect()
        };
        Comparison { before, after, by_old: by(|file| file.old), by_new: by(|file| file.new), files }
    }

    /// What a use has become: itself if its line is untouched, or else those spelled alike in the lines that replaced it.
    pub(super) fn later(&self, old: Occurrence) -> Vec<Occurrence> {
        let (from, to) = (self.before.snapshot(), self.after.snapshot());
        let Some(file) = self.by_old.get(&old.file).map(|&index| &self.files[index]) else {
            return same(from, to, old);
        };
        let line = file.old_lines.line_of(old.at);
        let lines = file.change.lines_after(line);
        let offsets =
            counterpart(old.at, (&file.old_lines, line), (&file.new_lines, lines), file.change.removes_line(line));
        file.new.map(|new| spelled_alike(from, old, to, new, |at| offsets.contains(&at))).unwrap_or_default()
    }

    /// What a use was: itself if its line is untouched, or else those spelled alike in any line that the edit took out.
    pub(super) fn earlier(&self, new: Occurrence) -> Vec<Occurrence> {
        let (from, to) = (self.after.snapshot(), self.before.snapshot());
        let Some(file) = self.by_new.get(&new.file).map(|&index| &self.files[index]) else {
            return same(from, to, new);
        };
        let line = file.new_lines.line_of(new.at);
        let is_added = file.change.adds_line(line);
        let offsets =
            counterpart(new.at, (&file.new_lines, line), (&file.old_lines, file.change.lines_before(line)), is_added);
        let is_there =
            |at| if is_added { file.change.removes_line(file.old_lines.line_of(at)) } else { offsets.contains(&at) };
        file.old.map(|old| spelled_alike(from, new, to, old, is_there)).unwrap_or_default()
    }

    /// The file after the edit, unless it is deleted.
    pub(super) fn later_file(&self, old: FileId) -> Option<FileId> {
        match self.by_old.get(&old) {
            Some(&index) => self.files[index].new,
            None => self.after.snapshot().any_file(self.before.snapshot().path(old)),
        }
    }

    pub(super) fn sites(&self, places: Vec<(FileId, u32)>) -> Vec<Site> {
        Site::all(self.after.snapshot(), places, |file| self.by_new.get(&file).map(|&index| self.files[index].change))
    }
}

/// The use in another snapshot of a file that is the same in both.
fn same(from: &Snapshot, to: &Snapshot, occurrence: Occurrence) -> Vec<Occurrence> {
    to.any_file(from.path(occurrence.file)).map(|file| Occurrence { file, ..occurrence }).into_iter().collect()
}

fn counterpart(
    at: u32,
    (from, line): (&Lines, u32),
    (to, lines): (&Lines, Range<u32>),
    is_changed: bool,
) -> Range<u32> {
    let span = to.span(lines.start, lines.end - 1);
    let same_column = span.start + at - from.span(line, line).start;
    if is_changed { span.start..span.end } else { same_column..same_column + 1 }
}

fn spelled_alike(
    from: &Snapshot,
    model: Occurrence,
    to: &Snapshot,
    file: FileId,
    is_there: impl Fn(u32) -> bool,
) -> Vec<Occurrence> {
    let (model_facts, facts) = (from.facts(model.file), to.facts(file));
    let exprs: Vec<ExprId> = match model_facts.expr(model.expr) {
        Expr::Module { specifier: wanted, .. } => {
            let is_alike = |expr: &ExprId| matches!(facts.expr(*expr), Expr::Module { specifier, .. } if facts.name(*specifier) == model_facts.name(*wanted));
            facts.modules().iter().copied().filter(is_alike).collect()
        }
        wanted => {
            let name = wanted.token().and_then(|token| facts.name_id(model_facts.name(token.name)));
            let is_alike = |expr: &ExprId| std::mem::discriminant(facts.expr(*expr)) == std::mem::discriminant(wanted);
            name.map_or(&[][..], |name| facts.uses(name)).iter().copied().filter(is_alike).collect()
        }
    };
    exprs.into_iter().filter_map(|expr| Occurrence::new(facts, file, expr)).filter(|found| is_there(found.at)).collect()
}
