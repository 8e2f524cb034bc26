//! Refuses a placeholder that stands where code was: `// ... rest unchanged`, or the fold of a skeleton. Both parse.

use graphflow_syntax::Lines;

use crate::modules::family_of;
use crate::{Change, Finding, Severity, Site, lexical, text};

/// Remarks that stand for code, with or without an ellipsis.
const PHRASES: [&str; 12] = [
    "existing code",
    "existing implementation",
    "rest of the",
    "rest of code",
    "rest unchanged",
    "remains the same",
    "remain the same",
    "remains unchanged",
    "remain unchanged",
    "same as before",
    "omitted for brevity",
    "unchanged code",
];
/// Words that do so after an ellipsis.
const WORDS: [&str; 12] = [
    "rest",
    "existing",
    "unchanged",
    "same",
    "omitted",
    "remaining",
    "other",
    "previous",
    "original",
    "keep",
    "snip",
    "lines",
];
/// A remark with no ellipsis, or an ellipsis with no remark, counts only if this many lines go.
const MANY_LINES: usize = 3;

pub(super) fn check(change: &Change) -> Option<Finding> {
    let new = change.new_bytes();
    let family = family_of(change.path());
    let pieces = family.map(|family| lexical::pieces(new, family)).unwrap_or_default();
    let (masked, lines) = (lexical::masked_by(new, &pieces), Lines::new(new));
    let old_lines = text::lines(change.old_bytes());
    let mut found = Vec::new();
    for hunk in change.hunks() {
        let removed = hunk.old.clone().filter(|&line| !text::is_blank(old_lines[line as usize - 1])).count();
        let is_placeholder = |&line: &u32| {
            let range = lines.span(line, line).range();
            let (whole, code) = (String::from_utf8_lossy(&new[range.clone()]), String::from_utf8_lossy(&masked[range]));
            let is_old = || old_lines.iter().any(|old| old.trim_ascii() == whole.trim().as_bytes());
            let is_remark = family.is_none() || code.chars().all(|mark| mark.is_whitespace() || "{}.".contains(mark));
            let lost = (removed + 1).saturating_sub(hunk.new.len());
            let is_fold =
                family.is_some() && code.contains('…') && code.trim_end().trim_end_matches(['}', ' ']).ends_with('…');
            ((is_fold && removed > 0) || (is_remark && stands_for_code(&whole, lost, family.is_some()))) && !is_old()
        };
        found.extend(hunk.new.clone().filter(is_placeholder));
    }
    let sites = found.iter().map(|&line| Site::new(change.path(), new, &lines, line, Some(change)));
    let message = "a placeholder would replace real code; send all of the code, or edit a smaller part with oldCode";
    (!found.is_empty()).then(|| Finding::new(Severity::Refusal, "elided-code", message).at(sites))
}

/// `lost` is how many lines the remark would stand for.
fn stands_for_code(line: &str, lost: usize, is_code: bool) -> bool {
    let line = line.replace('…', "...").to_lowercase();
    let remark = line.trim_matches(|mark: char| mark != '.' && !mark.is_alphanumeric());
    let has_ellipsis = remark.starts_with("...") || remark.ends_with("...");
    let words: Vec<_> = remark.split(|mark: char| !mark.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    match has_ellipsis {
        true if words.is_empty() => lost >= MANY_LINES,
        true => lost > 0 && words.len() <= 10 && words.iter().any(|word| WORDS.contains(word)),
        false => {
            is_code
                && lost >= MANY_LINES
                && (remark == "unchanged" || PHRASES.iter().any(|phrase| remark.contains(phrase)))
        }
    }
}
