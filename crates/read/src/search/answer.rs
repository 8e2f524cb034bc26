//! From a query to the sections of its answer: an exact name first, then ranked symbols, else matching lines.

use graphflow_index::{FileId, Kind, Snapshot, word_offsets};
use graphflow_resolve::{Resolver, Symbol};

use super::files::Interests;
use super::form::{bare_name, is_bare_pattern, is_code_word, is_phrase, pattern_of};
use super::lines::{lines_with_words, matching_lines};
use super::{Hit, rank};
use crate::lookup::{Found, find, symbols_anywhere};
use crate::miss::{Miss, MissKind};
use crate::paths;
use crate::section::{MAX_SYMBOLS_ACROSS_FILES, Section, read_symbols};
use crate::target::SymbolName;

/// With no count asked for: how many are sliced at most, and how many more are named.
const SLICED: usize = 3;
const NAMED: usize = 7;
/// A hit with less than this share of the best one's score is no rival to it.
const RIVAL_SHARE: f32 = 0.8;
/// A phrase on more lines than this is a common turn of speech, not a message.
const MAX_PHRASE_LINES: usize = 6;

#[derive(Clone, Debug)]
pub struct Search {
    pub query: String,
    /// Files, folders and globs to search in; none for the whole workspace. One that starts with `!` is left out.
    pub within: Vec<String>,
    pub count: Option<usize>,
    /// How many slices there is room for. Further hits are named.
    pub most_sliced: usize,
}

impl Search {
    pub const MAX_QUERY_BYTES: usize = 2000;

    pub(crate) fn answer(&self, resolver: &Resolver) -> Result<Vec<Section>, Miss> {
        let (snapshot, query, scope) = (resolver.snapshot(), self.query.trim(), self.scope(resolver)?);
        let lines = || Ok(vec![Section::Matches(matching_lines(snapshot, query, &scope)?)]);
        if pattern_of(query).is_some() {
            return lines();
        }
        if is_bare_pattern(query)
            && let Ok(matches) = matching_lines(snapshot, &format!("/{query}/"), &scope)
        {
            return Ok(vec![Section::Matches(matches)]);
        }
        let name = bare_name(query);
        let exact = named_exactly(resolver, name, &scope);
        if self.count.is_none() && (1..=MAX_SYMBOLS_ACROSS_FILES).contains(&exact.len()) {
            return Ok(read_symbols(resolver, name, exact));
        }
        if let Some(file) = file_named(snapshot, name, &scope).filter(|_| exact.is_empty()) {
            return Ok(vec![Section::File(file)]);
        }
        let hits = rank(resolver, query, &scope, self.count.unwrap_or(SLICED + NAMED));
        if hits.is_empty() && exact.is_empty() {
            return lines();
        }
        let lead = if exact.is_empty() { word_for_word(snapshot, name, &hits, &scope) } else { None };
        let sliced = self.count.unwrap_or_else(|| match lead {
            Some(Section::Matches(_)) if is_code_word(name) => 0,
            _ if !exact.is_empty() => 1,
            _ => hits.iter().take(SLICED).filter(|hit| hit.score >= RIVAL_SHARE * hits[0].score).count(),
        });
        let mut symbols = exact_first(exact, &hits);
        symbols.truncate(self.count.unwrap_or(sliced + NAMED));
        let others = symbols.split_off(sliced.min(self.most_sliced).min(symbols.len()));
        let others = (!others.is_empty()).then_some(Section::OtherHits(others));
        Ok(lead.into_iter().chain(symbols.into_iter().map(Section::Hit)).chain(others).collect())
    }

    /// Sorted.
    fn scope(&self, resolver: &Resolver) -> Result<Vec<FileId>, Miss> {
        let wanted: Vec<_> = self.within.iter().map(String::as_str).filter(|it| !it.starts_with('!')).collect();
        let unwanted: Vec<_> = self.within.iter().filter_map(|target| target.strip_prefix('!')).collect();
        let mut scope =
            if wanted.is_empty() { resolver.snapshot().files().collect() } else { files_of(resolver, &wanted)? };
        let left_out = files_of(resolver, &unwanted)?;
        scope.retain(|file| left_out.binary_search(file).is_err());
        Ok(scope)
    }
}

/// Sorted.
fn files_of(resolver: &Resolver, targets: &[&str]) -> Result<Vec<FileId>, Miss> {
    let mut all = Vec::new();
    for &target in targets {
        match find(resolver, target)? {
            Found::Files { files, .. } => all.extend(files),
            Found::File(file) => all.push(file),
            Found::Lines { .. } | Found::Symbols(_) => {
                return Err(Miss::plain(MissKind::Scope { target: target.to_owned() }));
            }
        }
    }
    all.sort_unstable();
    all.dedup();
    Ok(all)
}

/// The file that a query such as `cart.ts` or `src/cart.ts` names.
fn file_named(snapshot: &Snapshot, query: &str, scope: &[FileId]) -> Option<FileId> {
    let is_path = query.contains(['.', '/']) && paths::exists(snapshot, query);
    let file = is_path.then(|| paths::find_file_by_end(snapshot, query).ok())??;
    (scope.binary_search(&file).is_ok() && snapshot.kind(file) == Kind::Text).then_some(file)
}

/// Ranking takes a query apart. This says where it stands whole, as a pasted message or a setting's name does, or else
/// that the hits are guesses at a name which nothing has.
fn word_for_word(snapshot: &Snapshot, query: &str, hits: &[Hit], scope: &[FileId]) -> Option<Section> {
    let lines = || lines_with_words(snapshot, query, scope);
    if is_code_word(query) {
        let lowercase = query.to_lowercase();
        let name_of = |hit: &Hit| snapshot.facts(hit.symbol.file).def_name(hit.symbol.def).to_lowercase();
        let is_part_of_a_name = name_of(hits.first()?).contains(&lowercase);
        return (!is_part_of_a_name)
            .then(|| lines().map_or_else(|| Section::Absent(query.to_owned()), Section::Matches));
    }
    // The hits' files are at hand, so a question that stands nowhere costs no reading.
    let has_it = |hit: &Hit| word_offsets(snapshot.text(hit.symbol.file), query).next().is_some();
    let matches = (is_phrase(query) && hits.iter().any(has_it)).then(lines)??;
    (matches.lines.len() <= MAX_PHRASE_LINES).then_some(Section::Matches(matches))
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
