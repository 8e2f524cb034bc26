//! Puts text into a command so that it stays text.

use std::borrow::Cow;

/// The words as one command line for the platform's shell.
pub fn join<W: AsRef<str>>(words: impl IntoIterator<Item = W>) -> String {
    words.into_iter().map(|word| quote(word.as_ref()).into_owned()).collect::<Vec<_>>().join(" ")
}

pub(crate) fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./:=,+@".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) && !word.starts_with('=') {
        Cow::Borrowed(word)
    } else if cfg!(windows) {
        // cmd expands `%` even inside quotes.
        Cow::Owned(format!("\"{}\"", word.replace('"', "\"\"").replace('%', "\"^%\"")))
    } else {
        Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
    }
}

/// A regular expression for any of the texts, in the syntax that every runner shares.
pub(crate) fn any_of<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let escape = |letter| if r"\^$.|?*+()[]{}".contains(letter) { format!("\\{letter}") } else { String::from(letter) };
    let mut alternatives: Vec<String> = texts.map(|text| text.chars().map(escape).collect()).collect();
    alternatives.dedup();
    alternatives.join("|")
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn words_survive_the_shell() {
        let words = ["plain/茶.py::test", "a b", "it's", "$(rm x); `y` *", "", "=z", "^(a|b)$"];
        assert_eq!(shlex::split(&super::join(words)).unwrap(), words);
    }
}
