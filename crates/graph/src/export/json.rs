//! `graph.json`: NetworkX's node-link form, with Graphify's fields.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::{Confidence, Edge, Graph, NodeId};

pub(super) const SIGNATURE: &str = r#"{"graph":{"generator":"graphflow","#;

#[derive(Serialize)]
struct SavedNode<'a> {
    id: &'a str,
    norm_label: String,
    label: String,
    kind: &'a str,
    file_type: &'a str,
    source_file: &'a str,
    source_location: Location,
    end_line: u32,
    community: usize,
    community_name: &'a str,
}

#[derive(Serialize)]
struct SavedLink<'a> {
    source: &'a str,
    target: &'a str,
    relation: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    context: &'a str,
    confidence: &'a str,
    confidence_score: f32,
    source_file: &'a str,
    source_location: Location,
    weight: u8,
}

struct Location(u32);

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("L{}", self.0))
    }
}

/// How the file of this graph, and of no other, begins.
pub(super) fn opening(graph: &Graph) -> String {
    format!(r#"{SIGNATURE}"fingerprint":"{:016x}","schema_version":1}},"#, graph.header.fingerprint)
}

pub(super) fn write(graph: &Graph, out: &mut impl Write) -> io::Result<()> {
    let (opening, commit) = (opening(graph), serde_json::json!(graph.commit()));
    write!(
        out,
        r#"{opening}"directed":false,"multigraph":false,"built_at_commit":{commit},"hyperedges":[],"nodes":["#
    )?;
    write_lines(out, graph.nodes().map(|node| saved_node(graph, node)))?;
    out.write_all(b"],\"links\":[")?;
    // A reader that keeps one link for a pair keeps the last, so the most telling goes there.
    write_lines(out, graph.nodes().flat_map(|node| graph.outgoing(node).rev()).map(|edge| saved_link(graph, edge)))?;
    out.write_all(b"]}\n")
}

fn write_lines(out: &mut impl Write, items: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
    for (position, item) in items.enumerate() {
        out.write_all(if position == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &item)?;
    }
    out.write_all(b"\n")
}

fn saved_node(graph: &Graph, node: NodeId) -> SavedNode<'_> {
    let (label, (line, end_line), community) = (graph.label(node), graph.lines(node), graph.community_of(node));
    SavedNode {
        id: graph.id(node),
        norm_label: label.to_lowercase(),
        label,
        kind: graph.word(graph.kind(node)),
        file_type: if graph.is_document(node) { "document" } else { "code" },
        source_file: graph.path(node),
        source_location: Location(line),
        end_line,
        community,
        community_name: &graph.community_names()[community],
    }
}

fn saved_link(graph: &Graph, edge: Edge) -> SavedLink<'_> {
    SavedLink {
        source: graph.id(edge.source),
        target: graph.id(edge.target),
        relation: graph.word(edge.relation),
        context: graph.word(edge.context),
        confidence: edge.confidence.label(),
        confidence_score: match edge.confidence {
            Confidence::Extracted => 1.0,
            Confidence::Inferred => 0.85,
            Confidence::Ambiguous => 0.2,
        },
        source_file: graph.path(edge.file),
        source_location: Location(edge.line),
        weight: 1,
    }
}
