//! Takes a list apart at its commas, and puts another together in the same layout.

use std::ops::Range;

use graphflow_syntax::{Family, is_word_byte};

use super::closing;
use crate::{lexical, text};

pub(crate) struct List {
    /// With its parentheses.
    pub(crate) range: Range<usize>,
    pub(crate) items: Vec<Item>,
    has_trailing_comma: bool,
    /// What follows the last item and its remark.
    tail: Range<usize>,
}

pub(crate) struct Item {
    /// The white space before it, which belongs to its position.
    space: Range<usize>,
    pub(crate) code: Range<usize>,
    /// The end of the comments between it and its comma.
    end: usize,
    /// The comment that ends its line.
    remark: Range<usize>,
}

/// A piece of new text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Old(Range<usize>),
    New(String),
}

/// An item of a new list.
pub(crate) struct Entry {
    /// The old item whose comments it takes along.
    pub(crate) from: Option<usize>,
    pub(crate) code: Vec<Piece>,
}

impl Entry {
    pub(crate) fn new(code: String) -> Entry {
        Entry { from: None, code: vec![Piece::New(code)] }
    }
}

impl List {
    /// The ways to read a list, of which only a parser knows the right one. In the first, every comma outside brackets
    /// parts two items. In the second, those of `Map<K, V>`, `|a, b|` and `lambda a, b:` do not.
    pub(crate) fn readings(text: &[u8], family: Family, range: Range<usize>) -> Vec<List> {
        let source = &text[range.clone()];
        let pieces = lexical::pieces(source, family);
        let mut code = lexical::masked_by(source, &pieces);
        code.iter_mut().filter(|byte| **byte == b'\\').for_each(|byte| *byte = b' ');
        let has_directive = matches!(family, Family::C | Family::CSharp)
            && text::lines(&code).iter().any(|line| matches!(line.trim_ascii_start(), [b'#', b'a'..=b'z' | b' ', ..]));
        if has_directive || pieces.iter().any(|piece| !piece.is_closed) {
            return Vec::new();
        }
        let read = |family| List::parted(source, &code, range.start, &commas(&code, family)?);
        [None, Some(family)].into_iter().filter_map(read).collect()
    }

    /// `source` and its masked `code` stand at `offset`.
    fn parted(source: &[u8], code: &[u8], offset: usize, commas: &[usize]) -> Option<List> {
        let (close, mut next) = (code.len() - 1, 1);
        let trimmed_end = |range: Range<usize>| range.start + source[range].trim_ascii_end().len();
        let placed = |range: Range<usize>| offset + range.start..offset + range.end;
        let mut items = Vec::new();
        for limit in commas.iter().copied().chain([close]) {
            if text::is_blank(&code[next..limit]) {
                (limit == close).then_some(())?;
                break;
            }
            let space = source[next..].iter().take_while(|byte| b" \t\r\n\\".contains(byte)).count();
            let start = limit - code[next..limit].trim_ascii_start().len();
            let code_end = next + code[next..limit].trim_ascii_end().len();
            let after = if limit == close { code_end } else { limit + 1 };
            let line_end = text::line_end(code, after);
            let is_commented = text::is_blank(&code[after..line_end])
                && source[after..line_end].trim_ascii().len() > 1
                && (source[after..line_end].ends_with(b"*/")
                    || !source[after..line_end].trim_ascii().starts_with(b"/*"));
            let (end, remark) = match (limit == close, is_commented) {
                (true, false) if line_end > close => (trimmed_end(after..close), 0..0),
                (true, _) => (code_end, after..if is_commented { line_end } else { after }),
                (false, _) => (limit, after..if is_commented { line_end } else { after }),
            };
            let space = placed(next..next + space);
            next = remark.end.max(end);
            items.push(Item { space, code: placed(start..code_end), end: offset + end, remark: placed(remark) });
        }
        let has_trailing_comma = !items.is_empty() && commas.len() == items.len();
        Some(List { range: placed(0..code.len()), items, has_trailing_comma, tail: placed(next..close) })
    }

    /// An old item as it is.
    pub(crate) fn entry(&self, item: usize) -> Entry {
        Entry { from: Some(item), code: vec![Piece::Old(self.items[item].code.clone())] }
    }

    pub(crate) fn is_same_as(&self, entries: &[Entry]) -> bool {
        entries.iter().map(|entry| entry.code.clone()).eq((0..self.items.len()).map(|item| self.entry(item).code))
    }

    /// The list with other items. Comments stay with their items, and line breaks with their positions.
    pub(crate) fn with(&self, text: &[u8], entries: &[Entry]) -> Vec<Piece> {
        let mut pieces = vec![Piece::New("(".to_owned())];
        let mut open_remark = None;
        let after_remark = |remark: Option<&Item>, space: Piece| match (remark, &space) {
            (Some(_), Piece::Old(range)) if starts_new_line(&text[range.clone()]) => space,
            (Some(item), _) => Piece::New(format!("\n{}", text::indent_at(text, item.remark.end + 2))),
            (None, _) => space,
        };
        for (position, (entry, space)) in entries.iter().zip(self.spaces(text, entries)).enumerate() {
            let item = entry.from.map(|item| &self.items[item]);
            pieces.push(after_remark(open_remark, space));
            pieces.extend(item.map(|item| Piece::Old(item.space.end..item.code.start)));
            pieces.extend(entry.code.iter().cloned());
            pieces.extend(item.map(|item| Piece::Old(item.code.end..item.end)));
            if position + 1 < entries.len() || self.has_trailing_comma {
                pieces.push(Piece::New(",".to_owned()));
            }
            open_remark = item.filter(|item| !item.remark.is_empty());
            pieces.extend(open_remark.map(|item| Piece::Old(item.remark.clone())));
        }
        let tail = &text[self.tail.clone()];
        if open_remark.is_some() && !starts_new_line(tail) {
            pieces.push(Piece::New(format!("\n{}", text::indent_at(text, self.range.start))));
        }
        pieces.extend((!entries.is_empty() || !text::is_blank(tail)).then(|| Piece::Old(self.tail.clone())));
        pieces.push(Piece::New(")".to_owned()));
        pieces
    }

    /// The white space before each entry.
    fn spaces(&self, text: &[u8], entries: &[Entry]) -> Vec<Piece> {
        let breaks = |item: &Item| text[item.space.clone()].contains(&b'\n');
        let is_kept = |item: usize| entries.iter().any(|entry| entry.from == Some(item));
        // An item takes the place of those that are removed before it, if one of them began the list or a line.
        let mut kept = (0..self.items.len()).filter(|&item| is_kept(item)).map(|item| {
            let first = (0..item).rev().take_while(|&earlier| !is_kept(earlier)).last().unwrap_or(item);
            let owner = (first..=item).find(|&other| other == 0 || breaks(&self.items[other])).unwrap_or(item);
            Piece::Old(self.items[owner].space.clone())
        });
        let has_line_each = match &self.items[..] {
            [only] => breaks(only) && self.has_trailing_comma,
            all => all.iter().skip(1).all(breaks),
        };
        let usual = match self.items.last().filter(|_| has_line_each) {
            Some(last) => Piece::Old(last.space.clone()),
            None => Piece::New(" ".to_owned()),
        };
        let space_of = |entry: &Entry| entry.from.and_then(|_| kept.next()).unwrap_or_else(|| usual.clone());
        let mut spaces: Vec<_> = entries.iter().map(space_of).collect();
        if entries.first().is_some_and(|first| first.from.is_none()) {
            spaces[0] = Piece::Old(self.items.first().map_or(0..0, |first| first.space.clone()));
            if let Some(displaced) = entries.iter().position(|entry| entry.from.is_some()) {
                spaces[displaced] = usual;
            }
        }
        spaces
    }
}

fn starts_new_line(space: &[u8]) -> bool {
    matches!(space[text::indent_of(space).len()..], [b'\r' | b'\n', ..])
}

/// Those that part the items of a masked list. With a family, its brackets that are not always brackets count too.
fn commas(code: &[u8], family: Option<Family>) -> Option<Vec<usize>> {
    let (mut commas, mut at) = (Vec::new(), 1);
    while at < code.len() - 1 {
        let so_far = code[commas.last().map_or(1, |comma| comma + 1)..at].trim_ascii();
        let next = |mark| Some(at + 1 + memchr::memchr(mark, &code[at + 1..])?);
        let is_word = |word: &[u8]| {
            !is_word_byte(code[at - 1]) && code[at..].strip_prefix(word).is_some_and(|rest| !is_word_byte(rest[0]))
        };
        match (code[at], family) {
            (b',', _) => commas.push(at),
            (b'(' | b'[' | b'{', _) => at = closing(code, at)?,
            (b'|', Some(Family::Rust))
                if matches!(so_far, b"" | b"move" | b"async" | b"async move" | b"&" | b"&mut") =>
            {
                at = next(b'|')?;
            }
            (b'l', Some(Family::Python)) if is_word(b"lambda") => at = next(b':')?,
            (b'f', Some(Family::Python)) if is_word(b"for") => break,
            (b'<', Some(Family::EcmaScript | Family::Rust | Family::C | Family::CSharp))
                if !b" =".contains(&code[at + 1]) && code[at - 1] != b'<' =>
            {
                at = closing(code, at).unwrap_or(at);
            }
            _ => {}
        }
        at += 1;
    }
    Some(commas)
}
