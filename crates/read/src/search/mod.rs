//! Search: symbols ranked by the words of a question, in English or Chinese, or the lines that match a pattern.
//!
//! Ranking has two stages. `files` picks the likeliest files from a table of terms, with no parsing; `symbols` then
//! reads those. Neither depends on what is cached, so the order is the same with a cold cache or a full one.

mod answer;
mod chinese;
mod corpus;
mod documents;
mod english;
mod evidence;
mod files;
mod form;
mod learned;
mod lines;
mod query;
mod required;
mod symbols;
mod tables;
mod terms;
#[cfg(test)]
mod tests;

use graphflow_index::{FileId, Snapshot};
use graphflow_resolve::{Resolver, Symbol};
use graphflow_syntax::Flags;
use rayon::prelude::*;

pub use self::answer::Search;
use self::corpus::Corpus;
pub use self::documents::{DocumentRanking, DocumentScore};
use self::files::Interests;
pub use self::lines::Matches;
use self::query::Query;
use self::symbols::Scored;

/// How many of the best are looked at for twins, before any are cut.
const TWINS_SOUGHT: usize = 24;

struct Hit {
    symbol: Symbol,
    /// Comparable only within one search.
    score: f32,
}

/// Builds the table that ranking needs, so that the first search does not have to.
pub fn prepare_search(snapshot: &Snapshot) {
    snapshot.terms(&terms::TABLE);
}

/// The first stage alone: the files in `scope` that are likeliest to answer a question.
pub(crate) fn likeliest_files(snapshot: &Snapshot, text: &str, scope: &[FileId]) -> Vec<FileId> {
    let corpus = Corpus::new(snapshot);
    let candidates = files::candidates(&corpus, &Query::new(&corpus, text), &Interests::of(text), scope);
    candidates.iter().map(|candidate| candidate.file).collect()
}

/// The symbols in `scope` that best answer a question, the best first, at most `limit`.
fn rank(resolver: &Resolver, text: &str, scope: &[FileId], limit: usize) -> Vec<Hit> {
    let (corpus, interests) = (Corpus::new(resolver.snapshot()), Interests::of(text));
    let query = Query::new(&corpus, text);
    if query.worths.is_empty() {
        return Vec::new();
    }
    let candidates = files::candidates(&corpus, &query, &interests, scope);
    let in_file = |candidate| symbols::score_file(resolver, &query, &interests, candidate);
    let mut all: Vec<Scored> = candidates.par_iter().flat_map_iter(in_file).collect();
    let score = |scored: &Scored| scored.weight * scored.evidence.score(&query);
    let by_score = |all: &mut Vec<Scored>| all.sort_by_cached_key(|scored| std::cmp::Reverse(score(scored).to_bits()));
    by_score(&mut all);
    let mut best = join_twins(resolver, &all, TWINS_SOUGHT.max(limit));
    best.retain(|scored| scope.binary_search(&scored.symbol.file).is_ok());
    by_score(&mut best);
    best.iter().take(limit).map(|scored| Hit { symbol: scored.symbol, score: score(scored) }).collect()
}

/// The first `count`, with a prototype and its definition as one: the definition, with the comment of either.
fn join_twins(resolver: &Resolver, ranked: &[Scored], count: usize) -> Vec<Scored> {
    let def = |symbol: Symbol| resolver.snapshot().facts(symbol.file).def(symbol.def);
    let best = &ranked[..ranked.len().min(count)];
    let twins: Vec<Vec<Symbol>> = best.par_iter().map(|scored| resolver.twins(scored.symbol)).collect();
    let mut joined: Vec<Scored> = Vec::new();
    for (scored, twins) in best.iter().zip(twins) {
        if joined.iter().any(|known| twins.contains(&known.symbol)) {
            continue;
        }
        let mut one = scored.clone();
        let others = ranked.iter().filter(|other| twins.len() > 1 && twins.contains(&other.symbol));
        let is_definition = |twin: &Symbol| !def(*twin).has(Flags::DECLARATION) && def(*twin).extent.is_some();
        let definition = others.clone().map(|other| other.symbol).chain(twins.iter().copied()).find(is_definition);
        for other in others {
            one.evidence.merge(&other.evidence);
            one.weight = one.weight.max(other.weight);
        }
        joined.push(Scored { symbol: definition.unwrap_or(one.symbol), ..one });
    }
    joined
}
