//! The second stage of ranking: each symbol of a file, by where in it the query's wordings stand.

use graphflow_resolve::{Resolver, Symbol};
use graphflow_syntax::{DefId, DefKind, Facts, Flags};
use rustc_hash::FxHashMap;

use super::evidence::{Evidence, Occurrence, occurrences, saturated};
use super::files::{Candidate, Interests};
use super::query::Query;
use super::terms::split;

/// What one occurrence counts for in each part of a symbol.
const IN_NAME: f32 = 4.0;
const IN_DOC: f32 = 1.5;
const IN_PATH: f32 = 1.5;
const IN_CONTAINER: f32 = 1.2;
const IN_SIGNATURE: f32 = 0.5;
const IN_BODY: f32 = 0.7;
/// For a name that has nothing but the query's words, and again for having them side by side.
const BONUS: f32 = 0.3;
/// The power to which the relevance of its file enters a symbol's score.
const FILE_INFLUENCE: f32 = 0.3;
/// BM25's b: how much of a long text's count is put down to its length.
const DILUTION: f32 = 0.6;
const LARGE_TYPE_BYTES: f32 = 5000.0;
/// The length in bytes of an ordinary comment and body, beyond which a word in them counts for less.
const USUAL_DOC_BYTES: f32 = 200.0;
const USUAL_BODY_BYTES: f32 = 700.0;
/// A wording this long is also found inside a name that does not part its words, such as `getaddrinfo`.
const MIN_EMBEDDED_LETTERS: usize = 4;
const EMBEDDED: f32 = 0.4;

#[derive(Clone)]
pub(super) struct Scored {
    pub(super) symbol: Symbol,
    pub(super) evidence: Evidence,
    /// All that multiplies the evidence.
    pub(super) weight: f32,
}

/// How often one wording stands in each part of a symbol.
#[derive(Clone, Copy, Default)]
struct Counts {
    name: f32,
    container: f32,
    signature: f32,
    doc: f32,
    body: f32,
}

#[derive(Default)]
struct Sightings {
    by_wording: FxHashMap<usize, Counts>,
    /// A bit for each concept that stands right beside another.
    adjacent: u32,
}

pub(super) fn score_file(
    resolver: &Resolver,
    query: &Query,
    interests: &Interests,
    candidate: &Candidate,
) -> Vec<Scored> {
    let (snapshot, file) = (resolver.snapshot(), candidate.file);
    let (facts, text) = (snapshot.facts(file), snapshot.text(file));
    let mut sightings = sight(facts, query, &occurrences(query, text));
    let file_weight = candidate.weight * interests.weight_of_text(text) * candidate.relevance.powf(FILE_INFLUENCE);
    let score = |def: DefId| {
        let is_named_by_file = !candidate.in_path.is_empty() && facts.extent(def).parent.is_none();
        let mut seen = sightings.remove(&def).or_else(|| is_named_by_file.then(Sightings::default))?;
        let symbol = Symbol { file, def };
        let name_share = read_names(query, facts.def_name(def), &resolver.qualified_name(symbol), &mut seen);
        candidate.in_path.iter().for_each(|&wording| _ = seen.by_wording.entry(wording).or_default());
        let closeness = seen.adjacent.count_ones() as f32 / query.worths.len() as f32;
        let weight =
            file_weight * standing(facts, def, interests) * (1.0 + BONUS * name_share) * (1.0 + BONUS * closeness);
        let evidence = weigh(facts, def, query, &seen, &candidate.in_path);
        Some(Scored { symbol, evidence, weight })
    };
    facts.symbols().iter().copied().filter(|&def| is_findable(facts, def)).filter_map(score).collect()
}

/// Not a mere wrapper, and not a field that some method happens to assign first.
fn is_findable(facts: &Facts, symbol: DefId) -> bool {
    let def = facts.def(symbol);
    let is_in_function = facts.extent(symbol).parent.is_some_and(|outer| facts.def(outer).kind.is_callable());
    let is_wrapper = matches!(def.kind, DefKind::Impl | DefKind::Namespace | DefKind::Module);
    let is_assigned_field = is_in_function && def.kind == DefKind::Field;
    !(is_wrapper || is_assigned_field || facts.name(def.name).is_empty())
}

/// Gives each occurrence to the symbol that it stands in. In code it also counts for the type or function around that.
fn sight(facts: &Facts, query: &Query, all: &[Occurrence]) -> FxHashMap<DefId, Sightings> {
    let mut sightings = FxHashMap::<DefId, Sightings>::default();
    let concept = |occurrence: &Occurrence| query.wordings[occurrence.wording].concept;
    for (index, occurrence) in all.iter().enumerate() {
        let is_neighbour = |other: &&Occurrence| other.position + 2 >= occurrence.position;
        let neighbour =
            all[..index].iter().rev().take_while(is_neighbour).find(|other| concept(other) != concept(occurrence));
        let at = occurrence.start;
        let mut around = facts.symbols_at(at).filter(|&def| is_findable(facts, def));
        let (innermost, outer) = (around.next(), around.next().filter(|&def| facts.def(def).kind != DefKind::Section));
        for def in innermost.into_iter().chain(outer) {
            let (extent, seen) = (facts.extent(def), sightings.entry(def).or_default());
            seen.adjacent |= neighbour.map_or(0, |other| 1 << concept(other) | 1 << concept(occurrence));
            let counts = seen.by_wording.entry(occurrence.wording).or_default();
            let is_in_name =
                facts.def(def).at.is_some_and(|name| (name..name + facts.def_name(def).len() as u32).contains(&at));
            match extent.body.contains(at) {
                _ if is_in_name => {}
                _ if extent.doc.contains(at) => counts.doc += 1.0,
                false if !extent.body.is_empty() || facts.def(def).kind.is_callable() => counts.signature = 1.0,
                _ => counts.body += 1.0,
            }
        }
    }
    sightings
}

/// Counts the wordings in a symbol's name and its containers'. Returns the share of its name's words that they are.
fn read_names(query: &Query, name: &str, qualified: &str, seen: &mut Sightings) -> f32 {
    for found in occurrences(query, qualified.strip_suffix(name).unwrap_or_default().as_bytes()) {
        seen.by_wording.entry(found.wording).or_default().container = 1.0;
    }
    let lowered = name.to_ascii_lowercase();
    for (index, wording) in query.wordings.iter().enumerate() {
        if wording.text.len() >= MIN_EMBEDDED_LETTERS && lowered.contains(&wording.text) {
            seen.by_wording.entry(index).or_default().name = EMBEDDED;
        }
    }
    let mut found = occurrences(query, name.as_bytes());
    found.iter().for_each(|found| seen.by_wording.entry(found.wording).or_default().name = 1.0);
    found.dedup_by_key(|found| found.position);
    let mut words = Vec::new();
    split(name.as_bytes(), |token| words.push(token.position));
    words.dedup();
    found.len() as f32 / words.len().max(1) as f32
}

fn weigh(facts: &Facts, def: DefId, query: &Query, seen: &Sightings, in_path: &[usize]) -> Evidence {
    let extent = facts.extent(def);
    let dilution = |bytes: usize, usual: f32| 1.0 - DILUTION + DILUTION * bytes as f32 / usual;
    let doc_dilution = dilution(extent.doc.range().len(), USUAL_DOC_BYTES).max(1.0);
    let body_dilution = dilution((extent.span.end - extent.head) as usize, USUAL_BODY_BYTES).max(1.0);
    let mut evidence = Evidence::default();
    for (&wording, counts) in &seen.by_wording {
        let count = IN_NAME * counts.name
            + IN_CONTAINER * counts.container
            + IN_PATH * f32::from(u8::from(in_path.contains(&wording)))
            + IN_SIGNATURE * counts.signature
            + IN_DOC * counts.doc / doc_dilution
            + IN_BODY * counts.body / body_dilution;
        evidence.add(&query.wordings[wording], saturated(count));
    }
    evidence
}

/// How likely a symbol of this kind and size is to be what anyone seeks.
fn standing(facts: &Facts, symbol: DefId, interests: &Interests) -> f32 {
    let (def, extent) = (facts.def(symbol), facts.extent(symbol));
    let is_test = |outer: DefId| {
        let def = facts.def(outer);
        def.has(Flags::TEST)
            || def.kind == DefKind::Test
            || (def.kind == DefKind::Module && facts.name(def.name).starts_with("test"))
    };
    let test = if facts.symbols_at(extent.head).any(is_test) { interests.weight_of_test() } else { 1.0 };
    let kind = match def.kind {
        kind if kind.is_nominal() => 1.0,
        DefKind::Function | DefKind::Method | DefKind::Test | DefKind::Section => 1.0,
        DefKind::Constructor | DefKind::Property | DefKind::Macro => 0.85,
        _ => 0.7,
    };
    // A one-liner seldom is the answer, and a very large type has every word somewhere.
    let bytes = (extent.span.end - extent.head) as f32;
    let substance = (bytes / USUAL_BODY_BYTES).min(1.0).powf(0.07);
    let focus = if def.kind.is_callable() { 1.0 } else { (LARGE_TYPE_BYTES / bytes).min(1.0).powf(0.4) };
    test * kind * substance * focus
}
