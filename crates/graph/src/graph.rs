//! A finished graph: flat tables in one blob, so that opening it decodes nothing.

use std::marker::PhantomData;
use std::ops::Range;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use zerocopy::{FromBytes, IntoBytes, TryFromBytes};

use crate::model::{Node, Part};
use crate::{Edge, NodeId, Word};

pub struct Graph {
    pub(crate) header: Header,
    text: Bytes,
    nodes: Table<Node>,
    /// Sorted.
    edges: Table<Edge>,
    outgoing_starts: Table<u32>,
    /// The positions of the edges, by target.
    incoming: Table<u32>,
    incoming_starts: Table<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Header {
    /// A digest of all that the graph was made from.
    pub(crate) fingerprint: u64,
    pub(crate) commit: Option<String>,
    pub(crate) skipped_files: usize,
    pub(crate) excluded_files: usize,
    pub(crate) words: Vec<String>,
    pub(crate) community_names: Vec<String>,
}

struct Table<Item>(Bytes, PhantomData<Item>);

impl<Item: TryFromBytes> Table<Item> {
    fn len(&self) -> usize {
        self.0.len() / size_of::<Item>()
    }

    fn get(&self, index: usize) -> Item {
        let item = Item::try_read_from_prefix(&self.0[index * size_of::<Item>()..]);
        item.map(|(item, _)| item).map_err(drop).expect("the index is in range and the cache is checksummed")
    }
}

impl Table<u32> {
    fn range(&self, node: NodeId) -> Range<usize> {
        self.get(node.index()) as usize..self.get(node.index() + 1) as usize
    }
}

impl Graph {
    pub(crate) fn encode(header: &Header, text: &str, nodes: &[Node], edges: &[Edge]) -> Vec<u8> {
        let outgoing_starts = starts(nodes.len(), edges.iter().map(|edge| edge.source.0));
        let (incoming_starts, incoming) = grouped(nodes.len(), edges.iter().map(|edge| edge.target.0).zip(0..));
        let header = serde_json::to_vec(header).expect("it holds only strings and numbers");
        let (nodes, edges, incoming) = (nodes.as_bytes(), edges.as_bytes(), incoming.as_bytes());
        let parts =
            [&header, text.as_bytes(), nodes, edges, outgoing_starts.as_bytes(), incoming, incoming_starts.as_bytes()];
        let lengths = parts.map(|part| part.len() as u64);
        [&[lengths.as_bytes()], &parts[..]].concat().concat()
    }

    pub(crate) fn decode(mut blob: Bytes) -> Option<Graph> {
        let (lengths, _) = <[u64; 7]>::read_from_prefix(&blob).ok()?;
        blob = blob.slice(size_of_val(&lengths)..);
        let [header, text, nodes, edges, outgoing_starts, incoming, incoming_starts] =
            lengths.map(|length| blob.split_to(length as usize));
        Some(Graph {
            header: serde_json::from_slice(&header).ok()?,
            text,
            nodes: Table(nodes, PhantomData),
            edges: Table(edges, PhantomData),
            outgoing_starts: Table(outgoing_starts, PhantomData),
            incoming: Table(incoming, PhantomData),
            incoming_starts: Table(incoming_starts, PhantomData),
        })
    }

    /// The commit that was checked out when it was made.
    pub fn commit(&self) -> Option<&str> {
        self.header.commit.as_deref()
    }

    /// How many files were too large or unreadable, and so are not in it.
    pub fn skipped_files(&self) -> usize {
        self.header.skipped_files
    }

    /// How many files an [`crate::EXCLUSION_FILE`] keeps out of it.
    pub fn excluded_files(&self) -> usize {
        self.header.excluded_files
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + Clone + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn edges(&self) -> impl ExactSizeIterator<Item = Edge> {
        (0..self.edges.len()).map(|position| self.edges.get(position))
    }

    pub fn outgoing(&self, node: NodeId) -> impl DoubleEndedIterator<Item = Edge> {
        self.outgoing_starts.range(node).map(|position| self.edges.get(position))
    }

    pub fn incoming(&self, node: NodeId) -> impl ExactSizeIterator<Item = Edge> {
        self.incoming_starts.range(node).map(|position| self.edges.get(self.incoming.get(position) as usize))
    }

    pub fn connections(&self, node: NodeId) -> impl Iterator<Item = Edge> {
        self.outgoing(node).chain(self.incoming(node))
    }

    pub fn degree(&self, node: NodeId) -> usize {
        self.outgoing_starts.range(node).len() + self.incoming_starts.range(node).len()
    }

    pub fn word(&self, word: Word) -> &str {
        &self.header.words[usize::from(word.0)]
    }

    /// What `gf_read` takes to show it.
    pub fn target(&self, node: NodeId) -> &str {
        let node = self.node(node);
        self.text(node.text_start..node.target_end)
    }

    /// Its id in `graph.json`: its target, unless another program chose one.
    pub fn id(&self, node: NodeId) -> &str {
        let record = self.node(node);
        Some(self.text(record.target_end..record.text_end)).filter(|id| !id.is_empty()).unwrap_or(self.target(node))
    }

    pub fn path(&self, node: NodeId) -> &str {
        let node = self.node(node);
        self.text(node.text_start..node.path_end)
    }

    /// Its name with its containers, or a file's own name.
    pub fn name(&self, node: NodeId) -> &str {
        let record = self.node(node);
        let name = self.text(record.path_end..record.target_end);
        if name.is_empty() { graphflow_index::name_of(self.path(node)) } else { without_marks(name) }
    }

    /// Its name as Graphify spells it: `cart.py`, `Cart`, `round()`, `.total()`.
    pub fn label(&self, node: NodeId) -> String {
        let (name, kind) = (self.name(node), self.kind(node));
        let own = name.rsplit('.').next().unwrap_or(name);
        match kind {
            Word::FUNCTION => format!("{own}()"),
            Word::METHOD | Word::CONSTRUCTOR => format!(".{own}()"),
            _ => name.to_owned(),
        }
    }

    pub fn kind(&self, node: NodeId) -> Word {
        self.node(node).kind
    }

    pub fn is_document(&self, node: NodeId) -> bool {
        self.node(node).part == Part::Document
    }

    pub fn is_test(&self, node: NodeId) -> bool {
        self.node(node).part == Part::Test
    }

    /// The line of its name, and its last.
    pub fn lines(&self, node: NodeId) -> (u32, u32) {
        let node = self.node(node);
        (node.line, node.last_line)
    }

    pub fn community_of(&self, node: NodeId) -> usize {
        self.node(node).community as usize
    }

    pub fn community_names(&self) -> &[String] {
        &self.header.community_names
    }

    /// How many uses of its name could not be resolved, and so may be uses of it.
    pub fn unresolved_uses(&self, node: NodeId) -> usize {
        self.node(node).unresolved.into()
    }

    /// The first node whose path does not sort before this one. Only a graph of our own is in that order.
    pub(crate) fn first_from(&self, path: &str) -> u32 {
        let (mut low, mut high) = (0, self.nodes.len() as u32);
        while low < high {
            let middle = low.midpoint(high);
            if self.path(NodeId(middle)) < path { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// Its target, unchecked as text, for a pass over every node.
    pub(crate) fn target_bytes(&self, node: NodeId) -> &[u8] {
        let node = self.node(node);
        &self.text[node.text_start as usize..node.target_end as usize]
    }

    fn node(&self, node: NodeId) -> Node {
        self.nodes.get(node.index())
    }

    fn text(&self, range: Range<u32>) -> &str {
        str::from_utf8(&self.text[range.start as usize..range.end as usize]).expect("it was written from text")
    }
}

/// `name` from `#name@12`.
pub(crate) fn without_marks(name: &str) -> &str {
    let name = name.strip_prefix('#').unwrap_or(name);
    name.rsplit_once('@').filter(|(_, line)| line.parse::<u32>().is_ok()).map_or(name, |(name, _)| name)
}

/// Where each key's run would start among the sorted keys, and where the last would end.
fn starts(key_count: usize, keys: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut starts = vec![0; key_count + 1];
    keys.for_each(|key| starts[key as usize + 1] += 1);
    (0..key_count).for_each(|key| starts[key + 1] += starts[key]);
    starts
}

/// A stable counting sort: the values in the order of their keys, with where each key's run starts.
pub(crate) fn grouped(key_count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> (Vec<u32>, Vec<u32>) {
    let starts = starts(key_count, pairs.clone().map(|(key, _)| key));
    let (mut next, mut values) = (starts.clone(), vec![0; starts[key_count] as usize]);
    for (key, value) in pairs {
        values[next[key as usize] as usize] = value;
        next[key as usize] += 1;
    }
    (starts, values)
}
