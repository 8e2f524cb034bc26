//! From the words of a query to the concepts that they stand for, each with the ways that code may spell it.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::corpus::Corpus;
use super::terms::{Term, is_ideograph, phrase, split};
use super::{chinese, english, learned};

/// A query with more concepts than this is ranked by the first.
pub(super) const MAX_CONCEPTS: usize = 24;

/// How far each kind of wording counts, beside the query's own word.
const ABBREVIATED: f32 = 0.9;
/// The Chinese for an English word of the query.
const IN_CHINESE: f32 = 0.9;
const CORRECTED: f32 = 0.8;
const TRANSLATED: f32 = 0.7;
const SYNONYM: f32 = 0.6;
/// A word of questions, when the query has what code says for it.
const PLAINER: f32 = 0.45;
/// A dictionary's meaning of a word that the glossary has too.
const EVERYDAY: f32 = 0.4;
/// Each further translation of a word counts this much of the one before.
const NEXT_TRANSLATION: f32 = 0.9;

/// One way to say a concept: a word in all its forms, or a phrase.
pub(super) struct Wording {
    pub(super) concept: usize,
    pub(super) text: String,
    /// How likely it is to mean the concept, times how rare it is.
    pub(super) worth: f32,
    pub(super) spellings: Vec<Vec<Term>>,
    /// The files that have it, each with how often.
    pub(super) files: Vec<(graphflow_index::FileId, u8)>,
}

#[derive(Default)]
pub(super) struct Query {
    pub(super) wordings: Vec<Wording>,
    /// For each concept, the worth of its best wording.
    pub(super) worths: Vec<f32>,
    /// The wordings by the first term of each spelling, with the rest of that spelling.
    pub(super) by_first_term: FxHashMap<Term, Vec<(usize, Vec<Term>)>>,
}

/// The wordings of one concept with their likelihoods, before the workspace is asked about them.
#[derive(Default)]
struct Concept(Vec<(String, f32)>);

impl Concept {
    fn add(&mut self, text: &str, likelihood: f32) {
        match self.0.iter_mut().find(|(known, _)| known == text) {
            Some((_, known)) => *known = known.max(likelihood),
            None => self.0.push((text.to_owned(), likelihood)),
        }
    }

    fn add_english(&mut self, word: &str, likelihood: f32) {
        self.add(word, likelihood);
        english::abbreviations(word).into_iter().for_each(|short| self.add(short, likelihood * ABBREVIATED));
    }

    fn add_synonyms(&mut self, word: &str, likelihood: f32) {
        english::synonyms(word).into_iter().for_each(|synonym| self.add_english(synonym, likelihood * SYNONYM));
    }

    fn add_related(&mut self, phrase: &str, likelihood: f32) {
        self.add_choices(&english::related(phrase), likelihood * TRANSLATED);
    }

    /// The likeliest first.
    fn add_choices(&mut self, words: &[&str], first: f32) {
        let likelihoods = std::iter::successors(Some(first), |last| Some(last * NEXT_TRANSLATION));
        words.iter().zip(likelihoods).for_each(|(word, likelihood)| self.add_english(word, likelihood));
    }

    fn add_chinese(&mut self, word: &str, likelihood: f32) {
        self.add(word, likelihood);
        if let Some(syllables) = chinese::pinyin(word).filter(|syllables| syllables.contains('-')) {
            self.add(syllables, likelihood * TRANSLATED);
        }
    }

    fn add_translations(&mut self, word: &str, likelihood: f32) {
        let terms = chinese::as_programming_term(word);
        let general = if terms.is_empty() { CORRECTED } else { EVERYDAY };
        for (meanings, first) in [(terms, likelihood), (chinese::meanings(word), likelihood * general)] {
            self.add_choices(&meanings, first);
            if let Some(meaning) = meanings.first() {
                self.add_synonyms(meaning, first);
                self.add_related(meaning, first);
            }
        }
    }

    /// Those that the workspace has. The query numbers their concept.
    fn wordings_in(self, corpus: &Corpus) -> Vec<Wording> {
        let mut found: Vec<(Wording, f32)> = Vec::new();
        for (index, (text, likelihood)) in self.0.into_iter().enumerate() {
            let mut spellings = spellings_of(corpus, &text);
            spellings.retain(|spelling| found.iter().all(|(known, _)| !known.spellings.contains(spelling)));
            let files = corpus.files_with_any(&spellings);
            let mut count = files.len();
            // The query's own word may stand in a path and in no text.
            if count == 0 && index == 0 {
                spellings = vec![phrase(&text)];
                count = corpus.count_in_paths(&spellings[0]);
            }
            if count > 0 {
                found.push((Wording { concept: 0, text, worth: corpus.rarity(count), spellings, files }, likelihood));
            }
        }
        // A rare synonym of a common word says no more than that word does.
        let likeliest = found.iter().min_by(|(_, one), (_, other)| other.total_cmp(one));
        let ceiling = likeliest.map_or(0.0, |(wording, _)| wording.worth);
        let weigh = |(wording, likelihood): (Wording, f32)| Wording {
            worth: wording.worth.min(ceiling) * likelihood,
            ..wording
        };
        found.into_iter().map(weigh).collect()
    }
}

impl Query {
    pub(super) fn new(corpus: &Corpus, text: &str) -> Query {
        let all_words = words_of(text);
        let words = meaningful(&all_words);
        let mut concepts: Vec<Concept> = words.iter().map(|word| concept_of(corpus, word)).collect();
        for phrase in all_words.windows(2).chain(all_words.windows(3)) {
            let parts = words.iter().zip(&mut concepts).filter(|(word, _)| phrase.contains(word));
            parts.for_each(|(_, concept)| concept.add_related(&phrase.join("-"), 1.0));
        }
        // Code may write as one word what the query has as two.
        for second in 1..concepts.len() {
            let heads = |concept: &Concept| {
                let english =
                    concept.0.iter().filter(|(text, likelihood)| text.is_ascii() && *likelihood >= ABBREVIATED);
                english.map(|(text, _)| text.clone()).take(2).collect::<Vec<_>>()
            };
            let (lefts, rights) = (heads(&concepts[second - 1]), heads(&concepts[second]));
            for joined in lefts.iter().flat_map(|left| rights.iter().map(move |right| format!("{left}{right}"))) {
                concepts[second - 1..=second].iter_mut().for_each(|concept| concept.add(&joined, 1.0));
            }
        }
        let found: Vec<_> = concepts.into_par_iter().map(|concept| concept.wordings_in(corpus)).collect();
        let mut query = Query::default();
        found.into_iter().filter(|wordings| !wordings.is_empty()).for_each(|wordings| query.add(wordings));
        query
    }

    fn add(&mut self, wordings: Vec<Wording>) {
        let concept = self.worths.len();
        self.worths.push(wordings.iter().map(|wording| wording.worth).fold(0.0, f32::max));
        for wording in wordings {
            for spelling in &wording.spellings {
                self.by_first_term.entry(spelling[0]).or_default().push((self.wordings.len(), spelling[1..].to_vec()));
            }
            self.wordings.push(Wording { concept, ..wording });
        }
    }
}

fn spellings_of(corpus: &Corpus, text: &str) -> Vec<Vec<Term>> {
    match text.contains('-') {
        true => vec![phrase(text), phrase(&text.replace('-', ""))],
        false if text.is_ascii() => {
            english::forms(text, |form| corpus.has(form)).iter().map(|form| phrase(form)).collect()
        }
        false => vec![phrase(text)],
    }
}

fn words_of(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let letters: Vec<char> = text.chars().collect();
    for run in letters.chunk_by(|left, right| is_ideograph(*left) == is_ideograph(*right)) {
        let run: String = run.iter().collect();
        if run.starts_with(is_ideograph) {
            words.extend(chinese::words(&run).into_iter().map(str::to_owned));
            continue;
        }
        let mut last_position = None;
        split(run.as_bytes(), |token| {
            if last_position.replace(token.position) == Some(token.position) {
                words.pop();
            }
            words.push(String::from_utf8_lossy(&run.as_bytes()[token.start..token.end]).to_lowercase());
        });
    }
    words
}

/// The words that carry a query's meaning, each once.
fn meaningful(words: &[String]) -> Vec<String> {
    let mut words = words.to_vec();
    if !words.iter().all(|word| english::is_filler(word)) {
        words.retain(|word| !english::is_filler(word));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    words.retain(|word| seen.insert(english::stem(word)));
    words.truncate(MAX_CONCEPTS);
    words
}

fn concept_of(corpus: &Corpus, word: &str) -> Concept {
    let mut concept = Concept::default();
    if word.starts_with(is_ideograph) {
        concept.add_chinese(word, 1.0);
        concept.add_translations(word, 1.0);
    } else if word.is_ascii() {
        describe_english(corpus, word, &mut concept);
    } else {
        concept.add(word, 1.0);
    }
    learned::partners(corpus, word).iter().for_each(|partner| concept.add(partner, TRANSLATED));
    concept
}

fn describe_english(corpus: &Corpus, word: &str, concept: &mut Concept) {
    concept.add_english(word, 1.0);
    concept.add_synonyms(word, 1.0);
    concept.add_related(word, 1.0);
    english::related_to(word).into_iter().for_each(|plainer| concept.add(plainer, PLAINER));
    let mut translations = english::base_forms(word).into_iter().map(|base| chinese::from_english(&base));
    for chinese in translations.find(|found| !found.is_empty()).unwrap_or_default() {
        concept.add_chinese(chinese, IN_CHINESE);
    }
    for chinese in chinese::from_pinyin(word) {
        concept.add_chinese(chinese, ABBREVIATED);
        concept.add_translations(chinese, TRANSLATED);
    }
    let halves = (3..word.len().saturating_sub(2)).map(|at| word.split_at(at));
    for (left, right) in halves.filter(|(left, _)| corpus.has(left)) {
        if corpus.has(right) {
            concept.add(&format!("{left}-{right}"), 1.0);
        }
    }
    let is_known = || corpus.has(word) || !english::forms(word, |form| corpus.has(form)).is_empty();
    let is_unheard_of = chinese::from_english(word).is_empty() && chinese::from_pinyin(word).is_empty() && !is_known();
    if is_unheard_of && (4..=16).contains(&word.len()) {
        let commonest = english::near_spellings(word).into_iter().map(|near| (corpus.count(&near), near)).max();
        commonest.into_iter().for_each(|(_, corrected)| concept.add_english(&corrected, CORRECTED));
    }
}
