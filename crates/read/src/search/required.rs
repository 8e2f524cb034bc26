//! The whole words that every match of a regular expression holds, by which the name index rules files out.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// Stands for text that may be anything. As a letter, it also spoils the word that it touches.
const UNKNOWN: char = 'ª';

/// None, for a pattern that does not parse or that ignores case.
pub(super) fn required_words(pattern: &str) -> Vec<String> {
    let Ok(parsed) = ParserBuilder::new().utf8(false).build().parse(pattern) else { return Vec::new() };
    let spelled = format!("{UNKNOWN}{}{UNKNOWN}", spelling(&parsed));
    let is_indexed = |word: &&str| word.starts_with(|first: char| !first.is_ascii_digit()) && !word.contains(UNKNOWN);
    spelled.split(' ').filter(is_indexed).map(str::to_owned).collect()
}

/// What a match is known to say, with a space for whatever parts two words.
fn spelling(part: &Hir) -> String {
    let letter = |&byte: &u8| if byte.is_ascii_alphanumeric() || byte == b'_' { char::from(byte) } else { ' ' };
    match part.kind() {
        HirKind::Literal(literal) => literal.0.iter().map(letter).collect(),
        HirKind::Concat(parts) => parts.iter().map(spelling).collect(),
        HirKind::Capture(group) => spelling(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 && spelling(&repeated.sub) == " " => " ".into(),
        HirKind::Look(Look::Start | Look::End | Look::WordUnicode | Look::WordAscii) => " ".into(),
        HirKind::Class(Class::Unicode(class))
            if class
                .iter()
                .all(|range| (range.start()..=range.end().min('z')).all(|it| letter(&(it as u8)) == ' ')) =>
        {
            " ".into()
        }
        _ => UNKNOWN.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_word_that_is_closed_at_both_ends_is_required() {
        let cases = [
            (r"\bpay\b", "pay"),
            (r"^def\s+(pay)\(", "def pay"),
            (r"could not open the file", "not open the"),
            (r"\.pay[(\[]", "pay"),
            (r"a 价pay价 b", "pay"),
            (r" \$pay 2x ", "pay"),
            (r"pay\(", ""),
            (r"\bpay\w*\(", ""),
            (r"\.pay\s*_", ""),
            (r"\.pays?\(", ""),
            (r"\.pay[(_]", ""),
            (r"\.(pay|charge)\(", ""),
            (r"( pay )?", ""),
            (r"\Bpay\b", ""),
            (r"(?i)\bpay\b", ""),
        ];
        for (pattern, expected) in cases {
            assert_eq!(required_words(pattern).join(" "), expected, "{pattern}");
        }
    }
}
