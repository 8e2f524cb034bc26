//! What lies around some nodes, ordered by how much it is likely to tell about them.
//!
//! Worth spreads outwards from the seeds. It fades over a weak relation and into a node that everything uses, and it
//! adds up in a node that several lead to, so what joins the seeds comes early and a common helper late.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::walk::Step;
use crate::{Confidence, Edge, Filter, Graph, NodeId, Word};

/// The walk does not go on through a node with more edges than this, since all would be near.
const HUB_DEGREE: usize = 60;
/// What is left of any worth one edge further out.
const FADING: f64 = 0.3;
/// How many times more a node is worth if it matches the question too, and if it is in the community that it is
/// reached from.
const MATCH_GAIN: f64 = 6.0;
const COMMUNITY_GAIN: f64 = 1.5;
/// The share of its worth that a test keeps when it is reached from code, and that a guess passes on.
const DOUBTFUL_SHARE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    BreadthFirst,
    DepthFirst,
}

pub struct Survey<'a> {
    pub seeds: &'a [NodeId],
    /// Other nodes that match the question.
    pub matches: &'a [NodeId],
    pub order: Order,
    pub depth: u32,
    pub filter: &'a Filter,
}

/// What a node gets from the layer before it.
struct Offers {
    total: f64,
    best: f64,
    step: Step,
}

impl Graph {
    /// Any first part of the steps is connected to the seeds.
    pub fn surroundings(&self, survey: &Survey) -> Vec<Step> {
        let mut worths: FxHashMap<NodeId, f64> = survey.seeds.iter().map(|&seed| (seed, 1.0)).collect();
        let (mut steps, mut layer) = (Vec::new(), survey.seeds.to_vec());
        for depth in 1..=survey.depth {
            let offers = self.offers(survey, &layer, &worths, depth);
            layer = offers.keys().copied().filter(|&node| self.degree(node) <= HUB_DEGREE).collect();
            for (node, Offers { total, step, .. }) in offers {
                let gain = if survey.matches.contains(&node) { MATCH_GAIN } else { 1.0 };
                // It must not overtake the node that leads to it.
                worths.insert(node, (total * gain).min(worths[&step.edge.other(node)]));
                steps.push(step);
            }
        }
        steps.sort_by(|one, other| worths[&other.node].total_cmp(&worths[&one.node]));
        match survey.order {
            Order::BreadthFirst => steps,
            Order::DepthFirst => branch_by_branch(survey.seeds, steps),
        }
    }

    fn offers(
        &self,
        survey: &Survey,
        layer: &[NodeId],
        worths: &FxHashMap<NodeId, f64>,
        depth: u32,
    ) -> BTreeMap<NodeId, Offers> {
        let mut all = BTreeMap::new();
        for &from in layer {
            let is_onward = |edge: &Edge| survey.filter.allows(edge) && !worths.contains_key(&edge.other(from));
            for edge in self.connections(from).filter(is_onward) {
                let step = Step { node: edge.other(from), edge, depth };
                let worth = worths[&from] * FADING * self.share(from, &edge);
                let offers = all.entry(step.node).or_insert(Offers { total: 0.0, best: 0.0, step });
                offers.total += worth;
                if worth > offers.best {
                    (offers.best, offers.step) = (worth, step);
                }
            }
        }
        all
    }

    /// How much of a node's worth passes over one of its edges.
    fn share(&self, from: NodeId, edge: &Edge) -> f64 {
        let to = edge.other(from);
        let mut share = match edge.relation {
            Word::CALLS | Word::INHERITS | Word::IMPLEMENTS | Word::OVERRIDES => 1.0,
            Word::METHOD => 0.5,
            Word::IMPORTS | Word::IMPORTS_FROM | Word::CHANGES_WITH => 0.1,
            _ => 0.25,
        };
        if edge.confidence == Confidence::Ambiguous || (self.is_test(to) && !self.is_test(from)) {
            share *= DOUBTFUL_SHARE;
        }
        if self.community_of(from) == self.community_of(to) {
            share *= COMMUNITY_GAIN;
        }
        share / (self.degree(from) as f64 * (1 + self.incoming(to).len()) as f64).sqrt()
    }
}

/// Puts each step's whole branch right after it, and keeps the order among those from one node.
fn branch_by_branch(seeds: &[NodeId], steps: Vec<Step>) -> Vec<Step> {
    let mut branches = FxHashMap::<NodeId, Vec<Step>>::default();
    steps.into_iter().rev().for_each(|step| branches.entry(step.edge.other(step.node)).or_default().push(step));
    let mut pending: Vec<Step> = seeds.iter().rev().filter_map(|seed| branches.remove(seed)).flatten().collect();
    let mut ordered = Vec::new();
    while let Some(step) = pending.pop() {
        ordered.push(step);
        pending.extend(branches.remove(&step.node).unwrap_or_default());
    }
    ordered
}
