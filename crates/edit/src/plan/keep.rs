//! Gives a replaced symbol back what its new text merely leaves out: its comment, its decorators and its visibility.

use std::ops::Range;

use graphflow_syntax::{DefId, Extent, Facts, Family};

use super::Draft;
use super::source::Source;
use crate::{lexical, text};

/// What stands before a declaration's own keywords.
struct Lead<'t> {
    whole: &'t str,
    comments: Vec<&'t str>,
    decorators: Vec<&'t str>,
    /// With the space after it; empty if it has none.
    visibility: &'t str,
}

/// `code` is already indented for its place.
pub(super) fn completed(source: &Source, facts: &Facts, def: DefId, mut code: String, draft: &mut Draft) -> String {
    let (extent, name) = (facts.extent(def), facts.def_name(def));
    let Some(language) = source.language else { return with_heading(source, extent, name, code, draft) };
    let (family, range) = (language.family(), extent.span.range());
    let (before_head, from_head) =
        (source.shown(range.start..extent.head as usize), source.shown(extent.head as usize..range.end));
    let old = Lead::new(&before_head, &from_head, family);
    let opening = format!("{before_head}{}", &from_head[..from_head.find(name).map_or(0, |at| at + name.len())]);
    let follows_only_comments = |at| text::is_blank(&lexical::masked(&code.as_bytes()[..at], family));
    let opens_alike = opening.len() > before_head.len() && code.find(&opening).is_some_and(follows_only_comments);
    if opens_alike || (old.whole.is_empty() && old.visibility.is_empty()) {
        return code;
    }
    // New text may hold several declarations, and only a parse tells which of them is the symbol.
    let candidate = [&source.text[..range.start], code.as_bytes(), &source.text[range.end..]].concat();
    let Some(new_extent) = successor(&language.parse(&candidate), range.start..range.start + code.len(), name) else {
        return code;
    };
    let [start, head] = [new_extent.span.start, new_extent.head].map(|at| (at as usize).saturating_sub(range.start));
    let Some((before_head, from_head)) = code.get(start..head).zip(code.get(head..)) else { return code };
    let new = Lead::new(before_head, from_head, family);
    let keeps_comment =
        !old.comments.is_empty() && (new.comments.is_empty() || (old.has_marked_doc() && !new.has_marked_doc()));
    let keeps_decorators = !old.decorators.is_empty() && new.decorators.is_empty();
    let keeps_visibility = !old.visibility.is_empty() && !states_visibility(&code, from_head, family);

    let indent = text::indent_at(&source.text, range.start);
    let on_own_lines = |parts: &[&str]| parts.iter().map(|part| format!("{part}\n{indent}")).collect::<String>();
    let (at_start, at_head) = match (keeps_comment, keeps_decorators) {
        (true, keeps) if start == head && (keeps || old.decorators.is_empty()) => (String::new(), old.whole.to_owned()),
        (comment, decorators) => (
            on_own_lines(if comment { &old.comments } else { &[] }),
            on_own_lines(if decorators { &old.decorators } else { &[] }),
        ),
    };
    code.insert_str(head, &(at_head + if keeps_visibility { old.visibility } else { "" }));
    code.insert_str(start, &at_start);

    let quoted = |part: &str| format!("`{}`", part.lines().next().unwrap_or_default().trim());
    let mut kept: Vec<_> = keeps_comment.then(|| "the comment".to_owned()).into_iter().collect();
    kept.extend(old.decorators.iter().filter(|_| keeps_decorators).map(|decorator| quoted(decorator)));
    kept.extend(keeps_visibility.then(|| quoted(old.visibility)));
    if !kept.is_empty() {
        draft.note(
            "kept",
            format!("kept {} of `{name}`, which newCode left out; use oldCode to remove", kept.join(", ")),
        );
    }
    code
}

/// A section of a document that lost its heading would merge into the one above.
fn with_heading(source: &Source, extent: &Extent, name: &str, code: String, draft: &mut Draft) -> String {
    let old = source.shown(extent.span.range());
    let new = Facts::of_markdown(code.as_bytes());
    if new.symbols().first().is_some_and(|&section| new.extent(section).span.start == 0) {
        return code;
    }
    draft.note("kept", format!("kept the heading `{name}`, which newCode left out; use oldCode to remove"));
    let heading: Vec<_> = old.lines().take(if old.starts_with('#') { 1 } else { 2 }).collect();
    format!("{}\n\n{code}", heading.join("\n"))
}

/// The outermost declaration in `range` that bears the name, or else the only one there.
fn successor(facts: &Facts, range: Range<usize>, name: &str) -> Option<Extent> {
    let is_inside = |def: DefId| range.contains(&(facts.extent(def).head as usize));
    let is_outermost = |def: &DefId| is_inside(*def) && !facts.extent(*def).parent.is_some_and(is_inside);
    let outermost: Vec<_> = facts.symbols().iter().copied().filter(is_outermost).collect();
    let namesake = outermost.iter().find(|&&def| facts.def_name(def) == name);
    namesake.or(outermost.first().filter(|_| outermost.len() == 1)).map(|&def| facts.extent(def).clone())
}

impl<'t> Lead<'t> {
    fn new(whole: &'t str, from_head: &'t str, family: Family) -> Lead<'t> {
        let (mut comments, mut decorators, mut rest) = (Vec::new(), Vec::new(), 0);
        let stands_alone =
            |piece: &lexical::Piece| piece.is_comment() && text::starts_line(whole.as_bytes(), piece.range.start);
        for comment in lexical::pieces(whole.as_bytes(), family).into_iter().filter(stands_alone) {
            decorators.push(whole[rest..comment.range.start].trim());
            rest = comment.range.end;
            comments.push(&whole[comment.range]);
        }
        decorators.push(whole[rest..].trim());
        decorators.retain(|decorator| !decorator.is_empty());
        Lead { whole, comments, decorators, visibility: visibility(from_head, family) }
    }

    /// Whether a comment is documentation by its form, which a plain remark does not replace.
    fn has_marked_doc(&self) -> bool {
        self.comments.iter().any(|comment| comment.starts_with("///") || comment.starts_with("/**"))
    }
}

/// The words at the start of a declaration that let other modules see it.
fn visibility(declaration: &str, family: Family) -> &str {
    let words: &[&str] = match family {
        Family::EcmaScript => &["export ", "default "],
        Family::Rust if declaration.starts_with("pub(") => {
            return declaration.find(") ").map_or("", |end| &declaration[..end + 2]);
        }
        Family::Rust => &["pub "],
        Family::CSharp => &["public ", "protected ", "internal "],
        Family::Python | Family::Go | Family::C => &[],
    };
    let rest = words.iter().fold(declaration, |rest, word| rest.strip_prefix(word).unwrap_or(rest));
    &declaration[..declaration.len() - rest.len()]
}

fn states_visibility(code: &str, declaration: &str, family: Family) -> bool {
    let mut modifiers = declaration.split(['(', '{', '=', ';']).next().unwrap_or_default().split_whitespace();
    match family {
        Family::EcmaScript if code.contains("export {") || code.contains("export default ") => true,
        Family::CSharp => modifiers.any(|word| ["public", "protected", "internal", "private"].contains(&word)),
        _ => matches!(modifiers.next(), Some("export" | "pub")),
    }
}
