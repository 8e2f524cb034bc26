//! Takes apart and rewrites the text of an import statement, in TypeScript, JavaScript, Python and Go.

use std::ops::Range;

use graphflow_index::word_offsets;
use graphflow_syntax::{Facts, Family, Span};

use crate::lexical::{self, Piece};
use crate::modules::Specifier;
use crate::text::{self, Splice};

/// A file's text, beside a copy in which no comment or string can be mistaken for code.
pub(super) struct Code<'s> {
    pub(super) text: &'s [u8],
    masked: Vec<u8>,
    family: Family,
}

/// In Go, one line of an import group counts as a statement.
pub(super) struct Statement<'c> {
    code: &'c Code<'c>,
    pub(super) range: Range<usize>,
    specifier: Range<usize>,
    /// Each name with its alias.
    items: Vec<Range<usize>>,
    /// Where the items stand, with any braces or parentheses.
    list: Range<usize>,
}

impl<'s> Code<'s> {
    pub(super) fn new(text: &'s [u8], family: Family) -> Code<'s> {
        Code { text, masked: lexical::masked(text, family), family }
    }

    /// The statement that holds a specifier. `None` for a form that binds no list of names, such as `import("./a")`.
    pub(super) fn statement(&self, specifier: Span) -> Option<Statement<'_>> {
        let specifier = specifier.range();
        let last_word = |words: &[&str]| {
            words
                .iter()
                .filter_map(|word| word_offsets(&self.masked[..specifier.start], word).last())
                .max()
                .map(|at| at as usize)
        };
        let (range, list) = match self.family {
            Family::Python => {
                let (start, end) = (last_word(&["from", "import"])?, self.logical_line_end(specifier.end));
                let keyword = start + word_offsets(&self.masked[start..end], "import").next()? as usize;
                (start..end, keyword + "import".len()..end)
            }
            Family::EcmaScript => {
                let start = last_word(&["import", "export", "const", "let", "var"])?;
                let list_end = last_word(&["from"])
                    .filter(|&from| from > start)
                    .or_else(|| memchr::memrchr(b'=', &self.masked[start..specifier.start]).map(|at| start + at))?;
                let keywords = self.masked[start..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
                let keywords =
                    keywords + if self.masked[start + keywords..].starts_with(b" type ") { " type".len() } else { 0 };
                (
                    start..self.logical_line_end(start).max(self.logical_line_end(specifier.end + 1)),
                    start + keywords..list_end,
                )
            }
            _ => {
                let line = self.trimmed(text::line_start(self.text, specifier.start)..specifier.end + 1);
                (line.clone(), line)
            }
        };
        let list = self.trimmed(list);
        let mut start = list.start;
        let parts = self.masked[list.clone()].split(|byte| b",{}()".contains(byte)).map(|part| {
            start += part.len() + 1;
            self.trimmed(start - part.len() - 1..start - 1)
        });
        Some(Statement { code: self, range, specifier, items: parts.filter(|item| !item.is_empty()).collect(), list })
    }

    /// Puts import statements after the file's own, or else after its header.
    pub(super) fn add_imports(&self, facts: Option<&Facts>, statements: &[String]) -> Option<Splice> {
        let existing =
            facts.into_iter().flat_map(Specifier::all).filter_map(|specifier| self.statement(specifier.span));
        let first_definition = facts.and_then(|facts| Some(facts.extent(*facts.symbols().first()?).span.start));
        let is_leading = |statement: &Statement| {
            (self.family == Family::Go || statement.is_at_top_level())
                && first_definition.is_none_or(|start| statement.range.start < start as usize)
        };
        let last = existing.filter(is_leading).max_by_key(|statement| statement.range.end);
        let is_in_group = last.as_ref().is_some_and(|last| !last.is_at_top_level());
        let line = |statement: &String| match self.family {
            Family::Go if is_in_group => format!("\t{statement}\n"),
            Family::Go => format!("import {statement}\n"),
            _ => format!("{statement}\n"),
        };
        let mut lines: String = statements.iter().map(line).collect();
        if self.family == Family::Go && last.is_none() && statements.len() > 1 {
            lines = format!("import (\n\t{}\n)\n", statements.join("\n\t"));
        }
        let at = last.as_ref().map_or_else(|| self.header_end(), |last| text::next_line(self.text, last.range.end));
        if last.is_none() {
            let before = if at > text::start(self.text) { "\n" } else { "" };
            let after = if at == self.text.len() || text::is_blank(&self.text[at..text::next_line(self.text, at)]) {
                ""
            } else {
                "\n"
            };
            lines = format!("{before}{lines}{after}");
        }
        if !text::starts_line(self.text, at) {
            lines.insert(0, '\n');
        }
        (!statements.is_empty()).then(|| Splice::of_lines(self.text, at..at, &lines))
    }

    /// After the licence, the shebang, a docstring, `"use strict"` or the package clause; before a comment on the first code.
    fn header_end(&self) -> usize {
        let start = text::start(self.text);
        let first_code = start + self.masked[start..].iter().take_while(|byte| b" \t\r\n\";".contains(byte)).count();
        if self.family == Family::Go {
            return text::next_line(self.text, first_code);
        }
        let stands_apart = |piece: &Piece| {
            let next = text::next_line(self.text, piece.range.end);
            !piece.is_comment() || text::is_blank(&self.text[next..text::next_line(self.text, next)])
        };
        let last = lexical::pieces(&self.text[..first_code], self.family).into_iter().rfind(stands_apart);
        let shebang_end = if self.text[start..].starts_with(b"#!") { text::next_line(self.text, start) } else { start };
        last.map_or(shebang_end, |piece| text::next_line(self.text, piece.range.end))
    }

    /// The end of the code on a line, with the lines that open brackets or a `\` join to it.
    fn logical_line_end(&self, from: usize) -> usize {
        let mut depth = 0;
        for (at, &byte) in self.masked.iter().enumerate().skip(from) {
            depth += i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte));
            match byte {
                b';' if depth <= 0 => return at + usize::from(self.family != Family::Python),
                b'\n' if depth <= 0 && !self.masked[..at].trim_ascii_end().ends_with(b"\\") => {
                    return self.trimmed(from..at).end.max(from);
                }
                _ => {}
            }
        }
        self.trimmed(from..self.masked.len()).end.max(from)
    }

    fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        let is_code = |at: &usize| !self.masked[*at].is_ascii_whitespace() && self.masked[*at] != b'\\';
        let start = range.clone().find(is_code).unwrap_or(range.start);
        start..range.rev().find(is_code).map_or(start, |last| last + 1)
    }
}

impl Statement<'_> {
    pub(super) fn is_at_top_level(&self) -> bool {
        text::line_start(self.code.text, self.range.start) == self.range.start
    }

    /// The item that holds an offset, or else the only one.
    pub(super) fn item_at(&self, at: Option<u32>) -> Option<usize> {
        let holding = at.and_then(|at| self.items.iter().position(|item| item.contains(&(at as usize))));
        holding.or((self.items.len() == 1).then_some(0))
    }

    pub(super) fn item_text(&self, item: usize) -> String {
        text::shown(&self.code.text[self.items[item].clone()])
    }

    /// The same kind of statement on one line, for some of the items, and from another module if one is given.
    pub(super) fn with_only(&self, items: &[usize], specifier: Option<&str>) -> String {
        let (code, list) = (self.code, &self.list);
        let brace = memchr::memchr(b'{', &code.masked[list.clone()]).map(|at| list.start + at);
        let (braced, bare): (Vec<_>, Vec<_>) =
            items.iter().partition(|&&item| brace.is_some_and(|brace| brace < self.items[item].start));
        let joined = |items: &[usize]| items.iter().map(|&item| self.item_text(item)).collect::<Vec<_>>().join(", ");
        let padding = if brace.is_some_and(|brace| code.text[brace + 1].is_ascii_whitespace()) { " " } else { "" };
        let parts = [
            joined(&bare),
            if braced.is_empty() { String::new() } else { format!("{{{padding}{}{padding}}}", joined(&braced)) },
        ];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        let mut pieces = vec![Splice::new(list.clone(), parts.join(", "))];
        pieces.extend(
            specifier
                .filter(|_| !list.contains(&self.specifier.start))
                .map(|new| Splice::new(self.specifier.clone(), new)),
        );
        pieces.sort_by_key(|piece| piece.range.start);
        let whole = text::spliced(&code.text[..self.range.end], &pieces);
        let line = text::shown(&whole[self.range.start..]);
        if code.family == Family::Go { line.trim_start_matches("import ").to_owned() } else { line }
    }

    /// Takes items out, and puts other statements right after this one.
    pub(super) fn replace_items(&self, removed: &[usize], added: &[String]) -> Vec<Splice> {
        let (text, range) = (self.code.text, self.range.clone());
        let kept: Vec<usize> = (0..self.items.len()).filter(|item| !removed.contains(item)).collect();
        let line_break = format!("\n{}", text::indent_at(text, range.start));
        if kept.is_empty() && added.is_empty() {
            let lines = text::line_start(text, range.start)..text::next_line(text, range.end);
            let is_alone =
                text::starts_line(text, range.start) && text::is_blank(&self.code.masked[range.end..lines.end]);
            return vec![Splice::new(if is_alone { lines } else { range }, "")];
        } else if kept.is_empty() {
            return vec![Splice::of_lines(text, range, &added.join(&line_break))];
        }
        let remove = |&item: &usize| {
            let Range { start, end } = self.items[item];
            let end = end + usize::from(text.get(end) == Some(&b','));
            let lines = text::widened_to_lines(text, start..end);
            let is_own_line = lines.start < start && lines.end > end;
            Splice::new(if is_own_line { lines } else { start..end + text::indent_of(&text[end..]).len() }, "")
        };
        let mut splices = match text[range.clone()].contains(&b'\n') {
            true => removed.iter().map(remove).collect(),
            false => vec![Splice::new(range.clone(), self.with_only(&kept, None))],
        };
        let end = text::line_end(text, range.end);
        splices.extend(
            added.iter().map(|statement| Splice::of_lines(text, end..end, &format!("{line_break}{statement}"))),
        );
        splices
    }
}
