//! Phrases that the tools' replies share.

/// `1 file`, `2 files`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `7`, `7-9`.
pub(crate) fn line_range(first: u32, last: u32) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

/// The first few of some names, and how many more there are: `a b +3`.
pub(crate) fn first_few(names: &[impl AsRef<str>], limit: usize) -> String {
    let shown = names.iter().take(limit).map(AsRef::as_ref).collect::<Vec<_>>().join(" ");
    if names.len() > limit { format!("{shown} +{}", names.len() - limit) } else { shown }
}

/// The lines that follow line `first`, each after a line break and its number.
pub(crate) fn further_lines(margin: &str, first: u32, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let numbered = lines.into_iter().zip(first + 1..);
    numbered.map(|(line, number)| format!("\n{margin}{number}: {}", line.as_ref()).trim_end().to_owned()).collect()
}

/// `40s ago`, `3h ago`.
pub(crate) fn ago(age: std::time::Duration) -> String {
    let units = [(86_400, 'd'), (3_600, 'h'), (60, 'm')];
    let (size, unit) = units.into_iter().find(|(size, _)| age.as_secs() >= *size).unwrap_or((1, 's'));
    format!("{}{unit} ago", age.as_secs() / size)
}

/// Text with its control characters spelled out, so that it stays on its line and cannot hide part of itself.
pub(crate) fn visible(text: &str) -> String {
    let is_hidden =
        |letter: char| letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|letter| if is_hidden(letter) { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}
