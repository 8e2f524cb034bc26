//! What the form of a query says, before its words are looked at: a pattern, a name, or a piece of code.

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('「', '」')];
/// Words that are seldom English, and words that declare a name only if it does not look like English.
const KEYWORDS: [&str; 3] = ["def", "fn", "func"];
const NOUNS: [&str; 7] = ["class", "enum", "function", "interface", "struct", "trait", "type"];

/// The regular expression that `"text"`, `/pattern/` or `/pattern/i` stands for.
pub(super) fn pattern_of(query: &str) -> Option<String> {
    let written = || {
        let (pattern, flags) = query.strip_prefix('/')?.rsplit_once('/')?;
        let is_pattern = !pattern.is_empty() && ["", "g", "i", "gi", "ig"].contains(&flags);
        is_pattern.then(|| format!("{}{pattern}", if flags.contains('i') { "(?i)" } else { "" }))
    };
    QUOTES.iter().find_map(|&(open, close)| between(query, open, close)).map(regex::escape).or_else(written)
}

/// Whether it looks like what one gives to grep: `def .*_hash`, `\bpay\b`, `pay|charge`.
pub(super) fn is_bare_pattern(query: &str) -> bool {
    let has_mark = [".*", ".+", r"\b", r"\s", r"\w", r"\d", r"\(", r"\."].iter().any(|mark| query.contains(mark));
    let is_choice = |words: &str| !words.is_empty() && words.trim() == words;
    let is_pattern = if query.contains('|') { query.split('|').all(is_choice) } else { has_mark };
    is_pattern && query.is_ascii() && !query.contains('\n')
}

/// A query without what people write around a name, as in `` `pay` ``, `pay()` and `def pay`.
pub(super) fn bare_name(query: &str) -> &str {
    let query = between(query, '`', '`').unwrap_or(query);
    let declares = |&(word, name): &(&str, &str)| {
        KEYWORDS.contains(&word) || (NOUNS.contains(&word) && name.contains(|it: char| it.is_uppercase() || it == '_'))
    };
    let name = query.split_once(' ').filter(declares).map_or(query, |(_, name)| name);
    name.strip_suffix("()").unwrap_or(name)
}

/// Whether it is one word that only code would have: `max_age`, `maxAge`, `TODO`, `--force`, `os.environ`.
pub(super) fn is_code_word(word: &str) -> bool {
    let is_one_word = word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-$.:".contains(letter));
    let is_joined = word.trim_matches(['.', ':']).contains(['_', '.', ':']);
    is_one_word && (is_joined || word.starts_with("--") || word.chars().skip(1).any(char::is_uppercase))
}

/// Whether it is long enough that finding it word for word is no accident.
pub(super) fn is_phrase(query: &str) -> bool {
    query.split_whitespace().nth(2).is_some()
}

fn between(query: &str, open: char, close: char) -> Option<&str> {
    query.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_slashes_make_a_pattern() {
        let cases = [("\"a.b\"", r"a\.b"), ("'a b'", "a b"), ("“订单”", "订单"), ("/a/b/", "a/b"), ("/a/gi", "(?i)a")];
        for (query, pattern) in cases {
            assert_eq!(pattern_of(query).as_deref(), Some(pattern), "{query}");
        }
        for query in ["/api/users", "//", "\"", "it's"] {
            assert_eq!(pattern_of(query), None, "{query}");
        }
    }

    #[test]
    fn a_pattern_needs_no_slashes_but_pasted_text_is_none() {
        assert_eq!(["def .*_hash", r"\bpay\(", "pay|def charge"].map(is_bare_pattern), [true; 3]);
        assert_eq!(["a || b", "3 | let x = 1;", "启动|launch", "operator|", "a.b"].map(is_bare_pattern), [false; 5]);
    }

    #[test]
    fn a_name_is_found_in_its_dressing_but_english_is_left_alone() {
        let queries = ["`pay()`", "def pay", "class Cart", "class loader", "type checking"];
        assert_eq!(queries.map(bare_name), ["pay", "pay", "Cart", "class loader", "type checking"]);
    }
}
