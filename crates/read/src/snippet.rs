//! Pieces of source as one line of text.

use std::borrow::Cow;

use graphflow_syntax::Span;

/// Stands wherever a reply leaves source out.
pub const ELLIPSIS: char = '…';

/// A line without its line end or a byte order mark.
pub fn line_text(line: &[u8]) -> Cow<'_, str> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(line))
}

/// The start of `text`, marked if there was more than `limit` bytes.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("{}{ELLIPSIS}", text[..text.floor_char_boundary(limit)].trim_end()))
}

/// A line without its indentation; of a long one, the part around `token`.
pub fn around(text: &[u8], line: Span, token: Span, limit: usize) -> String {
    let is_long = line.range().len() > limit && text[line.range()].trim_ascii().len() > limit;
    let from = if is_long { token.start.saturating_sub(limit as u32 / 2).max(line.start) } else { line.start };
    let from = (from..token.start).find(|&at| !is_continuation(text[at as usize])).unwrap_or(token.start);
    let is_cut = !text[Span::new(line.start, from).range()].trim_ascii().is_empty();
    let rest = text[Span::new(from, line.end).range()].trim_ascii();
    let shown = line_text(&rest[..rest.len().min(2 * limit)]);
    format!("{}{}", if is_cut { ELLIPSIS.to_string() } else { String::new() }, clip(shown.trim_start(), limit))
}

/// A declaration on one line, without the comment lines inside it.
pub(crate) fn joined(source: &[u8], limit: usize) -> String {
    let mut joined = String::new();
    let lines = source.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !is_comment(line));
    for line in lines {
        let line = line_text(&line[..line.len().min(2 * limit)]);
        if line.starts_with([')', ']', '>']) {
            joined.truncate(joined.trim_end_matches(',').len());
        } else if !joined.is_empty() && !joined.ends_with(['(', '[', '<']) && !line.is_empty() {
            joined.push(' ');
        }
        joined += &line.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        if joined.len() > limit {
            break;
        }
    }
    clip(&joined, limit).into_owned()
}

fn is_comment(line: &[u8]) -> bool {
    ["//", "/*", "* ", "*/", "# ", "#:", "##"].iter().any(|mark| line.starts_with(mark.as_bytes()))
        || matches!(line, b"*" | b"#")
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters() {
        assert_eq!(clip("价格🙂", 7), "价格…");
        let line = format!("{}pay(){}", "价".repeat(40), "格".repeat(40));
        let shown = around(line.as_bytes(), Span::new(0, line.len() as u32), Span::new(120, 123), 20);
        assert_eq!(shown, "…价价价pay()格格…");
    }

    #[test]
    fn a_wrapped_signature_reads_as_one_line() {
        let source =
            "def pay(\r\n    self,\r\n    # In cents.\r\n    #\r\n    #: Net.\r\n    amount:   int,\r\n) -> None:";
        assert_eq!(joined(source.as_bytes(), 80), "def pay(self, amount: int) -> None:");
    }
}
