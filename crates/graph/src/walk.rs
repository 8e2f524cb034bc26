//! Walks over the graph: a path between two nodes, what depends on some, and what lies around some.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Confidence, Edge, Graph, NodeId, Word};

/// A walk around a seed does not go on through a node with more edges than this, since all would be near.
const HUB_DEGREE: usize = 60;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    BreadthFirst,
    DepthFirst,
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

    /// What depends on the seeds, nearest first. With no `relations`, any dependency counts.
    ///
    /// A call of a member may be dispatched to one that overrides it, so the callers of a base count too.
    pub fn dependents(&self, seeds: &[NodeId], relations: &[String], depth: u32) -> Vec<Step> {
        let is_followed = |edge: &Edge| match relations {
            [] => edge.relation.is_dependency() && self.word(edge.relation) != "rationale_for",
            _ => relations.iter().any(|relation| relation == self.word(edge.relation)),
        };
        let onward = |node| {
            let bases = self.outgoing(node).filter(|edge| edge.relation == Word::OVERRIDES);
            let calls = bases.flat_map(|base| self.incoming(base.target)).filter(|edge| edge.relation == Word::CALLS);
            let dispatched =
                calls.map(|call| Edge { target: node, confidence: call.confidence.max(Confidence::Inferred), ..call });
            let mut edges: Vec<_> = self.incoming(node).chain(dispatched).filter(is_followed).collect();
            edges.sort_by_key(|edge| edge.confidence);
            edges.into_iter()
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
        steps.sort_by_key(|step| (step.depth, step.edge.confidence, self.is_test(step.node), step.edge.relation));
        steps
    }

    /// A node and all that it holds, at any depth.
    pub fn with_members(&self, node: NodeId) -> Vec<NodeId> {
        let onward = |node| self.outgoing(node).filter(|edge| edge.relation.is_containment());
        [node].into_iter().chain(breadth_first(&[node], u32::MAX, None, onward).iter().map(|step| step.node)).collect()
    }

    /// What lies around the seeds, the most telling first, so that any first part of it is connected to them.
    pub fn surroundings(
        &self,
        seeds: &[NodeId],
        order: Order,
        depth: u32,
        is_allowed: impl Fn(&Edge) -> bool,
    ) -> Vec<Step> {
        let onward = |node| {
            let is_open = seeds.contains(&node) || self.degree(node) <= HUB_DEGREE;
            self.ranked_connections(node).into_iter().filter(move |_| is_open).filter(&is_allowed)
        };
        let steps = breadth_first(seeds, depth, None, onward);
        let mut children = FxHashMap::<NodeId, Vec<Step>>::default();
        steps.iter().for_each(|step| children.entry(step.edge.other(step.node)).or_default().push(*step));
        let mut ranked = Vec::new();
        let mut pending: Vec<_> = seeds.iter().rev().map(|&seed| (seed, 0, None)).collect();
        while let Some((node, cost, step)) = pending.pop() {
            ranked.extend(step.map(|step| (cost, step)));
            let below = children.remove(&node).unwrap_or_default().into_iter().enumerate().rev();
            let cost_of =
                |rank, step: &Step| cost + rank + 4 * step.depth as usize + 8 * usize::from(self.is_test(step.node));
            pending.extend(below.map(|(rank, step)| (step.node, cost_of(rank, &step), Some(step))));
        }
        if order == Order::BreadthFirst {
            ranked.sort_by_key(|&(cost, _)| cost);
        }
        ranked.into_iter().map(|(_, step)| step).collect()
    }

    /// A node's edges, the most telling first: code before tests, sure before not, calls before the rest.
    pub fn ranked_connections(&self, node: NodeId) -> Vec<Edge> {
        let mut edges: Vec<_> = self.connections(node).collect();
        edges.sort_by_cached_key(|edge| {
            let other = edge.other(node);
            (self.is_test(other), edge.confidence, edge.relation, edge.source != node, Reverse(self.degree(other)))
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
