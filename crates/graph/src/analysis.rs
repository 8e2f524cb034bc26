//! What stands out in the whole graph: its hubs, its import cycles and its unlikely edges.

use std::cmp::Reverse;

use graphflow_index::folder_of;
use rustc_hash::FxHashMap;

use crate::walk::{breadth_first, trail};
use crate::{Confidence, Edge, Graph, NodeId, Word};

const COMMON_HELPER_USES: usize = 12;

/// Files that all reach each other by imports.
pub struct Cycle {
    pub size: usize,
    /// One short way round.
    pub files: Vec<NodeId>,
}

impl Graph {
    /// The symbols with their counts of edges, the most first. Tests and guesses would drown the design, so their edges
    /// do not count; a constructor would only repeat its class.
    pub fn hubs(&self) -> Vec<(NodeId, usize)> {
        let is_ranked = |&node: &NodeId| {
            let is_symbol = ![Word::FILE, Word::SECTION].contains(&self.kind(node)) && !self.path(node).is_empty();
            let is_type_variable =
                self.name(node).len() == 1 && ["variable", "constant"].contains(&self.word(self.kind(node)));
            is_symbol && self.kind(node) != Word::CONSTRUCTOR && !self.is_test(node) && !is_type_variable
        };
        let counts = |node, edge: &Edge| edge.confidence != Confidence::Ambiguous && !self.is_test(edge.other(node));
        let with_degree = |node| (node, self.connections(node).filter(|edge| counts(node, edge)).count());
        let mut hubs: Vec<_> = self.nodes().filter(is_ranked).map(with_degree).collect();
        hubs.sort_unstable_by_key(|&(node, degree)| (Reverse(degree), node));
        hubs
    }

    /// How many edges have each of [`Confidence::ALL`].
    pub fn confidence_counts(&self) -> [usize; 3] {
        let mut counts = [0; 3];
        self.edges().for_each(|edge| counts[edge.confidence as usize] += 1);
        counts
    }

    /// One call for each of the pairs of communities that have the fewest edges between them. A call within a folder,
    /// or of a helper that many use, surprises nobody.
    pub fn surprises(&self, count: usize) -> Vec<Edge> {
        let is_unlikely = |edge: &Edge| {
            (edge.relation, edge.confidence) == (Word::CALLS, Confidence::Extracted)
                && !self.is_test(edge.source)
                && self.incoming(edge.target).len() <= COMMON_HELPER_USES
                && folder_of(self.path(edge.source)) != folder_of(self.path(edge.target))
        };
        let mut crossings = FxHashMap::<_, (usize, Option<Edge>)>::default();
        for edge in self.edges() {
            let (one, other) = (self.community_of(edge.source), self.community_of(edge.target));
            if one != other {
                let (edges, call) = crossings.entry((one.max(other), one.min(other))).or_default();
                (*edges, *call) = (*edges + 1, call.or_else(|| Some(edge).filter(is_unlikely)));
            }
        }
        let mut calls: Vec<_> =
            crossings.into_iter().filter_map(|(pair, (edges, call))| Some((edges, pair, call?))).collect();
        calls.sort_unstable();
        calls.into_iter().take(count).map(|(.., call)| call).collect()
    }

    /// The largest first. This is Kosaraju's method.
    pub fn import_cycles(&self) -> Vec<Cycle> {
        let (mut is_placed, mut cycles) = (vec![false; self.nodes().len()], Vec::new());
        for file in self.files_by_finish().into_iter().rev() {
            if is_placed[file.index()] {
                continue;
            }
            let importers =
                |node| self.incoming(node).filter(|edge| self.is_import(edge) && !is_placed[edge.source.index()]);
            let others = breadth_first(&[file], u32::MAX, None, importers);
            // The nearest importer that the file imports in turn closes the shortest cycle.
            let imported = |node| self.outgoing(file).any(|edge| edge.target == node && self.is_import(&edge));
            if let Some(path) =
                others.iter().find(|step| imported(step.node)).and_then(|last| trail(&others, file, last.node))
            {
                let files = [file].into_iter().chain(path.iter().rev().map(|step| step.node)).collect();
                cycles.push(Cycle { size: others.len() + 1, files });
            }
            others.iter().map(|step| step.node).chain([file]).for_each(|node| is_placed[node.index()] = true);
        }
        cycles.sort_by_key(|cycle| (Reverse(cycle.size), cycle.files[0]));
        cycles
    }

    /// In the order in which a depth-first walk over imports is done with them.
    fn files_by_finish(&self) -> Vec<NodeId> {
        let (mut is_seen, mut finished) = (vec![false; self.nodes().len()], Vec::new());
        let files = self.nodes().filter(|&node| self.kind(node) == Word::FILE);
        let mut pending: Vec<_> = files.map(|file| (file, false)).collect();
        while let Some((file, is_done)) = pending.pop() {
            if is_done {
                finished.push(file);
            } else if !std::mem::replace(&mut is_seen[file.index()], true) {
                pending.push((file, true));
                pending
                    .extend(self.outgoing(file).filter(|edge| self.is_import(edge)).map(|edge| (edge.target, false)));
            }
        }
        finished
    }

    fn is_import(&self, edge: &Edge) -> bool {
        edge.relation == Word::IMPORTS_FROM
            && [edge.source, edge.target].iter().all(|&end| self.kind(end) == Word::FILE)
    }
}
