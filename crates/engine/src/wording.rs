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
