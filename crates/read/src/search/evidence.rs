//! Finds a query's wordings in a text, and adds up what they say.

use super::query::{MAX_CONCEPTS, Query, Wording};
use super::terms::{Token, split};

/// BM25's k1: the count at which a wording has earned half its worth.
const HALF_SATURATION: f32 = 1.5;

#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub(super) wording: usize,
    pub(super) start: u32,
    pub(super) position: u32,
}

/// In the order of the text.
pub(super) fn occurrences(query: &Query, text: &[u8]) -> Vec<Occurrence> {
    let mut found = Vec::new();
    // Phrases that have begun, each with the terms that it still needs and the position of the next.
    let mut begun: Vec<(Occurrence, &[_], u32)> = Vec::new();
    split(text, |Token { term, start, position, .. }| {
        if !begun.is_empty() {
            begun.retain_mut(|(occurrence, rest, next)| {
                if *next == position && rest[0] == term {
                    (*rest, *next) = (&rest[1..], position + 1);
                    found.extend(rest.is_empty().then_some(*occurrence));
                }
                *next >= position && !rest.is_empty()
            });
        }
        for (wording, rest) in query.by_first_term.get(&term).into_iter().flatten() {
            let occurrence = Occurrence { wording: *wording, start: start as u32, position };
            if rest.is_empty() { found.push(occurrence) } else { begun.push((occurrence, rest, position + 1)) }
        }
    });
    found.sort_by_key(|occurrence| occurrence.start);
    found
}

/// From 0 for none towards 1 for many.
pub(super) fn saturated(count: f32) -> f32 {
    count / (count + HALF_SATURATION)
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

    /// The share of the query's worth that is earned. Some of every concept beats much of a few.
    pub(super) fn score(&self, query: &Query) -> f32 {
        let whole: f32 = query.worths.iter().sum();
        let spread: f32 = self.0.iter().zip(&query.worths).map(|(earned, worth)| (earned * worth).sqrt()).sum();
        self.0.iter().sum::<f32>() / whole * (spread / whole).powf(0.7)
    }
}
