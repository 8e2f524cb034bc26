//! Finds the comments and string literals of a piece of code, which need not be a whole file or even parse.

use std::ops::Range;

use graphflow_syntax::{Family, is_word_byte};
use memchr::memmem;

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    LineComment,
    BlockComment,
    /// Also a character literal, a regular expression, or a template with all that it interpolates.
    Literal,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) kind: Kind,
    pub(crate) range: Range<usize>,
    pub(crate) is_closed: bool,
}

impl Piece {
    pub(crate) fn is_comment(&self) -> bool {
        self.kind != Kind::Literal
    }
}

/// Templates nested deeper than this are read as text, to bound the recursion.
const MAX_TEMPLATE_DEPTH: u32 = 32;

/// Every comment and literal, in order.
pub(crate) fn pieces(code: &[u8], family: Family) -> Vec<Piece> {
    let scanner = Scanner { code, family };
    let (mut pieces, mut at) = (Vec::new(), 0);
    while at < code.len() {
        let piece = scanner.piece_at(at, 0);
        at = piece.as_ref().map_or(at + 1, |piece| piece.range.end);
        pieces.extend(piece);
    }
    pieces
}

/// The code with each comment blanked and each literal filled with `"`. Offsets and line feeds stay.
pub(crate) fn masked(code: &[u8], family: Family) -> Vec<u8> {
    masked_by(code, &pieces(code, family))
}

pub(crate) fn masked_by(code: &[u8], pieces: &[Piece]) -> Vec<u8> {
    let mut masked = code.to_vec();
    for piece in pieces {
        let filler = if piece.is_comment() { b' ' } else { b'"' };
        masked[piece.range.clone()].iter_mut().filter(|byte| !b"\r\n".contains(byte)).for_each(|byte| *byte = filler);
    }
    masked
}

#[derive(Clone, Copy)]
struct Scanner<'c> {
    code: &'c [u8],
    family: Family,
}

/// The end of a piece: `Err` if it is not closed.
type End = Result<usize, usize>;

#[derive(Clone, Copy)]
struct Quoting {
    escapes: bool,
    spans_lines: bool,
    /// What opens an interpolation, which a `}` closes.
    hole: Option<&'static [u8]>,
}

const ORDINARY: Quoting = Quoting { escapes: true, spans_lines: false, hole: None };
const LONG: Quoting = Quoting { spans_lines: true, ..ORDINARY };

impl Scanner<'_> {
    fn piece_at(self, at: usize, depth: u32) -> Option<Piece> {
        let (kind, end) = match (self.code[at], self.code.get(at + 1), self.family) {
            (b'#', _, Family::Python) => (Kind::LineComment, Ok(text::line_end(self.code, at))),
            (b'"' | b'\'' | b'`', ..) => (Kind::Literal, self.literal(at, depth)?),
            (_, _, Family::Python) => return None,
            (b'/', Some(b'/'), _) => (Kind::LineComment, Ok(self.line_comment(at))),
            (b'/', Some(b'*'), _) => (Kind::BlockComment, self.block_comment(at)),
            (b'/', _, Family::EcmaScript) => (Kind::Literal, Ok(self.regular_expression(at)?)),
            _ => return None,
        };
        Some(Piece { kind, range: at..end.unwrap_or_else(|end| end), is_closed: end.is_ok() })
    }

    fn line_comment(self, at: usize) -> usize {
        let mut end = text::line_end(self.code, at);
        while self.family == Family::C && self.code[end - 1] == b'\\' && end < self.code.len() {
            end = text::line_end(self.code, text::next_line(self.code, end));
        }
        end
    }

    fn block_comment(self, start: usize) -> End {
        let (mut at, mut open) = (start + 2, 1);
        while at < self.code.len() {
            match &self.code[at..] {
                [b'*', b'/', ..] if open == 1 => return Ok(at + 2),
                [b'*', b'/', ..] => (at, open) = (at + 2, open - 1),
                [b'/', b'*', ..] if self.family == Family::Rust => (at, open) = (at + 2, open + 1),
                _ => at += 1,
            }
        }
        Err(self.code.len())
    }

    fn literal(self, at: usize, depth: u32) -> Option<End> {
        let quotes = self.code[at..].iter().take_while(|&&byte| byte == self.code[at]).count();
        let quoted = |length: usize, quoting| self.quoted(at + length, &self.code[at..at + length], quoting, depth);
        Some(match (self.family, self.code[at]) {
            (Family::EcmaScript, b'`') => quoted(1, Quoting { hole: Some(b"${"), ..LONG }),
            (Family::Go, b'`') => self.until(at + 1, b"`"),
            (_, b'`') => return None,
            (Family::Python, _) if quotes >= 3 => quoted(3, LONG),
            (Family::Rust, b'\'') if !self.is_rust_character(at) => return None,
            (Family::Rust, b'"') => self.rust_raw_string(at).unwrap_or_else(|| quoted(1, LONG)),
            (Family::C, b'\'') if self.word_before(at).first().is_some_and(u8::is_ascii_digit) => return None,
            (Family::C, b'"') => self.cpp_raw_string(at).unwrap_or_else(|| quoted(1, ORDINARY)),
            (Family::CSharp, b'"') => {
                let marks = || self.code[..at].iter().rev().take_while(|byte| b"@$".contains(byte));
                let hole = marks().any(|&mark| mark == b'$').then_some(&b"{"[..]);
                match (marks().any(|&mark| mark == b'@'), quotes) {
                    (true, _) => quoted(1, Quoting { escapes: false, spans_lines: true, hole }),
                    (false, 3..) => self.until(at + quotes, &self.code[at..at + quotes]),
                    (false, _) => quoted(1, Quoting { hole, ..ORDINARY }),
                }
            }
            _ => quoted(1, ORDINARY),
        })
    }

    fn quoted(self, mut at: usize, close: &[u8], quoting: Quoting, depth: u32) -> End {
        while at < self.code.len() {
            let rest = &self.code[at..];
            let hole = quoting.hole.filter(|hole| rest.starts_with(hole) && depth < MAX_TEMPLATE_DEPTH);
            at = match rest {
                [b'\\', b'\r', b'\n', ..] if quoting.escapes => at + 3,
                [b'\\', ..] if quoting.escapes => at + 2,
                [b'"', b'"', ..] if !quoting.escapes => at + 2,
                [b'{', b'{', ..] if hole.is_some() => at + 2,
                [b'\n', ..] if !quoting.spans_lines => return Err(at),
                _ if rest.starts_with(close) => return Ok(at + close.len()),
                _ => hole.map_or(at + 1, |hole| self.hole(at + hole.len(), depth + 1)),
            };
        }
        Err(self.code.len())
    }

    fn hole(self, mut at: usize, depth: u32) -> usize {
        let mut open = 1;
        while at < self.code.len() && open > 0 {
            open += i32::from(self.code[at] == b'{') - i32::from(self.code[at] == b'}');
            at = self.piece_at(at, depth).filter(|piece| piece.is_closed).map_or(at + 1, |piece| piece.range.end);
        }
        at
    }

    fn until(self, from: usize, close: &[u8]) -> End {
        memmem::find(&self.code[from..], close).map(|at| from + at + close.len()).ok_or(self.code.len())
    }

    /// As opposed to a lifetime or a label.
    fn is_rust_character(self, at: usize) -> bool {
        let width = self.code.get(at + 1).map_or(1, |first| (first.leading_ones() as usize).max(1));
        self.code.get(at + 1) == Some(&b'\\') || self.code.get(at + 1 + width) == Some(&b'\'')
    }

    fn rust_raw_string(self, at: usize) -> Option<End> {
        let hashes = self.code[..at].iter().rev().take_while(|&&byte| byte == b'#').count();
        let close = [b"\"", &self.code[at - hashes..at]].concat();
        matches!(self.word_before(at - hashes), b"r" | b"br" | b"cr").then(|| self.until(at + 1, &close))
    }

    fn cpp_raw_string(self, at: usize) -> Option<End> {
        matches!(self.word_before(at), b"R" | b"LR" | b"uR" | b"UR" | b"u8R").then_some(())?;
        let open = at + self.code[at..].iter().take(18).position(|&byte| byte == b'(')?;
        Some(self.until(open, &[b")", &self.code[at + 1..open], b"\""].concat()))
    }

    /// A `/` starts one where no operand comes before it, if it ends on the same line.
    fn regular_expression(self, start: usize) -> Option<usize> {
        let before = self.code[..start].trim_ascii_end();
        let follows_operator =
            before.last().is_none_or(|last| b"(,=:[!&|?{;".contains(last)) || before.ends_with(b"=>");
        (follows_operator || matches!(self.word_before(before.len()), b"return" | b"case")).then_some(())?;
        let (mut at, mut in_class) = (start + 1, false);
        loop {
            match self.code.get(at)? {
                b'\n' => return None,
                b'\\' => at += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => return Some(at + 1),
                _ => {}
            }
            at += 1;
        }
    }

    fn word_before(&self, at: usize) -> &[u8] {
        &self.code[at - self.code[..at].iter().rev().take_while(|&&byte| is_word_byte(byte)).count()..at]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(family: Family, code: &str, expected: &[&str]) {
        let found: Vec<_> = pieces(code.as_bytes(), family).into_iter().map(|piece| &code[piece.range]).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn finds_each_languages_literals_and_comments() {
        check(Family::Python, "a // 2 # it's\nb = '''x\n'y'''", &["# it's", "'''x\n'y'''"]);
        check(Family::EcmaScript, "f(/[/`]/, `a${`}`}\nb`, n / 2 / 3)", &["/[/`]/", "`a${`}`}\nb`"]);
        check(Family::Go, "s := `a\\` // b", &["`a\\`", "// b"]);
        check(Family::Rust, "fn f<'a>() { 'é'; r#\"\"\n\"#; /* /* */ */ }", &["'é'", "\"\"\n\"#", "/* /* */ */"]);
        check(Family::C, "1'000 + R\"x(\")\n)x\" // a \\\nb\nc", &["\"x(\")\n)x\"", "// a \\\nb"]);
        check(Family::CSharp, "@\"a\"\"\\\" + $\"{{{f(\"}\")}\"", &["\"a\"\"\\\"", "\"{{{f(\"}\")}\""]);
    }
}
