//! `query`: the part of the graph around the symbols that best answer a question.
//!
//! A budget drops a node together with the edge that led to it, so what is shown is always connected.

use std::collections::{HashMap, HashSet};

use graphflow_graph::walk::{Order, Step};
use graphflow_graph::{Edge, NodeId};
use graphflow_read::Search;
use serde_json::json;

use super::view::{Answer, NO_MATCH, View};
use crate::Reply;
use crate::wording::counted;

const SEEDS: usize = 3;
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
        let (graph, seeds) = (self.graph, self.seeds(query)?);
        let is_allowed = |edge: &Edge| {
            let words = [edge.context, edge.relation].map(|word| graph.word(word));
            query.contexts.is_empty() || query.contexts.iter().any(|context| words.contains(&context.as_str()))
        };
        let order = if query.depth_first { Order::DepthFirst } else { Order::BreadthFirst };
        let steps = graph.surroundings(&seeds, order, query.depth, is_allowed);
        let among = |steps: &[Step]| {
            let nodes: Vec<_> = seeds.iter().copied().chain(steps.iter().map(|step| step.node)).collect();
            let (shown, walked): (HashSet<_>, HashSet<_>) =
                (nodes.iter().copied().collect(), steps.iter().map(|step| key(&step.edge)).collect());
            let mut further: Vec<_> = nodes.iter().flat_map(|&node| graph.outgoing(node)).collect();
            further.retain(|edge| shown.contains(&edge.target) && !walked.contains(&key(edge)) && is_allowed(edge));
            further.sort_by_key(|edge| (edge.confidence, edge.relation));
            (nodes, steps.iter().map(|step| step.edge).chain(further).collect::<Vec<_>>())
        };
        let text = || {
            let shown = self.affordable(&seeds, &steps);
            let (nodes, edges) = among(&steps[..shown]);
            let body = self.subgraph(&nodes, &edges, shown, steps.len() - shown);
            format!("{}\n{body}", self.query_heading(query, &seeds, steps.len()))
        };
        let json = || {
            let (nodes, edges) = among(&steps);
            let edges: Vec<_> = edges.iter().map(|edge| self.edge_json(edge)).collect();
            json!({"start": self.nodes_json(&seeds), "nodes": self.nodes_json(&nodes), "edges": edges})
        };
        Ok(self.reply(text, json))
    }

    fn seeds(&self, query: &Query) -> Result<Vec<NodeId>, Reply> {
        let refuse = |cause: String| Err(Reply::usage(self.format, cause));
        if !(1..=MAX_DEPTH).contains(&query.depth) {
            return refuse(format!("depth must be from 1 to {MAX_DEPTH}"));
        } else if !query.seeds.is_empty() {
            return query.seeds.iter().map(|name| self.node(name)).collect();
        } else if query.text.trim().is_empty() || query.text.len() > Search::MAX_QUERY_BYTES {
            return refuse(format!("the question must have from 1 to {} bytes", Search::MAX_QUERY_BYTES));
        }
        let is_one_word = !query.text.trim().contains(' ');
        let mut seeds = if is_one_word { self.graph.find(self.resolver, &query.text) } else { Vec::new() };
        if seeds.is_empty() {
            seeds = self.graph.search(self.resolver, &query.text, 2 * SEEDS);
        }
        seeds.sort_by_key(|&node| query.demote_documents && self.graph.is_document(node));
        seeds.truncate(SEEDS);
        if seeds.is_empty() { Err(self.miss(NO_MATCH, "No matching nodes found", &[])) } else { Ok(seeds) }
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
        let distinct =
            |node| Some(self.graph.name(node)).filter(|name| bearers[name] == 1).unwrap_or(self.graph.target(node));
        let mut text: String = nodes.iter().map(|&node| self.node_line(node)).collect();
        let mut hidden_edges = edges.len();
        for (position, line) in edges.iter().map(|edge| self.edge_line(edge, distinct)).enumerate() {
            if position >= needed && text.len() + line.len() > self.budget_bytes() {
                break;
            }
            text += &line;
            hidden_edges -= 1;
        }
        if hidden_nodes + hidden_edges > 0 {
            let (nodes, edges) = (counted(hidden_nodes, "node"), counted(hidden_edges, "edge"));
            text += &format!("[!] TRUNCATED: {nodes} further out, and {edges} among these; raise the budget");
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

fn key(edge: &Edge) -> (NodeId, NodeId, graphflow_graph::Word) {
    (edge.source, edge.target, edge.relation)
}
