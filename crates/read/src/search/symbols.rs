//! The second stage of ranking: each symbol of a file, by where in it the query's wordings stand.

use graphflow_resolve::{Resolver, Symbol};
use graphflow_syntax::{DefId, DefKind, Extent, Facts, Flags};
use rustc_hash::FxHashMap;

use super::evidence::{Evidence, Occurrence, dilution, occurrences, saturated};
use super::files::{Candidate, Interests};
use super::query::Query;
use super::terms::split;

/// What a wording counts for in each part of a symbol.
const IN_NAME: f32 = 5.0;
/// In the first sentence of the comment, on top of `IN_TEXT`.
const IN_SUMMARY: f32 = 1.8;
const IN_PATH: f32 = 1.5;
const IN_CONTAINER: f32 = 1.0;
/// In the comment or the body, times the square root of how often.
const IN_TEXT: f32 = 1.0;
const IN_SIGNATURE: f32 = 0.6;
/// Each word of a name that the query lacks says that the symbol is about something else.
const UNASKED_WORD: f32 = 0.93;
/// The bonus for having all of the query's words side by side.
const ADJACENT: f32 = 0.35;
/// The power to which the relevance of its file enters a symbol's score.
const FILE_INFLUENCE: f32 = 0.3;
/// The length in bytes of an ordinary comment and body, beyond which a word in them counts for less.
const USUAL_DOC_BYTES: f32 = 200.0;
const USUAL_BODY_BYTES: f32 = 550.0;
/// A wording this long is also found inside a name that does not part its words, such as `getaddrinfo`.
const MIN_EMBEDDED_LETTERS: usize = 4;
const EMBEDDED: f32 = 0.25;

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
    summary: f32,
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
    let mut sightings = sight(facts, text, query);
    let file_weight = candidate.weight * interests.weight_of_text(text) * candidate.relevance.powf(FILE_INFLUENCE);
    let score = |def: DefId| {
        let is_named_by_file = !candidate.in_path.is_empty() && facts.extent(def).parent.is_none();
        let mut seen = sightings.remove(&def).or_else(|| is_named_by_file.then(Sightings::default))?;
        let symbol = Symbol { file, def };
        let unasked = read_names(query, facts.def_name(def), &resolver.qualified_name(symbol), &mut seen);
        candidate.in_path.iter().for_each(|&wording| _ = seen.by_wording.entry(wording).or_default());
        let closeness = seen.adjacent.count_ones() as f32 / query.worths.len() as f32;
        let weight =
            file_weight * standing(facts, def, interests) * UNASKED_WORD.powi(unasked) * (1.0 + ADJACENT * closeness);
        let evidence = weigh(facts.extent(def), query, &seen, &candidate.in_path);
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
fn sight(facts: &Facts, text: &[u8], query: &Query) -> FxHashMap<DefId, Sightings> {
    let all = occurrences(query, text);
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
                _ if extent.doc.contains(at) => {
                    counts.doc += 1.0;
                    if !has_full_stop(&text[extent.doc.start as usize..at as usize]) {
                        counts.summary = 1.0;
                    }
                }
                false if !extent.body.is_empty() || facts.def(def).kind.is_callable() => counts.signature = 1.0,
                _ => counts.body += 1.0,
            }
        }
    }
    sightings
}

fn has_full_stop(prose: &[u8]) -> bool {
    prose.windows(3).any(|end| end == "。".as_bytes() || (end[1] == b'.' && end[2].is_ascii_whitespace()))
}

/// Counts the wordings in a symbol's name and its containers'. Returns how many other words its name has.
fn read_names(query: &Query, name: &str, qualified: &str, seen: &mut Sightings) -> i32 {
    for found in occurrences(query, qualified.strip_suffix(name).unwrap_or_default().as_bytes()) {
        seen.by_wording.entry(found.wording).or_default().container = 1.0;
    }
    let lowered = name.to_ascii_lowercase();
    for (index, wording) in query.wordings.iter().enumerate() {
        if wording.text.len() >= MIN_EMBEDDED_LETTERS && lowered.contains(&wording.text) {
            seen.by_wording.entry(index).or_default().name = EMBEDDED;
        }
    }
    let found = occurrences(query, name.as_bytes());
    found.iter().for_each(|found| seen.by_wording.entry(found.wording).or_default().name = 1.0);
    let mut unasked = Vec::new();
    split(name.as_bytes(), |token| unasked.push(token.position));
    unasked.dedup();
    unasked.retain(|&position| !found.iter().any(|found| (found.position..=found.last_position).contains(&position)));
    unasked.len() as i32
}

fn weigh(extent: &Extent, query: &Query, seen: &Sightings, in_path: &[usize]) -> Evidence {
    let doc_dilution = dilution(extent.doc.range().len() as f32 / USUAL_DOC_BYTES).max(1.0);
    let body_dilution = dilution(relative_size(extent)).max(1.0);
    let mut evidence = Evidence::default();
    for (&wording, counts) in &seen.by_wording {
        let count = IN_NAME * counts.name
            + IN_CONTAINER * counts.container
            + IN_PATH * f32::from(u8::from(in_path.contains(&wording)))
            + IN_SIGNATURE * counts.signature
            + IN_SUMMARY * counts.summary
            + IN_TEXT * (counts.doc.sqrt() / doc_dilution + counts.body.sqrt() / body_dilution);
        evidence.add(&query.wordings[wording], saturated(count));
    }
    evidence
}

/// Beside an ordinary symbol's, without the comment.
fn relative_size(extent: &Extent) -> f32 {
    (extent.span.end - extent.head) as f32 / USUAL_BODY_BYTES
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
    // Most questions ask where something is done.
    let kind = match def.kind {
        _ if def.has(Flags::DECLARATION) => 0.6,
        DefKind::Function | DefKind::Method | DefKind::Test | DefKind::Section => 1.0,
        DefKind::Constructor | DefKind::Property | DefKind::Macro => 0.7,
        kind if kind.is_nominal() => 0.7,
        _ => 0.6,
    };
    // A one-liner seldom is the answer, and a long function is where the work is done.
    let substance = match relative_size(extent) {
        size if size < 1.0 => size.powf(0.2),
        size if def.kind.is_callable() => size.powf(0.1),
        _ => 1.0,
    };
    test * kind * substance
}
