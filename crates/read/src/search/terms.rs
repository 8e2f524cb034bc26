//! Splits text into the terms that search matches: the lower-cased parts of identifiers and words, and for scripts
//! written without spaces, each character and each pair of characters.
//!
//! Nothing is stemmed here. A query is widened to the forms of its words instead, which keeps the table cheap to build.

use graphflow_index::{TermCounter, TermTable};

pub(super) static TABLE: TermTable =
    TermTable { name: "search-index", version: 1, is_stored: |settings| settings.semantic_cache, tokenize: count };

/// The first 16 bytes of a term.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Term(u128);

impl Term {
    /// A term of every text that has an ideograph.
    pub(super) const ANY_IDEOGRAPH: Term = Term(1);

    pub(super) fn new(bytes: &[u8]) -> Term {
        let (mut padded, length) = ([0; 16], bytes.len().min(16));
        padded[..length].copy_from_slice(&bytes[..length]);
        Term(u128::from_le_bytes(padded))
    }

    /// Setting one bit lower-cases a letter, and leaves a digit as it is.
    #[inline]
    fn of_ascii(text: &[u8], start: usize, end: usize) -> Term {
        let bytes =
            text[start..].first_chunk().map_or_else(|| Term::new(&text[start..]).0, |all| u128::from_le_bytes(*all));
        Term((bytes | u128::from_le_bytes([0x20; 16])) & (u128::MAX >> (8 * 16usize.saturating_sub(end - start))))
    }

    pub(super) fn bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) term: Term,
    pub(super) start: usize,
    pub(super) end: usize,
    /// Counts words and ideographs. `utf8` shares it with `utf`, and a pair with its first character.
    pub(super) position: u32,
}

fn count(text: &[u8], counter: &mut TermCounter) {
    let mut has_ideograph = false;
    split(text, |token| {
        has_ideograph =
            has_ideograph || (text[token.start] >= 0xe3 && letter_at(text, token.start).is_some_and(is_ideograph));
        counter.add_padded(token.term.bytes());
    });
    if has_ideograph {
        counter.add(&Term::ANY_IDEOGRAPH.bytes());
    }
}

pub(super) fn is_ideograph(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
}

#[inline]
pub(super) fn split(text: &[u8], mut emit: impl FnMut(Token)) {
    let skip = |from: usize, test: fn(&u8) -> bool| from + text[from..].iter().take_while(|byte| test(byte)).count();
    let (mut start, mut position) = (0, 0);
    loop {
        start = skip(start, |&byte| !byte.is_ascii_alphanumeric() && byte < 0xc0);
        let Some(first) = text.get(start) else { return };
        let mut emit = |term, end| emit(Token { term, start, end, position });
        start = if first.is_ascii_digit() {
            skip(start, u8::is_ascii_alphanumeric)
        } else if first.is_ascii() {
            let capitals = skip(start, u8::is_ascii_uppercase);
            let letters = skip(capitals, u8::is_ascii_lowercase);
            // The last capital of `HTTPServer` starts the next word, but that of `URLs` does not.
            let end = if capitals > start + 1 && letters > capitals + 1 { capitals - 1 } else { letters };
            let digits = skip(end, u8::is_ascii_digit);
            if end > start + 1 {
                emit(Term::of_ascii(text, start, end), end);
            }
            if digits > end {
                emit(Term::of_ascii(text, start, digits), digits);
            }
            digits
        } else {
            split_beyond_ascii(text, start, emit)
        };
        position += 1;
    }
}

/// Emits the ideograph or the word at `start`, and returns its end.
fn split_beyond_ascii(text: &[u8], start: usize, mut emit: impl FnMut(Term, usize)) -> usize {
    let Some(first) = letter_at(text, start) else { return start + 1 };
    let mut end = start + first.len_utf8();
    if is_ideograph(first) {
        emit(Term::new(&text[start..end]), end);
        if let Some(second) = letter_at(text, end).filter(|&second| is_ideograph(second)) {
            emit(Term::new(&text[start..end + second.len_utf8()]), end + second.len_utf8());
        }
    } else if first.is_alphabetic() {
        // Letters of other scripts take two bytes or three; their punctuation is mostly ASCII or starts with E2 or E3.
        end +=
            text[end..].iter().take_while(|&&byte| (0x80..0xe2).contains(&byte) || byte.is_ascii_lowercase()).count();
        let lowered = first.to_lowercase().next().filter(|lower| lower.len_utf8() == first.len_utf8()).unwrap_or(first);
        let mut bytes = Term::new(&text[start..end]).bytes();
        lowered.encode_utf8(&mut bytes);
        emit(Term::new(&bytes), end);
    }
    end
}

fn letter_at(text: &[u8], start: usize) -> Option<char> {
    let length = text.get(start)?.leading_ones() as usize;
    str::from_utf8(text.get(start..start + length)?).ok()?.chars().next()
}

/// The terms that stand one after another wherever a word does, or a phrase whose words are joined by `-`.
pub(super) fn phrase(text: &str) -> Vec<Term> {
    let bounds: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    if text.starts_with(is_ideograph) && bounds.len() > 2 {
        return bounds.windows(3).map(|pair| Term::new(&text.as_bytes()[pair[0]..pair[2]])).collect();
    }
    text.split('-').map(|word| Term::new(word.as_bytes())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_identifiers_and_ideographs() {
        let cases = [
            ("parseHTTPServer_v2(URLs, 0x1f)", "parse http server v2 urls"),
            ("utf8Decode MAX_SIZE a", "utf utf8 decode max size"),
            ("# 结算服务。x", "结 结算 算 算服 服 服务 务"),
            ("Привет, мир", "привет мир"),
        ];
        for (text, expected) in cases {
            let mut found = Vec::new();
            split(text.as_bytes(), |token| found.push(String::from_utf8_lossy(&token.term.bytes()).replace('\0', "")));
            assert_eq!(found.join(" "), expected);
        }
    }
}
