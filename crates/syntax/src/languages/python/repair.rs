//! Parses a file, rewriting in place what is valid Python but unknown to the grammar.

use super::GRAMMAR;
use crate::tree::Tree;

pub(super) fn parse(source: &[u8]) -> Tree {
    let tree = GRAMMAR.parse(source);
    if tree.errors().next().is_none() {
        return tree;
    }
    let mut repaired = source.to_vec();
    repaired.split_mut(|&byte| byte == b'\n').fold(0, type_defaults_as_bounds);
    if repaired == source { tree } else { GRAMMAR.parse(&repaired) }
}

/// Turns `class Box[T = int]` into `class Box[T : int]`. `depth` counts the brackets left open by the lines before.
fn type_defaults_as_bounds(mut depth: usize, line: &mut [u8]) -> usize {
    let Some(start) = (if depth > 0 { Some(0) } else { type_parameters_start(line) }) else { return 0 };
    for byte in &mut line[start..] {
        match *byte {
            b'[' | b'(' => depth += 1,
            b']' | b')' if depth == 1 => return 0,
            b']' | b')' => depth -= 1,
            b'=' if depth == 1 => *byte = b':',
            _ => {}
        }
    }
    depth
}

/// Where the `[` stands on a line that defines a generic class, function or alias.
fn type_parameters_start(line: &[u8]) -> Option<usize> {
    let text = line.trim_ascii_start();
    let rest = ["class ", "def ", "async def ", "type "].iter().find_map(|word| text.strip_prefix(word.as_bytes()))?;
    let name_length = rest.iter().position(|byte| b"[(:=".contains(byte))?;
    (rest[name_length] == b'[').then(|| line.len() - rest.len() + name_length)
}
