//! A graph that is being put together.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::graph::{Graph, Header, without_marks};
use crate::model::{Node, Part};
use crate::{Edge, NodeId, Word};

pub(crate) struct Draft {
    pub(crate) header: Header,
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
    text: String,
    words: FxHashMap<String, Word>,
}

pub(crate) struct NewNode<'a> {
    pub(crate) path: &'a str,
    /// Empty for a file.
    pub(crate) name: &'a str,
    pub(crate) foreign_id: &'a str,
    pub(crate) kind: &'a str,
    pub(crate) part: Part,
    pub(crate) lines: (u32, u32),
}

impl Draft {
    pub(crate) fn new(fingerprint: u64, commit: Option<String>) -> Draft {
        let header = Header { fingerprint, commit, ..Header::default() };
        let (nodes, edges, text, words) = Default::default();
        let mut draft = Draft { header, nodes, edges, text, words };
        Word::BUILT_IN.iter().for_each(|text| _ = draft.word(text));
        draft
    }

    pub(crate) fn word(&mut self, text: &str) -> Word {
        if let Some(&known) = self.words.get(text) {
            return known;
        }
        let Ok(word) = self.words.len().try_into().map(Word) else { return Word::NONE };
        self.words.insert(text.to_owned(), word);
        self.header.words.push(text.to_owned());
        word
    }

    pub(crate) fn add(&mut self, node: &NewNode) -> NodeId {
        let separator = if node.name.is_empty() || node.path.is_empty() { "" } else { "#" };
        let [text_start, path_end, _, target_end, text_end] = ["", node.path, separator, node.name, node.foreign_id]
            .map(|part| {
                self.text += part;
                self.text.len() as u32
            });
        let (kind, (line, last_line)) = (self.word(node.kind), node.lines);
        let (community, unresolved) = (0, 0);
        self.nodes.push(Node {
            text_start,
            path_end,
            target_end,
            text_end,
            line,
            last_line,
            community,
            part: node.part,
            kind,
            unresolved,
        });
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub(crate) fn path(&self, node: NodeId) -> &str {
        let node = &self.nodes[node.index()];
        &self.text[node.text_start as usize..node.path_end as usize]
    }

    /// With its containers; empty for a file.
    pub(crate) fn name(&self, node: NodeId) -> &str {
        let node = &self.nodes[node.index()];
        without_marks(&self.text[node.path_end as usize..node.target_end as usize])
    }

    /// Leaves the surest and earliest edge of each relation between two nodes, and none from a node to itself.
    pub(crate) fn settle_edges(&mut self) {
        self.edges.retain(|edge| edge.source != edge.target);
        self.edges.par_sort_unstable_by_key(|edge| {
            (edge.source, edge.target, edge.relation, edge.confidence, edge.file, edge.line, edge.context)
        });
        self.edges.dedup_by_key(|edge| (edge.source, edge.target, edge.relation));
    }

    pub(crate) fn encode(self) -> Vec<u8> {
        Graph::encode(&self.header, &self.text, &self.nodes, &self.edges)
    }
}
