//! From a query to the sections of its answer: an exact name first, then ranked symbols, else matching lines.

use graphflow_index::FileId;
use graphflow_resolve::{Resolver, Symbol};

use super::files::Interests;
use super::lines::{is_pattern, matching_lines};
use super::{Hit, rank};
use crate::lookup::{Found, find, symbols_anywhere};
use crate::miss::{Miss, MissKind};
use crate::section::{MAX_SYMBOLS_ACROSS_FILES, Section, read_symbols};
use crate::target::SymbolName;

/// With no count asked for: how many are sliced at most, and how many more are named.
const SLICED: usize = 3;
const NAMED: usize = 7;
/// A hit with less than this share of the best one's score is no rival to it.
const RIVAL_SHARE: f32 = 0.8;

#[derive(Clone, Debug)]
pub struct Search {
    pub query: String,
    /// Files, folders and globs to search in; none for the whole workspace.
    pub within: Vec<String>,
    pub count: Option<usize>,
}

impl Search {
    pub const MAX_QUERY_BYTES: usize = 2000;

    pub(crate) fn answer(&self, resolver: &Resolver) -> Result<Vec<Section>, Miss> {
        let (query, scope) = (self.query.trim(), self.scope(resolver)?);
        let lines = || Ok(vec![Section::Matches(matching_lines(resolver.snapshot(), query, &scope)?)]);
        if is_pattern(query) {
            return lines();
        }
        let exact = named_exactly(resolver, query, &scope);
        if self.count.is_none() && (1..=MAX_SYMBOLS_ACROSS_FILES).contains(&exact.len()) {
            return Ok(read_symbols(resolver, query, exact));
        }
        let hits = rank(resolver, query, &scope, self.count.unwrap_or(SLICED + NAMED));
        let rivals = hits.iter().take(SLICED).filter(|hit| hit.score >= RIVAL_SHARE * hits[0].score).count();
        let sliced = self.count.unwrap_or(if exact.is_empty() { rivals } else { 1 });
        let mut symbols = exact_first(exact, &hits);
        symbols.truncate(self.count.unwrap_or(sliced + NAMED));
        if symbols.is_empty() {
            return lines();
        }
        let others = symbols.split_off(sliced.min(symbols.len()));
        Ok(symbols
            .into_iter()
            .map(Section::Hit)
            .chain((!others.is_empty()).then_some(Section::OtherHits(others)))
            .collect())
    }

    /// Sorted.
    fn scope(&self, resolver: &Resolver) -> Result<Vec<FileId>, Miss> {
        let snapshot = resolver.snapshot();
        let mut scope: Vec<FileId> = if self.within.is_empty() { snapshot.files().collect() } else { Vec::new() };
        for target in &self.within {
            match find(resolver, target)? {
                Found::Files { files, .. } => scope.extend(files),
                Found::File(file) => scope.push(file),
                Found::Lines { .. } | Found::Symbols(_) => {
                    return Err(Miss::plain(MissKind::Scope { target: target.clone() }));
                }
            }
        }
        scope.sort_unstable();
        scope.dedup();
        Ok(scope)
    }
}

/// Source before tests, generated and vendored files.
fn named_exactly(resolver: &Resolver, query: &str, scope: &[FileId]) -> Vec<Symbol> {
    let is_name = SymbolName::is_plain(query);
    let mut symbols = if is_name { symbols_anywhere(resolver, &SymbolName::parse(query)) } else { Vec::new() };
    symbols.retain(|symbol| scope.binary_search(&symbol.file).is_ok());
    let weight = |symbol: &Symbol| Interests::of("").weight_of_path(resolver.snapshot().path(symbol.file));
    symbols.sort_by(|one, other| weight(other).total_cmp(&weight(one)));
    symbols
}

fn exact_first(exact: Vec<Symbol>, hits: &[Hit]) -> Vec<Symbol> {
    let (mut symbols, others): (Vec<_>, Vec<_>) =
        hits.iter().map(|hit| hit.symbol).partition(|hit| exact.contains(hit));
    let unranked: Vec<_> = exact.into_iter().filter(|symbol| !symbols.contains(symbol)).collect();
    symbols.extend(unranked.into_iter().chain(others));
    symbols
}
