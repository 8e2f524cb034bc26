//! Walks over the graph: a path between two nodes, and what depends on some.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::{Confidence, Edge, Filter, Graph, NodeId, Word};

/// A node, and the edge over which a walk first came to it.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub node: NodeId,
    pub edge: Edge,
    pub depth: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Along edges, and from a member to those that override it, since a call may be dispatched to them.
    Forward,
    Either,
}

impl Graph {
    /// The shortest path with no ambiguous edge, or failing that with any. Going forward, it keeps to code if it can.
    pub fn shortest_path(&self, from: NodeId, to: NodeId, direction: Direction, max_hops: u32) -> Option<Vec<Step>> {
        let attempt = |is_allowed: &dyn Fn(&Edge) -> bool| {
            let onward = |node| {
                let back = self
                    .incoming(node)
                    .filter(move |edge| direction == Direction::Either || edge.relation == Word::OVERRIDES);
                self.outgoing(node).chain(back).filter(is_allowed)
            };
            trail(&breadth_first(&[from], max_hops, Some(to), onward), from, to)
        };
        let is_sure = |edge: &Edge| edge.confidence != Confidence::Ambiguous && edge.relation != Word::CHANGES_WITH;
        let is_call = |edge: &Edge| is_sure(edge) && [Word::CALLS, Word::OVERRIDES].contains(&edge.relation);
        let calls = (direction == Direction::Forward).then(|| attempt(&is_call)).flatten();
        calls.or_else(|| attempt(&is_sure)).or_else(|| attempt(&|_| true))
    }

    /// What depends on the seeds: the sure ones first, and of those the nearest. An empty filter takes any dependency.
    ///
    /// A node that only a guess leads to is ambiguous, whatever the last edge on the way to it.
    pub fn dependents(&self, seeds: &[NodeId], filter: &Filter, depth: u32) -> Vec<Step> {
        let is_followed =
            |edge: &Edge| if filter.is_empty() { edge.relation.is_dependency() } else { filter.allows(edge) };
        let is_sure = |edge: &Edge| is_followed(edge) && edge.confidence != Confidence::Ambiguous;
        let mut steps = self.dependents_over(seeds, depth, &is_sure);
        let sure: FxHashSet<NodeId> = steps.iter().map(|step| step.node).collect();
        let others = self.dependents_over(seeds, depth, &is_followed).into_iter();
        let as_guess = |step: Step| Step { edge: Edge { confidence: Confidence::Ambiguous, ..step.edge }, ..step };
        steps.extend(others.filter(|step| !sure.contains(&step.node)).map(as_guess));
        steps.sort_by_key(|&Step { node, edge, depth }| {
            (edge.confidence == Confidence::Ambiguous, depth, self.is_test(node), edge.confidence, edge.relation)
        });
        steps
    }

    /// A call of a member may be dispatched to one that overrides it, so the callers of a base count too.
    fn dependents_over(&self, seeds: &[NodeId], depth: u32, is_followed: &impl Fn(&Edge) -> bool) -> Vec<Step> {
        let onward = |node| {
            let bases = self.outgoing(node).filter(|edge| edge.relation == Word::OVERRIDES);
            let calls = bases.flat_map(|base| self.incoming(base.target)).filter(|edge| edge.relation == Word::CALLS);
            let dispatched = calls.map(move |call| Edge {
                target: node,
                confidence: call.confidence.max(Confidence::Inferred),
                ..call
            });
            self.incoming(node).chain(dispatched).filter(is_followed)
        };
        // A file that only imports a symbol passes nothing on to its own importers.
        let is_last = |edge: &Edge| edge.relation == Word::IMPORTS && self.kind(edge.target) != Word::FILE;
        let mut steps = breadth_first(seeds, depth, None, |node| onward(node).filter(|edge| !is_last(edge)));
        let reached: Vec<_> =
            seeds.iter().map(|&seed| (seed, 0)).chain(steps.iter().map(|step| (step.node, step.depth))).collect();
        let mut seen: FxHashSet<_> = reached.iter().map(|&(node, _)| node).collect();
        for (node, distance) in reached.into_iter().filter(|&(_, distance)| distance < depth) {
            let imports =
                self.incoming(node).filter(|edge| is_last(edge) && is_followed(edge) && seen.insert(edge.source));
            steps.extend(imports.map(|edge| Step { node: edge.source, edge, depth: distance + 1 }));
        }
        steps
    }

    /// A node and all that it holds, at any depth.
    pub fn with_members(&self, node: NodeId) -> Vec<NodeId> {
        let onward = |node| self.outgoing(node).filter(|edge| edge.relation.is_containment());
        [node].into_iter().chain(breadth_first(&[node], u32::MAX, None, onward).iter().map(|step| step.node)).collect()
    }

    /// A node's edges, the most telling first: code before tests, sure before not, calls before the rest, then by place.
    pub fn ranked_connections(&self, node: NodeId) -> Vec<Edge> {
        let mut edges: Vec<_> = self.connections(node).collect();
        edges.sort_by_cached_key(|edge| {
            let other = edge.other(node);
            (self.is_test(other), edge.confidence, edge.relation, edge.source != node, edge.file, edge.line)
        });
        edges
    }
}

/// Every node that is reached from the seeds, once. It ends early on reaching `goal`.
pub(crate) fn breadth_first<Edges: Iterator<Item = Edge>>(
    seeds: &[NodeId],
    max_depth: u32,
    goal: Option<NodeId>,
    onward: impl Fn(NodeId) -> Edges,
) -> Vec<Step> {
    let (mut seen, mut steps): (FxHashSet<NodeId>, _) = (seeds.iter().copied().collect(), Vec::new());
    let mut queue: VecDeque<_> = seeds.iter().map(|&seed| (seed, 1)).collect();
    while let Some((from, depth)) = queue.pop_front().filter(|&(_, depth)| depth <= max_depth) {
        for edge in onward(from).filter(|edge| seen.insert(edge.other(from))) {
            let node = edge.other(from);
            steps.push(Step { node, edge, depth });
            if goal == Some(node) {
                return steps;
            }
            queue.push_back((node, depth + 1));
        }
    }
    steps
}

/// The steps of a walk from `from` that led to `to`, in order.
pub(crate) fn trail(steps: &[Step], from: NodeId, to: NodeId) -> Option<Vec<Step>> {
    let (mut path, mut wanted) = (Vec::new(), to);
    for step in steps.iter().rev() {
        if step.node == wanted {
            path.push(*step);
            wanted = step.edge.other(step.node);
        }
    }
    path.reverse();
    (wanted == from).then_some(path)
}
