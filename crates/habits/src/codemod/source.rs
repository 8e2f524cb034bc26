//! Parsed code as a row of tokens, and the matching of a pattern against it. No node kind is named here.

use std::ops::Range;

use graphflow_syntax::tree::Node;

use super::{Bindings, Piece};

pub(super) struct Source<'t> {
    text: &'t str,
    /// A string or a comment is one token.
    pub(super) tokens: Vec<Node<'t>>,
}

pub(super) fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub(super) fn text_of<'t>(text: &'t str, node: Node) -> &'t str {
    text.get(node.span().range()).unwrap_or_default()
}

/// Whether a node is taken as a whole. A string is known by opening with a token that is a quotation mark.
pub(super) fn is_atom(text: &str, node: Node) -> bool {
    let opens_string = |first: Node| {
        let marks = text_of(text, first).trim_start_matches(|letter: char| is_word(letter) || "@$#".contains(letter));
        first.is_leaf() && ["\"", "'", "`", "\"\"\"", "'''"].contains(&marks)
    };
    node.is_leaf() || node.is_extra() || node.tokens().next().is_some_and(opens_string)
}

/// The tokens under a node, in order.
pub(super) fn atoms<'t>(text: &str, root: Node<'t>) -> Vec<Node<'t>> {
    let (mut atoms, mut done) = (Vec::new(), root.start());
    for node in root.descendants() {
        if node.start() >= done && !text_of(text, node).trim().is_empty() && is_atom(text, node) {
            done = node.end();
            atoms.push(node);
        }
    }
    atoms
}

/// A token and the nodes that start with it, the smallest first.
fn starting_with(token: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(token), |node| node.parent()).take_while(move |node| node.start() == token.start())
}

impl<'t> Source<'t> {
    pub(super) fn new(text: &'t str, root: Node<'t>) -> Source<'t> {
        Source { text, tokens: atoms(text, root) }
    }

    /// The end of a match that starts at a token. It is a whole node or whole lines, so `log(a)` is not in `x.log(a)`.
    pub(super) fn matched(&self, pattern: &[Piece], first: usize) -> Option<(usize, Bindings)> {
        let mut bindings = Bindings::new();
        let end = self.rest(pattern, first, first, &mut bindings)?;
        Some((end, bindings))
    }

    fn is_whole(&self, first: Node, end: usize) -> bool {
        let is_blank = |part: Option<&str>| part.is_none_or(|part| part.trim().is_empty());
        let (before, after) = (&self.text[..first.start() as usize], &self.text[end..]);
        starting_with(first).any(|node| node.end() as usize == end)
            || (self.text[before.len()..end].contains('\n')
                && is_blank(before.rsplit('\n').next())
                && is_blank(after.split('\n').next()))
    }

    fn rest(&self, pattern: &[Piece], first: usize, next: usize, bindings: &mut Bindings) -> Option<usize> {
        let Some((&piece, pattern)) = pattern.split_first() else {
            let end = self.tokens[first..next].last()?.end() as usize;
            return self.is_whole(self.tokens[first], end).then_some(end);
        };
        match piece {
            Piece::Text(text) => self.rest(pattern, first, self.after_text(text, next)?, bindings),
            Piece::Hole { number, is_list } => self.fillings(next, is_list).into_iter().find_map(|range| {
                let earlier = bindings.get(&number).cloned();
                if earlier.as_ref().is_some_and(|earlier| self.text[earlier.clone()] != self.text[range.clone()]) {
                    return None;
                }
                let next = self.tokens.partition_point(|token| (token.start() as usize) < range.end);
                bindings.entry(number).or_insert(range);
                let end = self.rest(pattern, first, next, bindings);
                if end.is_none() && earlier.is_none() {
                    bindings.remove(&number);
                }
                end
            }),
        }
    }

    /// The position after the tokens that spell some text.
    fn after_text(&self, text: &str, mut next: usize) -> Option<usize> {
        let mut text = text.trim_start();
        while !text.is_empty() {
            let token = text_of(self.text, *self.tokens.get(next)?).trim_end();
            let after = text.strip_prefix(token)?;
            if token.ends_with(is_word) && after.starts_with(is_word) {
                return None;
            }
            (text, next) = (after.trim_start(), next + 1);
        }
        Some(next)
    }

    /// What a hole at a token could hold.
    fn fillings(&self, next: usize, is_list: bool) -> Vec<Range<usize>> {
        let nodes = self.tokens.get(next).into_iter().flat_map(|&token| starting_with(token));
        let with_siblings = |node: Node<'t>| {
            let run = std::iter::successors(Some(node), move |node| node.next_sibling().filter(|_| is_list));
            run.map(move |last| node.start() as usize..last.end() as usize)
        };
        nodes.filter(|node| node.is_named() && !node.is_extra()).flat_map(with_siblings).collect()
    }
}
