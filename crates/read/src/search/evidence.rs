//! Finds a query's wordings in a text, and adds up what they say.

use super::query::{MAX_CONCEPTS, Query, Wording};
use super::terms::{Token, split};

/// BM25's k1: the count at which a wording has earned half its worth.
const HALF_SATURATION: f32 = 1.5;
/// BM25's b: how much of a long text's count is put down to its length.
const DILUTION: f32 = 0.6;

#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub(super) wording: usize,
    pub(super) start: u32,
    /// Of its first term and its last.
    pub(super) position: u32,
    pub(super) last_position: u32,
}

/// In the order of the text.
pub(super) fn occurrences(query: &Query, text: &[u8]) -> Vec<Occurrence> {
    let mut found = Vec::new();
    // Phrases that have begun, each with the terms that it still needs.
    let mut begun: Vec<(Occurrence, &[_])> = Vec::new();
    split(text, |Token { term, start, position, .. }| {
        if !begun.is_empty() {
            begun.retain_mut(|(occurrence, rest)| {
                if occurrence.last_position + 1 == position && rest[0] == term {
                    (*rest, occurrence.last_position) = (&rest[1..], position);
                    found.extend(rest.is_empty().then_some(*occurrence));
                }
                occurrence.last_position + 1 >= position && !rest.is_empty()
            });
        }
        for (wording, rest) in query.by_first_term.get(&term).into_iter().flatten() {
            let occurrence = Occurrence { wording: *wording, start: start as u32, position, last_position: position };
            if rest.is_empty() { found.push(occurrence) } else { begun.push((occurrence, rest)) }
        }
    });
    found.sort_by_key(|occurrence| occurrence.start);
    found
}

/// From 0 for none towards 1 for many.
pub(super) fn saturated(count: f32) -> f32 {
    count / (count + HALF_SATURATION)
}

/// What to divide the counts by in a text that is so many times the usual length.
pub(super) fn dilution(length: f32) -> f32 {
    1.0 - DILUTION + DILUTION * length
}

/// For each concept, what its best wording has earned.
#[derive(Clone, Default)]
pub(super) struct Evidence([f32; MAX_CONCEPTS]);

impl Evidence {
    pub(super) fn add(&mut self, wording: &Wording, strength: f32) {
        let earned = &mut self.0[wording.concept];
        *earned = earned.max(wording.worth * strength);
    }

    pub(super) fn merge(&mut self, other: &Evidence) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own = own.max(other));
    }

    /// The share of the query's worth that is earned.
    pub(super) fn score(&self, query: &Query) -> f32 {
        self.0.iter().sum::<f32>() / query.worths.iter().sum::<f32>()
    }
}
