//! Makes a function's calls and its other declarations follow an edit of its parameters.
//!
//! They are found in the workspace before the batch, where they still resolve. One that the batch changes itself is the
//! caller's to get right, and one that cannot be rewritten exactly is listed. The guards then judge the end state.

mod call;
mod declaration;
mod effects;
mod follow;
mod relatives;
mod remarks;
mod reshaping;
mod rewrite;

use std::ops::Range;

use graphflow_index::Snapshot;
use graphflow_resolve::{Resolver, Symbol};
use graphflow_syntax::Family;

use self::declaration::Declaration;
use self::follow::Follower;
use self::reshaping::Reshaping;
use self::rewrite::Rewrites;
use crate::lookup::language_family;
use crate::plan::{Draft, Placement, in_batch};
use crate::{CallFix, Edit, EditError, family};

/// `draft` holds the edits that say what to write, and no others yet.
pub(crate) fn apply(
    resolver: &Resolver,
    edits: &[Edit],
    placements: &[Placement],
    draft: &mut Draft,
) -> Result<(), EditError> {
    let (mut rewrites, first_finding) = (Rewrites::default(), draft.findings.len());
    for placement in placements {
        let Some(fix) = &edits[placement.index].call_fix else { continue };
        follow(resolver, (placement, placements), fix, draft, &mut rewrites)
            .map_err(in_batch(placement.index, edits.len()))?;
    }
    rewrites.write(resolver.snapshot(), draft)?;
    draft.renumber_findings(first_finding);
    Ok(())
}

fn follow(
    resolver: &Resolver,
    (placement, batch): (&Placement, &[Placement]),
    fix: &CallFix,
    draft: &mut Draft,
    rewrites: &mut Rewrites,
) -> Result<(), EditError> {
    let original = resolver.snapshot();
    let cannot = |subject: String, reason: String| EditError::Unsupported { verb: "fix the calls of", subject, reason };
    let current = draft.current(original);
    let mut changed = changed_functions(original, current.as_deref().unwrap_or(original), placement, draft);
    // Of overloads, the longest list says most.
    changed.sort_by_key(|(old, _)| old.parameters.len());
    let Some((old, new)) = changed.pop() else {
        let reason = "no function keeps its name and gets other parameters that can be read".to_owned();
        return Err(cannot("this edit".to_owned(), reason));
    };
    let cannot = |reason| cannot(format!("`{}`", resolver.qualified_name(old.symbol)), reason);
    let members = family::of(resolver, old.symbol);
    if let Some((other, _)) = changed.iter().find(|(other, _)| !members.all.contains(&other.symbol)) {
        let other = resolver.qualified_name(other.symbol);
        return Err(cannot(format!("the edit also changes the parameters of `{other}`; send one edit for each")));
    }
    let family = language_family(original, old.symbol.file);
    let reshaping = Reshaping::new(old.parameters.clone(), new.parameters, &fix.values, family).map_err(cannot)?;
    let adds_default = reshaping.slots.iter().any(|slot| slot.is_added() && slot.parameter.is_optional);
    if adds_default && !relatives::may_give_defaults(resolver, old.symbol) {
        return Err(cannot("a default belongs on its prototype; edit that instead".to_owned()));
    }
    let (findings, following) =
        Follower::new(resolver, &old, reshaping, &members, (batch, draft), rewrites).run(&fix.include)?;
    draft.findings.extend(findings);
    draft.followings.push(following);
    draft.receivers.push(original.path(old.symbol.file).to_owned());
    Ok(())
}

/// The functions whose parameters an edit changes, before and after it.
fn changed_functions(
    original: &Snapshot,
    current: &Snapshot,
    Placement { file, ranges, .. }: &Placement,
    draft: &Draft,
) -> Vec<(Declaration, Declaration)> {
    let facts = original.facts(*file);
    let is_edited = |part: Range<usize>| ranges.iter().any(|range| range.start < part.end && part.start < range.end);
    let compare = |symbol: Symbol| {
        let old = Declaration::of(original, symbol).filter(|old| is_edited(old.head()))?;
        let new = Declaration::of(current, draft.successor(original, current, symbol)?)?;
        (old.parameters != new.parameters).then_some((old, new))
    };
    let edited = facts.symbols().iter().filter(|&&def| is_edited(facts.extent(def).span.range()));
    edited.filter_map(|&def| compare(Symbol { file: *file, def })).collect()
}

/// Whether a call can pass an argument by the name of its parameter.
fn takes_names(family: Family) -> bool {
    matches!(family, Family::Python | Family::CSharp)
}
