//! Gives references their lines and the definitions that enclose them.

use graphflow_index::{FileId, Snapshot};
use graphflow_resolve::{Certainty, Reference, Symbol};
use graphflow_syntax::{DefKind, Role, Span};
use rayon::prelude::*;

/// A reference as a reader sees it.
#[derive(Clone, Debug)]
pub struct Site {
    pub file: FileId,
    pub line: u32,
    /// The whole line, with its line end.
    pub line_span: Span,
    pub token: Span,
    pub role: Role,
    pub certainty: Certainty,
    pub caller: Option<Symbol>,
}

/// One site for each reference, in the same order.
pub fn sites_of(snapshot: &Snapshot, references: &[Reference]) -> Vec<Site> {
    let runs: Vec<_> = references.chunk_by(|left, right| left.file == right.file).collect();
    runs.into_par_iter()
        .with_min_len(2 * snapshot.files_per_job())
        .flat_map_iter(|run| {
            let lines = snapshot.lines(run[0].file);
            run.iter().map(move |&Reference { file, token, role, certainty, .. }| {
                let (line, caller) = (lines.line_of(token.start), enclosing_symbol(snapshot, file, token.start));
                Site { file, line, line_span: lines.span(line, line), token, role, certainty, caller }
            })
        })
        .collect()
}

/// The innermost named definition around an offset, other than a namespace. A field that a method assigns yields to that method.
pub fn enclosing_symbol(snapshot: &Snapshot, file: FileId, offset: u32) -> Option<Symbol> {
    let facts = snapshot.facts(file);
    let is_inside_function = |def| facts.extent(def).parent.is_some_and(|outer| facts.def(outer).kind.is_callable());
    let yields = |def| match facts.def(def).kind {
        DefKind::Field => is_inside_function(def),
        kind => kind == DefKind::Namespace || facts.def_name(def).is_empty(),
    };
    facts.symbols_at(offset).find(|&def| !yields(def)).map(|def| Symbol { file, def })
}
