//! The edits that say what to write. They are placed in the files as they were, and must not overlap.

use std::collections::BTreeMap;
use std::ops::Range;

use graphflow_index::FileId;
use graphflow_resolve::Resolver;
use graphflow_syntax::Lines;

use super::source::{self, Source};
use super::{Draft, exact, in_batch, symbol};
use crate::text::{self, Splice};
use crate::{Anchor, Edit, EditError, Operation};

/// A splice, and the part of it that is the edit's own. The rest is white space that a neighbour may take too.
pub(crate) struct Placed {
    pub(crate) splice: Splice,
    pub(crate) claim: Range<usize>,
}

impl From<Splice> for Placed {
    fn from(splice: Splice) -> Placed {
        Placed { claim: splice.range.clone(), splice }
    }
}

/// What one edit replaces, in the file as it was.
pub(crate) struct Placement {
    /// Its place in the batch.
    pub(crate) index: usize,
    pub(crate) file: FileId,
    pub(crate) ranges: Vec<Range<usize>>,
}

enum Effect<'s> {
    Splices(Source<'s>, Vec<Placed>),
    Delete(Source<'s>),
    Create { path: String, code: String },
}

impl Effect<'_> {
    fn path(&self) -> &str {
        match self {
            Effect::Splices(source, _) | Effect::Delete(source) => source.path,
            Effect::Create { path, .. } => path,
        }
    }
}

pub(super) fn apply(resolver: &Resolver, edits: &[Edit], draft: &mut Draft) -> Result<Vec<Placement>, EditError> {
    let mut placements = Vec::new();
    let mut by_file: BTreeMap<String, Vec<(usize, Effect)>> = BTreeMap::new();
    for (index, edit) in edits.iter().enumerate() {
        if let Some(effect) = effect_of(resolver, edit, draft).map_err(in_batch(index, edits.len()))? {
            if let Effect::Splices(source, placed) = &effect {
                let ranges = placed.iter().map(|placed| placed.claim.clone()).collect();
                placements.push(Placement { index, file: source.file, ranges });
            }
            by_file.entry(effect.path().to_owned()).or_default().push((index, effect));
        }
    }
    for (path, effects) in by_file {
        let overlap = |(first, second, line): Collision| {
            let error = EditError::Overlap { other: first.min(second) + 1, path: path.clone(), line };
            in_batch(first.max(second), edits.len())(error)
        };
        match &effects[..] {
            [(_, Effect::Delete(source))] => draft.write(&path, Some(&source.text), None)?,
            [(_, Effect::Create { code, .. })] => draft.write(&path, None, Some(code.clone().into_bytes()))?,
            _ => {
                let (text, new) = merge(&effects).map_err(overlap)?;
                draft.write(&path, Some(text), Some(new))?;
            }
        }
    }
    Ok(placements)
}

/// `None` for a rename or a move, which come later.
fn effect_of<'s>(resolver: &Resolver<'s>, edit: &Edit, draft: &mut Draft) -> Result<Option<Effect<'s>>, EditError> {
    let snapshot = resolver.snapshot();
    let source = match &edit.operation {
        Operation::Rename { .. } | Operation::MoveSymbol { .. } | Operation::MoveFile { .. } => return Ok(None),
        Operation::CreateFile { code } => {
            let path = source::vacant_path(snapshot, edit.file.as_deref().unwrap_or_default())?;
            return Ok(Some(Effect::Create { path, code: code.clone() }));
        }
        Operation::DeleteFile => {
            source::refuse_link(snapshot, edit)?;
            return Ok(Some(Effect::Delete(Source::of_edit(resolver, edit)?)));
        }
        _ => Source::of_edit(resolver, edit)?,
    };
    if memchr::memchr(0, &source.text).is_some() {
        return Err(EditError::Unsuitable { path: source.path.to_owned(), what: "binary or UTF-16, not plain text" });
    }
    let placed = place(resolver, &source, edit, draft)?;
    Ok(Some(Effect::Splices(source, placed)))
}

fn place(resolver: &Resolver, source: &Source, edit: &Edit, draft: &mut Draft) -> Result<Vec<Placed>, EditError> {
    let facts = || resolver.snapshot().facts(source.file);
    let find = |name| source.symbol(resolver, name).map(|symbol| symbol.def);
    let splices = match &edit.operation {
        Operation::DeleteSymbol { symbol } => return Ok(vec![symbol::delete(source, facts(), find(symbol)?)?]),
        Operation::ReplaceSymbol { symbol, code } => {
            vec![symbol::replace(source, facts(), find(symbol)?, &text::normalized(code), draft)?]
        }
        Operation::Insert { side, anchor, code } => vec![match (anchor, &text::normalized(code)) {
            (Anchor::Symbol(symbol), code) => symbol::insert(source, facts().extent(find(symbol)?), *side, code)?,
            (Anchor::Line(line), code) => exact::insert(source, Some(*line), *side, code)?,
            (Anchor::File, code) => exact::insert(source, None, *side, code)?,
        }],
        Operation::ReplaceLines { first, last, old, code } => {
            draft.is_unverified |= old.is_none() && edit.hash.is_none();
            let old = old.as_deref().map(text::normalized);
            vec![exact::replace_lines(source, (*first, *last), old.as_deref(), &text::normalized(code), draft)?]
        }
        Operation::ReplaceText { within, old, code, count } => {
            let (path, text, old) = (source.path, &source.text[..], text::normalized(old));
            let region = match within {
                Anchor::Symbol(name) => {
                    (format!("{path}#{name}"), text::widened_to_lines(text, facts().extent(find(name)?).span.range()))
                }
                Anchor::Line(line) => (format!("{path}:{line}"), exact::lines_for(source, *line, &old)?),
                Anchor::File => (path.to_owned(), text::start(text)..text.len()),
            };
            exact::replace_text(source, region, &old, &text::normalized(code), *count, draft)?
        }
        _ => Vec::new(),
    };
    Ok(splices.into_iter().map(Placed::from).collect())
}

/// Two edits by their place in the batch, and the line on which they meet.
type Collision = (usize, usize, u32);

/// The old and the new text of a file that several edits change.
fn merge<'e>(effects: &'e [(usize, Effect)]) -> Result<(&'e [u8], Vec<u8>), Collision> {
    let (mut text, mut all): (&[u8], Vec<(usize, &Placed)>) = (&[], Vec::new());
    for (index, effect) in effects {
        let Effect::Splices(source, placed) = effect else {
            let other = effects.iter().map(|(other, _)| *other).find(|other| other != index);
            return Err((*index, other.unwrap_or_default(), 1));
        };
        text = &source.text;
        all.extend(placed.iter().map(|placed| (*index, placed)));
    }
    all.sort_by_key(|(_, placed)| (placed.claim.start, placed.claim.end));
    let mut splices: Vec<Splice> = Vec::new();
    for (position, &(index, placed)) in all.iter().enumerate() {
        let Splice { mut range, bytes } = placed.splice.clone();
        if let Some((previous, last)) = position.checked_sub(1).map(|position| all[position]).zip(splices.last_mut()) {
            if placed.claim.start < previous.1.claim.end {
                return Err((previous.0, index, Lines::new(text).line_of(placed.claim.start as u32)));
            }
            last.range.end = last.range.end.min(placed.claim.start).max(last.range.start);
            range.start = range.start.max(last.range.end);
            range.end = range.end.max(range.start);
        }
        splices.push(Splice { range, bytes });
    }
    Ok((text, text::spliced(text, &splices)))
}
