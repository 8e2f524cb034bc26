//! The forms that an English word takes in code: inflected, shortened, said another way, or mistyped.

use rust_stemmers::{Algorithm, Stemmer};

use super::tables::{entry, line_around, lines_with};

const RELATED: &str = include_str!("../../lexicon/related.tsv");
const SYNONYMS: &str = include_str!("../../lexicon/synonyms.txt");
const ABBREVIATIONS: &str = include_str!("../../lexicon/abbreviations.txt");

const ENDINGS: [&str; 24] = [
    "", "e", "s", "es", "ed", "d", "ing", "ings", "er", "ers", "or", "ors", "ion", "ions", "ation", "ator", "ate",
    "ated", "ize", "ized", "izer", "ization", "ment", "ly",
];
const ENDINGS_AFTER_Y: [&str; 4] = ["y", "ying", "ies", "ied"];

/// Words of a question that say nothing of its subject.
const FILLERS: &str = "a about after an and another any are as at be been before being between but by can code could did \
    do does done each for from has have how i if in into is it its itself me my of on one onto or our over should so some \
    than that the their them then there these they this those through to too up upon us used uses using via was we were \
    what when where whether which while who why will with within without would you your";

pub(super) fn is_filler(word: &str) -> bool {
    FILLERS.split_ascii_whitespace().any(|filler| filler == word)
}

/// The stem, also without the ending of a doer: `parser` and `parsing` are about one thing.
pub(super) fn stem(word: &str) -> String {
    let stemmer = Stemmer::create(Algorithm::English);
    let stem = stemmer.stem(word);
    let doing = stem.strip_suffix("er").or_else(|| stem.strip_suffix("or")).filter(|root| root.len() > 3);
    doing.map_or_else(|| stem.to_string(), |root| stemmer.stem(&format!("{root}ing")).into_owned())
}

/// The spellings with the same stem that the workspace has, the word itself first.
pub(super) fn forms(word: &str, occurs: impl Fn(&str) -> bool) -> Vec<String> {
    let root = stem(word);
    let last = root.chars().last().unwrap_or_default();
    let mut spellings = vec![word.to_owned(), format!("{word}s"), word.trim_end_matches('s').to_owned()];
    spellings.extend(ENDINGS.iter().map(|ending| format!("{root}{ending}")));
    spellings.extend(["ed", "ing", "er"].iter().map(|ending| format!("{root}{last}{ending}")));
    if let Some(before) = root.strip_suffix(['i', 'y']) {
        spellings.extend(ENDINGS_AFTER_Y.iter().map(|ending| format!("{before}{ending}")));
    }
    let mut forms: Vec<String> = Vec::new();
    for spelling in spellings {
        let is_plural = spelling.strip_suffix('s') == Some(word) || word.strip_suffix('s') == Some(&spelling);
        let is_form = || spelling == word || (is_plural && spelling.len() > 2) || stem(&spelling) == root;
        if !forms.contains(&spelling) && occurs(&spelling) && is_form() {
            forms.push(spelling);
        }
    }
    forms
}

/// The short forms of a word, or the word that it is short for.
pub(super) fn abbreviations(word: &str) -> Vec<&'static str> {
    companions(ABBREVIATIONS, word)
}

pub(super) fn synonyms(word: &str) -> Vec<&'static str> {
    companions(SYNONYMS, word)
}

/// What code is likely to say for a word of a question, or for a phrase joined by `-`; the likeliest first.
pub(super) fn related(phrase: &str) -> Vec<&'static str> {
    let (first, rest) = phrase.split_at(phrase.find('-').unwrap_or(phrase.len()));
    let heads = base_forms(first).into_iter().map(|base| base + rest);
    let heads = heads.chain(phrase.strip_suffix('s').map(str::to_owned));
    heads.filter_map(|head| entry(RELATED, &head)).next().into_iter().flatten().collect()
}

/// The other way round: the words of questions for which code is likely to say this one.
pub(super) fn related_to(word: &str) -> Vec<&'static str> {
    let heads = |base: &str| -> Vec<_> {
        let entries = lines_with(RELATED, base).filter_map(|line| line.split_once('\t'));
        entries.map(|(head, _)| head).filter(|head| *head != base && !head.contains('-')).collect()
    };
    base_forms(word).iter().flat_map(|base| heads(base)).collect()
}

/// The spellings under which a dictionary may list a word.
pub(super) fn base_forms(word: &str) -> Vec<String> {
    let root = stem(word);
    let (singular, with_y) = (word.trim_end_matches('s').to_owned(), format!("{}y", root.trim_end_matches('i')));
    let mut bases = Vec::new();
    for base in [word.to_owned(), singular, format!("{root}e"), with_y, root] {
        if !base.is_empty() && !bases.contains(&base) {
            bases.push(base);
        }
    }
    bases
}

/// The other words of each line that has this one, in any form.
fn companions(table: &'static str, word: &str) -> Vec<&'static str> {
    let root = stem(word);
    let start = &root.as_bytes()[..root.len().min(3)];
    let is_it = |other: &str| other == word || (other.as_bytes().starts_with(start) && stem(other) == root);
    let mut found = Vec::new();
    for at in
        memchr::memmem::find_iter(table.as_bytes(), start).filter(|&at| !table[..at].ends_with(char::is_alphabetic))
    {
        if table[at..].split_ascii_whitespace().next().is_some_and(is_it) {
            let (_, line) = line_around(table, at);
            found.extend(line.split(' ').filter(|other| !is_it(other)));
        }
    }
    found
}

/// Every spelling that is one slip away: a letter dropped, added, changed, or swapped with the next.
pub(super) fn near_spellings(word: &str) -> Vec<String> {
    let mut spellings = Vec::new();
    for (before, rest) in (0..=word.len()).filter_map(|at| word.split_at_checked(at)) {
        let after = rest.get(1..).unwrap_or_default();
        spellings.push(format!("{before}{after}"));
        if let (Some(first), Some(second), Some(tail)) = (rest.get(..1), rest.get(1..2), rest.get(2..)) {
            spellings.push(format!("{before}{second}{first}{tail}"));
        }
        for letter in 'a'..='z' {
            spellings.extend([format!("{before}{letter}{rest}"), format!("{before}{letter}{after}")]);
        }
    }
    spellings
}
