//! The same ranking for whole documents: the term table picks the likeliest, and each is then scored by its text.

use graphflow_index::{FileId, Snapshot};

use super::corpus::Corpus;
use super::evidence::{Evidence, Occurrence, occurrences, saturated};
use super::files;
use super::query::Query;

/// A word of the title counts as this many in the body.
const IN_TITLE: f32 = 4.0;
/// How many bytes of a body are taken for one passage.
const PASSAGE_BYTES: u32 = 240;

/// One question about the documents of a snapshot.
pub struct DocumentRanking<'s> {
    corpus: Corpus<'s>,
    query: Query,
}

pub struct DocumentScore {
    /// From 0 for no word of the question towards 1.
    pub score: f32,
    /// The offset in the body of the passage that has most of the question.
    pub passage: Option<usize>,
}

impl<'s> DocumentRanking<'s> {
    /// Uses the thread pool.
    pub fn new(snapshot: &'s Snapshot, question: &str) -> DocumentRanking<'s> {
        let corpus = Corpus::new(snapshot);
        DocumentRanking { query: Query::new(&corpus, question), corpus }
    }

    /// The files in `scope` that may have a word of the question, each with a first estimate of its score.
    pub fn estimates(&self, scope: &[FileId]) -> Vec<(FileId, f32)> {
        let relevant = files::relevant(&self.corpus, &self.query, scope);
        relevant.into_iter().map(|candidate| (candidate.file, candidate.relevance)).collect()
    }

    pub fn score(&self, title: &str, body: &str) -> DocumentScore {
        let [in_title, in_body] = [title, body].map(|text| occurrences(&self.query, text.as_bytes()));
        let dilution = self.corpus.dilution(body.len() as u64);
        let mut counts = vec![0.0; self.query.wordings.len()];
        in_title.iter().for_each(|found| counts[found.wording] += IN_TITLE);
        in_body.iter().for_each(|found| counts[found.wording] += 1.0 / dilution);
        let mut evidence = Evidence::default();
        self.query.wordings.iter().zip(counts).for_each(|(wording, count)| evidence.add(wording, saturated(count)));
        DocumentScore { score: evidence.score(&self.query), passage: self.best_passage(&in_body) }
    }

    fn best_passage(&self, found: &[Occurrence]) -> Option<usize> {
        let worth = |first: usize| {
            let near = found[first..].iter().take_while(|next| next.start < found[first].start + PASSAGE_BYTES);
            let mut evidence = Evidence::default();
            near.for_each(|next| evidence.add(&self.query.wordings[next.wording], 1.0));
            evidence.score(&self.query).to_bits()
        };
        (0..found.len()).rev().max_by_key(|&first| worth(first)).map(|first| found[first].start as usize)
    }
}
