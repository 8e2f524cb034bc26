//! Names each community for the folder that holds most of it, and for the symbols there that hold it together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use graphflow_index::{folder_of, is_test_path, name_of};
use rayon::prelude::*;

use crate::draft::Draft;
use crate::model::Part;
use crate::{Confidence, Edge, NodeId, Word};

/// How many times more a symbol counts than a test or a bare file.
const CODE_WEIGHT: usize = 8;
/// A second name is added if it weighs at least this part of the first.
const SECOND_NAME_DIVISOR: usize = 4;

/// `groups` are the members of each community, in order.
pub(crate) fn names(draft: &Draft, groups: &[Vec<NodeId>]) -> Vec<String> {
    let community = |node: NodeId| draft.nodes[node.index()].community;
    let is_inside =
        |edge: &&Edge| edge.confidence != Confidence::Ambiguous && community(edge.source) == community(edge.target);
    let mut degrees = vec![1; draft.nodes.len()];
    for edge in draft.edges.iter().filter(is_inside) {
        degrees[edge.source.index()] += 1;
        degrees[edge.target.index()] += 1;
    }
    groups.par_iter().map(|members| name(draft, members, &degrees).unwrap_or_default()).collect()
}

fn name(draft: &Draft, members: &[NodeId], degrees: &[usize]) -> Option<String> {
    let weight = |node: NodeId| match draft.nodes[node.index()] {
        record if record.part == Part::Test || record.kind == Word::FILE => degrees[node.index()],
        _ => degrees[node.index()] * CODE_WEIGHT,
    };
    let folder = |node| folder_of(draft.path(node));
    let (main_folder, _) = *heaviest_first(members.iter().map(|&node| (folder(node), weight(node)))).first()?;
    let there = members.iter().copied().filter(|&node| folder(node) == main_folder);
    // One symbol that many use says more than many that few use.
    let prominence = |node: NodeId| weight(node) * degrees[node.index()].isqrt();
    let heads = heaviest_first(there.map(|node| (outermost_name(draft, node), prominence(node))));
    let leading = heads.iter().take(2).filter(|(_, weight)| weight * SECOND_NAME_DIVISOR >= heads[0].1);
    let leading = leading.map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
    Some(if main_folder.is_empty() { leading } else { format!("{main_folder}: {leading}") })
}

/// A member counts for its type. What has only a title, or is a test among code, counts for its file.
fn outermost_name(draft: &Draft, node: NodeId) -> &str {
    let (record, path) = (&draft.nodes[node.index()], draft.path(node));
    let is_titled = record.part == Part::Document || record.kind == Word::TEST;
    match draft.name(node).split('.').next() {
        Some(name) if !name.is_empty() && !is_titled && (record.part == Part::Code || is_test_path(path)) => name,
        _ => name_of(path),
    }
}

fn heaviest_first<'a>(weighted: impl Iterator<Item = (&'a str, usize)>) -> Vec<(&'a str, usize)> {
    let mut totals = BTreeMap::<&str, usize>::new();
    weighted.for_each(|(name, weight)| *totals.entry(name).or_default() += weight);
    let mut totals = Vec::from_iter(totals);
    totals.sort_by_key(|&(_, total)| Reverse(total));
    totals
}
