//! Finds the list in parentheses that follows a name: the arguments of a call, or the parameters of a function.

mod items;

use std::ops::Range;

use graphflow_syntax::{Family, is_word_byte};

pub(crate) use self::items::{Entry, List, Piece};
use crate::modules::family_of;
use crate::{lexical, quoted, text};

/// A longer list holds a callback or a table, which says little about the call.
const MAX_CONTINUATION_LINES: usize = 8;
/// Most lists end within this many bytes, so the rest of the file is seldom scanned.
const FIRST_WINDOW: usize = 256;

/// The further lines of a list that is wrapped, indented relative to the line of its name. None if there are many.
pub fn continuation(path: &str, text: &[u8], name_at: u32) -> Vec<String> {
    let name_at = name_at as usize;
    let Some(list) = family_of(path).and_then(|family| list_after(text, family, name_at)) else { return Vec::new() };
    let lines = text::lines(&text[text::next_line(text, name_at)..text::next_line(text, list.end - 1)]);
    let indent = text::indent_at(text, name_at).as_bytes();
    let shown = lines.iter().filter(|_| lines.len() <= MAX_CONTINUATION_LINES);
    shown.map(|line| quoted(line.strip_prefix(indent).unwrap_or(line))).collect()
}

/// With its parentheses. Type arguments may stand between it and the name.
pub(crate) fn list_after(text: &[u8], family: Family, name_at: usize) -> Option<Range<usize>> {
    let (rest, mut window) = (&text[name_at..], FIRST_WINDOW);
    loop {
        let code = lexical::masked(&rest[..window.min(rest.len())], family);
        let open = opening(&code, family)?;
        match closing(&code, open) {
            Some(close) => return Some(name_at + open..name_at + close + 1),
            None if window >= rest.len() => return None,
            None => window *= 4,
        }
    }
}

/// Whether an offset in masked code lies outside every pair of brackets.
pub(crate) fn is_outside_brackets(code: &[u8], at: usize) -> bool {
    let count = |marks: &[u8]| code[..at].iter().filter(|byte| marks.contains(byte)).count();
    count(b"([{") == count(b")]}")
}

fn opening(code: &[u8], family: Family) -> Option<usize> {
    let word_end = |from: usize| (from..code.len()).find(|&at| !is_word_byte(code[at]) && code[at] != b'#');
    // C++ puts the name of a variable between its class and the arguments of the constructor.
    let (mut at, mut may_name_variable) = (word_end(0)?, family == Family::C);
    loop {
        at = match *code.get(at)? {
            b'(' => return Some(at),
            b'<' | b'[' => closing(code, at)? + 1,
            b'\n' if family == Family::C => at + 1,
            b' ' | b'\t' | b'\r' | b':' | b'!' | b'?' | b'.' => at + 1,
            byte if is_word_byte(byte) && code[at - 1] == b' ' && std::mem::take(&mut may_name_variable) => {
                word_end(at)?
            }
            _ => return None,
        };
    }
}

fn closing(code: &[u8], open: usize) -> Option<usize> {
    let closer = match code[open] {
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        _ => b'>',
    };
    let mut depth = 0;
    (open..code.len()).find(|&at| {
        let is_arrow = code[..=at].ends_with(b"->") || code[..=at].ends_with(b"=>");
        depth += i32::from(code[at] == code[open]) - i32::from(code[at] == closer && !is_arrow);
        depth == 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapped_list_is_followed_to_its_end_in_every_language() {
        let long = format!("pay('{}',\n b)\n", "a".repeat(2 * FIRST_WINDOW));
        let cases: [(&str, &str, &[&str]); 12] = [
            ("a.py", "  pay(\r\n    ')',  # )\r\n  )\r\nrest()\r\n", &["  ')',  # )", ")"]),
            ("a.ts", "pay<(a: A) => B>?.(`)`,\n  b);\nrest();", &["  b);"]),
            ("a.go", "\tpay[int](a,\n\t\t')')", &["\t')')"]),
            ("a.rs", "fn pay<'a, F: Fn() -> u8>(\n    f: &'a F,\n) {\n}\n", &["    f: &'a F,", ") {"]),
            ("a.rs", "pay::<u8>(a,\n b)", &[" b)"]),
            ("a.c", "pay (a, /* ) */\n b);\n", &[" b);"]),
            ("a.cpp", "pay<A<B>>(a,\n b);\n", &[" b);"]),
            ("A.cs", "pay(@\"\\\",\n b);\n", &[" b);"]),
            ("a.py", &long, &[" b)"]),
            ("a.py", "pay(a)\nrest(\n)\n", &[]),
            ("a.py", "pay, rest(\n)\n", &[]),
            ("a.py", "pay(\n\n\n\n\n\n\n\n\n)\n", &[]),
        ];
        for (path, code, expected) in cases {
            assert_eq!(continuation(path, code.as_bytes(), code.find("pay").unwrap() as u32), expected, "{code}");
        }
    }
}
