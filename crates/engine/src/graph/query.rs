//! `query`: the part of the graph around the symbols that best answer a question.
//!
//! A budget drops a node together with the edge that led to it, so what is shown is always connected.

use std::collections::{BTreeSet, HashMap};

use graphflow_graph::surroundings::{Order, Survey};
use graphflow_graph::walk::Step;
use graphflow_graph::{Edge, Filter, NodeId};
use graphflow_read::Search;
use serde_json::json;

use super::view::{Answer, NO_MATCH, View};
use crate::Reply;
use crate::wording::counted;

const SEEDS: usize = 3;
/// Those after the seeds draw the walk towards them.
const MATCHES: usize = 20;
const MAX_DEPTH: u32 = 6;
/// The rest of the budget is kept for further edges among the nodes that are shown.
const PERCENT_FOR_NODES: usize = 80;

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub text: String,
    /// Nodes to start from, instead of those that the text finds.
    pub seeds: Vec<String>,
    pub depth_first: bool,
    pub depth: u32,
    /// Follow only edges with one of these contexts or relations.
    pub contexts: Vec<String>,
    /// Put document sections after code.
    pub demote_documents: bool,
}

impl View<'_> {
    pub(super) fn query(&self, query: &Query) -> Answer {
        let (found, filter) = (self.matches(query)?, self.filter(&query.contexts)?);
        let (seeds, matches) =
            found.split_at(if query.seeds.is_empty() { found.len().min(SEEDS) } else { found.len() });
        let order = if query.depth_first { Order::DepthFirst } else { Order::BreadthFirst };
        let steps = self.graph.surroundings(&Survey { seeds, matches, order, depth: query.depth, filter: &filter });
        let text = || {
            let shown = self.affordable(seeds, &steps);
            let (nodes, edges) = self.among(seeds, &steps[..shown], &filter);
            let body = self.subgraph(&nodes, &edges, shown, steps.len() - shown);
            format!("{}\n{body}", self.query_heading(query, seeds, steps.len()))
        };
        let json = || {
            let (nodes, edges) = self.among(seeds, &steps, &filter);
            let edges: Vec<_> = edges.iter().map(|edge| self.edge_json(edge)).collect();
            json!({"start": self.nodes_json(seeds), "nodes": self.nodes_json(&nodes), "edges": edges})
        };
        Ok(self.reply(text, json))
    }

    /// The seeds that were named, or else the nodes that the text finds, the best first.
    fn matches(&self, query: &Query) -> Result<Vec<NodeId>, Reply> {
        let refuse = |cause: String| Err(Reply::usage(self.format, cause));
        if !(1..=MAX_DEPTH).contains(&query.depth) {
            return refuse(format!("depth must be from 1 to {MAX_DEPTH}"));
        } else if !query.seeds.is_empty() {
            return query.seeds.iter().map(|name| self.node(name)).collect::<Result<_, _>>().map(distinct);
        } else if query.text.trim().is_empty() || query.text.len() > Search::MAX_QUERY_BYTES {
            return refuse(format!("the question must have from 1 to {} bytes", Search::MAX_QUERY_BYTES));
        }
        let is_one_word = !query.text.trim().contains(' ');
        let mut found = if is_one_word { self.graph.find(self.resolver, &query.text) } else { Vec::new() };
        if found.is_empty() {
            found = distinct(self.graph.search(self.resolver, &query.text, MATCHES));
        }
        let rivals = found.len().min(2 * SEEDS);
        found[..rivals].sort_by_key(|&node| query.demote_documents && self.graph.is_document(node));
        if found.is_empty() { Err(self.miss(NO_MATCH, "No matching nodes found", &[])) } else { Ok(found) }
    }

    /// The nodes, the edges that led to them, and then the other edges among them, those among the first nodes first.
    fn among(&self, seeds: &[NodeId], steps: &[Step], filter: &Filter) -> (Vec<NodeId>, Vec<Edge>) {
        let nodes: Vec<_> = seeds.iter().copied().chain(steps.iter().map(|step| step.node)).collect();
        let ranks: HashMap<NodeId, usize> = nodes.iter().copied().zip(0..).collect();
        let walked: BTreeSet<Edge> = steps.iter().map(|step| step.edge).collect();
        let mut further: Vec<_> = nodes.iter().flat_map(|&node| self.graph.outgoing(node)).collect();
        further.retain(|edge| ranks.contains_key(&edge.target) && !walked.contains(edge) && filter.allows(edge));
        further.sort_by_key(|edge| (edge.confidence, ranks[&edge.source].max(ranks[&edge.target]), edge.relation));
        (nodes, steps.iter().map(|step| step.edge).chain(further).collect())
    }

    fn query_heading(&self, query: &Query, seeds: &[NodeId], reached: usize) -> String {
        let starts: Vec<_> = seeds.iter().map(|&seed| format!("'{}'", self.graph.name(seed))).collect();
        format!(
            "Graph: {} | Traversal: {} depth={} | Start: [{}] | {} found",
            counted(self.graph.nodes().len(), "node"),
            if query.depth_first { "DFS" } else { "BFS" },
            query.depth,
            starts.join(", "),
            counted(seeds.len() + reached, "node"),
        )
    }

    /// How many steps fit the budget; at least one.
    fn affordable(&self, seeds: &[NodeId], steps: &[Step]) -> usize {
        let mut spent: usize = seeds.iter().map(|&seed| self.node_line(seed).len()).sum();
        let fitting = steps.iter().take_while(|step| {
            spent += self.node_line(step.node).len() + self.edge_line(&step.edge, |node| self.graph.name(node)).len();
            spent <= self.budget_bytes() / 100 * PERCENT_FOR_NODES
        });
        fitting.count().max(1).min(steps.len())
    }

    /// The first `needed` edges are shown whatever they cost.
    fn subgraph(&self, nodes: &[NodeId], edges: &[Edge], needed: usize, hidden_nodes: usize) -> String {
        let mut bearers = HashMap::<&str, usize>::new();
        nodes.iter().for_each(|&node| *bearers.entry(self.graph.name(node)).or_default() += 1);
        let clear_name =
            |node| Some(self.graph.name(node)).filter(|name| bearers[name] == 1).unwrap_or(self.graph.target(node));
        let mut text: String = nodes.iter().map(|&node| self.node_line(node)).collect();
        let mut hidden_edges = edges.len();
        for (position, line) in edges.iter().map(|edge| self.edge_line(edge, clear_name)).enumerate() {
            if position >= needed && text.len() + line.len() > self.budget_bytes() {
                break;
            }
            text += &line;
            hidden_edges -= 1;
        }
        let hidden = [(hidden_nodes, "node", "further out"), (hidden_edges, "edge", "among these")];
        let hidden = hidden.into_iter().filter(|part| part.0 > 0);
        let hidden: Vec<_> = hidden.map(|(count, noun, place)| format!("{} {place}", counted(count, noun))).collect();
        if !hidden.is_empty() {
            text += &format!("[!] TRUNCATED: {}; raise the budget", hidden.join(", and "));
        }
        text
    }

    fn node_line(&self, node: NodeId) -> String {
        format!(
            "NODE {} [loc={} community={}]\n",
            self.graph.target(node),
            self.span(node),
            self.graph.community_of(node)
        )
    }

    fn edge_line<'n>(&self, edge: &Edge, name: impl Fn(NodeId) -> &'n str) -> String {
        format!(
            "EDGE {} --{}--> {} at={}\n",
            name(edge.source),
            self.relation(edge),
            name(edge.target),
            self.place(edge)
        )
    }
}

fn distinct(mut nodes: Vec<NodeId>) -> Vec<NodeId> {
    let mut seen = BTreeSet::new();
    nodes.retain(|&node| seen.insert(node));
    nodes
}
