//! Looks words up in the lexicon's files, where they lie in the binary.

/// A binary search among the lines of a table that is sorted by its first column.
pub(super) fn entry(table: &'static str, key: &str) -> Option<impl Iterator<Item = &'static str> + use<>> {
    let (mut low, mut high) = (0, table.len());
    while low < high {
        let (start, line) = line_around(table, low.midpoint(high));
        let (found, values) = line.split_once('\t')?;
        match found.cmp(key) {
            std::cmp::Ordering::Less => low = start + line.len() + 1,
            std::cmp::Ordering::Greater => high = start,
            std::cmp::Ordering::Equal => return Some(values.split(' ')),
        }
    }
    None
}

/// The lines in which a word stands between spaces.
pub(super) fn lines_with(table: &'static str, word: &str) -> impl Iterator<Item = &'static str> {
    let is_gap = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
    let text = table.as_bytes();
    let places = memchr::memmem::find_iter(text, word);
    let whole = places.filter(move |&at| is_gap(text[..at].last()) && is_gap(text.get(at + word.len())));
    whole.map(move |at| line_around(table, at).1)
}

/// The line that holds an offset, and where it starts.
pub(super) fn line_around(table: &'static str, at: usize) -> (usize, &'static str) {
    let start = memchr::memrchr(b'\n', &table.as_bytes()[..at]).map_or(0, |end| end + 1);
    (start, table[start..].lines().next().unwrap_or_default())
}
