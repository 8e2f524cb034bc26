//! The name index: which files hold a word, found with no parsing.
//!
//! Its terms are the runs of ASCII letters, digits and `_` that do not start with a digit, and each character beyond
//! ASCII. Any other word (`$x`, `größe`, a name inside a Chinese sentence) is looked up by the terms that it is made of.

use std::ops::Range;

use crate::terms::{TermCounter, TermTable};

pub(crate) static TABLE: TermTable =
    TermTable { name: "name-index", version: 1, is_stored: |settings| settings.name_index, tokenize: count_terms };

const BLOCK: usize = u64::BITS as usize;

/// The offsets at which `word` stands as a whole word.
pub fn word_offsets<'a>(text: &'a [u8], word: &'a str) -> impl Iterator<Item = u32> {
    let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| is_word_byte(byte));
    memchr::memmem::find_iter(text, word)
        .filter(move |&at| !is_word(text[..at].last()) && !is_word(text.get(at + word.len())))
        .map(|at| at as u32)
}

/// The terms that every text with this word has.
pub(crate) fn terms_of(word: &str) -> Vec<&[u8]> {
    let mut terms = Vec::new();
    split(word.as_bytes(), |range| terms.push(&word.as_bytes()[range]));
    terms
}

pub(crate) fn count_terms(text: &[u8], counter: &mut TermCounter) {
    split(text, |range| counter.add_within(text, range.start, range.end));
}

fn is_word_byte(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// Finds the edges of words in a bit mask of each block, which costs a branch for each word instead of each byte.
#[inline]
fn split(text: &[u8], mut emit: impl FnMut(Range<usize>)) {
    let (blocks, rest) = text.as_chunks::<BLOCK>();
    let mut last_block = [0; BLOCK];
    last_block[..rest.len()].copy_from_slice(rest);
    let mut open_word: Option<usize> = None;
    for (number, block) in blocks.iter().chain([&last_block]).enumerate() {
        let offset = number * BLOCK;
        let take_first =
            |bits: &mut u64| offset + std::mem::replace(bits, *bits & (*bits - 1)).trailing_zeros() as usize;
        let in_word = mask(block, is_word_byte);
        let after_word = in_word << 1 | u64::from(open_word.is_some());
        let (mut starts, mut ends) = (in_word & !after_word, !in_word & after_word);
        while ends != 0 {
            let word = open_word.take().unwrap_or_else(|| take_first(&mut starts))..take_first(&mut ends);
            if !text[word.start].is_ascii_digit() {
                emit(word);
            }
        }
        if starts != 0 {
            open_word = Some(take_first(&mut starts));
        }
        let mut leads = if block.is_ascii() { 0 } else { mask(block, |byte| byte >= 0xc0) };
        while leads != 0 {
            let start = take_first(&mut leads);
            emit(start..text.len().min(start + text[start].leading_ones() as usize));
        }
    }
}

/// One bit for each byte that passes. The compiler vectorises the test; the multiplication gathers eight flags.
#[inline]
fn mask(block: &[u8; BLOCK], test: impl Fn(u8) -> bool) -> u64 {
    let flags: [u8; BLOCK] = std::array::from_fn(|index| u8::from(test(block[index])));
    let gather = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, flags| mask << 8 | gather(flags))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_like_a_plain_loop_wherever_blocks_end() {
        let mut random = fastrand::Rng::with_seed(1);
        let long = "x".repeat(70);
        let pieces = ["a", "Z", "_", "7", " ", "\n", "@", "[", "`", "{", "/", ":", "é", "价", "🙂", &long];
        for _ in 0..500 {
            let text: String = (0..random.usize(..90)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let runs = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            let words = runs.filter(|run| run.starts_with(|first: char| !first.is_ascii_digit()));
            let characters = text.matches(|letter: char| !letter.is_ascii());
            let mut expected: Vec<_> = words.chain(characters).map(str::as_bytes).collect();
            let mut found = terms_of(&text);
            expected.sort();
            found.sort();
            assert_eq!(found, expected, "{text}");
        }
    }
}
