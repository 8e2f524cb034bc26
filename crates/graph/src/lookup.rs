//! From what a user typed to nodes.

use std::cmp::Reverse;

use graphflow_read::{Found, Question, Search, Section};
use graphflow_resolve::{Resolver, Symbol};

use crate::walk::breadth_first;
use crate::{Graph, NodeId, Word};

impl Graph {
    /// The nodes that a target, an id, a name or one of Graphify's labels can mean, the best connected first.
    pub fn find(&self, resolver: Option<&Resolver>, text: &str) -> Vec<NodeId> {
        let text = text.trim();
        let readings: [&dyn Fn() -> Vec<NodeId>; 7] = [
            &|| self.filtered(|node| self.target_bytes(node) == text.as_bytes()),
            &|| self.named(text, |_| true),
            // Graphify's spelling of a symbol in a file.
            &|| {
                text.split_once("::")
                    .map_or(Vec::new(), |(path, label)| self.named(label, |node| self.path(node) == path))
            },
            &|| resolver.map_or(Vec::new(), |resolver| self.read_as_target(resolver, text)),
            &|| self.filtered(|node| self.id(node) == text || (text.contains('_') && self.slug(node) == text)),
            &|| self.inherited(text),
            &|| self.filtered(|node| self.label(node).trim_matches(['.', '(', ')']).eq_ignore_ascii_case(bare(text))),
        ];
        let mut found = readings.iter().map(|reading| reading()).find(|found| !found.is_empty()).unwrap_or_default();
        found.sort_by_key(|&node| (self.is_test(node), Reverse(self.degree(node)), node));
        found.dedup();
        found
    }

    /// The id that Graphify would give it, such as `src_cart_cart_total`.
    fn slug(&self, node: NodeId) -> String {
        let path = self.path(node);
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let name = if self.kind(node) == Word::FILE { "" } else { self.name(node) };
        let words = [stem, name].into_iter().flat_map(|part| part.split(|letter: char| !letter.is_alphanumeric()));
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase()
    }

    /// For `Child.member`, that member of the nearest base that has one.
    fn inherited(&self, text: &str) -> Vec<NodeId> {
        let Some((owner, member)) = bare(text).rsplit_once('.') else { return Vec::new() };
        let bases =
            |node| self.outgoing(node).filter(|edge| [Word::INHERITS, Word::IMPLEMENTS].contains(&edge.relation));
        let members_of = |base: NodeId| -> Vec<NodeId> {
            let members = self.outgoing(base).filter(|edge| edge.relation.is_containment()).map(|edge| edge.target);
            members.filter(|&node| self.name(node).rsplit('.').next() == Some(member)).collect()
        };
        let nearest = |child| {
            let ancestors = breadth_first(&[child], u32::MAX, None, bases);
            ancestors.iter().map(|step| members_of(step.node)).find(|members| !members.is_empty())
        };
        self.named(owner, |_| true).into_iter().filter_map(nearest).flatten().collect()
    }

    /// By the end of a name or a path. Code hides documents, a whole name hides a part, and a type its constructor.
    fn named(&self, text: &str, is_in_scope: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        let name = bare(text).replace("::", ".");
        let mut found = self.filtered(|node| {
            let target = self.target_bytes(node);
            let marked = target.iter().rposition(|byte| !byte.is_ascii_digit()).filter(|&at| target[at] == b'@');
            let before = target[..marked.unwrap_or(target.len())].strip_suffix(name.as_bytes());
            before.is_some_and(|before| match before.last() {
                Some(b'.') => self.kind(node) != Word::FILE,
                Some(byte) => b"#/".contains(byte),
                None => true,
            })
        });
        found.retain(|&node| is_in_scope(node));
        prefer(&mut found, |node| !self.is_document(node));
        prefer(&mut found, |node| !text.ends_with("()") || self.kind(node).is_callable());
        prefer(&mut found, |node| text.starts_with('.') != (self.name(node) == name));
        found
    }

    fn read_as_target(&self, resolver: &Resolver, text: &str) -> Vec<NodeId> {
        let path = |file| resolver.snapshot().path(file);
        match graphflow_read::find(resolver, text) {
            Ok(Found::Symbols(symbols)) => {
                symbols.into_iter().filter_map(|symbol| self.node_of(resolver, symbol)).collect()
            }
            Ok(Found::File(file)) => self.in_file(path(file)).take(1).collect(),
            Ok(Found::Lines { file, first, .. }) => self.at(path(file), first).into_iter().collect(),
            Ok(Found::Files { .. }) | Err(_) => Vec::new(),
        }
    }

    /// The nodes that best answer a question: by `gf_read`'s search, or with no workspace by the words of their names.
    pub fn search(&self, resolver: Option<&Resolver>, question: &str, count: usize) -> Vec<NodeId> {
        let Some(resolver) = resolver else { return self.with_words(question, count) };
        let search = Search { query: question.to_owned(), within: Vec::new(), count: Some(count), most_sliced: count };
        let sections = graphflow_read::read(resolver, &Question::Search(search), || false);
        let hits =
            sections.into_iter().filter_map(|section| if let Section::Hit(hit) = section { Some(hit) } else { None });
        hits.filter_map(|hit| self.node_of(resolver, hit)).collect()
    }

    /// A word is worth more the fewer names hold it.
    fn with_words(&self, question: &str, count: usize) -> Vec<NodeId> {
        let names: Vec<String> = self.nodes().map(|node| self.name(node).to_lowercase()).collect();
        let mut scores = vec![0.0; names.len()];
        let question = question.to_lowercase();
        for word in question.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 2) {
            let holders = self.filtered(|node| names[node.index()].contains(word));
            let worth = (1.0 + names.len() as f64 / holders.len() as f64).ln();
            for at in holders.into_iter().map(NodeId::index) {
                scores[at] += worth * (word.len() as f64 / names[at].len() as f64).sqrt();
            }
        }
        let mut found = self.filtered(|node| scores[node.index()] > 0.0);
        found.sort_by(|one, other| scores[other.index()].total_cmp(&scores[one.index()]));
        found.truncate(count);
        found
    }

    /// The node of a symbol or of its twin.
    pub(crate) fn node_of(&self, resolver: &Resolver, symbol: Symbol) -> Option<NodeId> {
        let snapshot = resolver.snapshot();
        let own = |symbol: Symbol| {
            let (line, name) =
                (graphflow_read::place_of(snapshot, symbol).line, snapshot.facts(symbol.file).def_name(symbol.def));
            let mut symbols = self.in_file(snapshot.path(symbol.file)).skip(1);
            symbols.find(|&node| self.lines(node).0 == line && self.name(node).ends_with(name))
        };
        own(symbol).or_else(|| resolver.twins(symbol).into_iter().find_map(own))
    }

    /// The innermost node that holds a line.
    pub(crate) fn at(&self, path: &str, line: u32) -> Option<NodeId> {
        self.in_file(path).filter(|&node| (self.lines(node).0..=self.lines(node).1).contains(&line)).last()
    }

    /// In a graph of our own: the file, then its symbols in source order.
    pub(crate) fn in_file(&self, path: &str) -> impl Iterator<Item = NodeId> {
        (self.first_from(path)..self.nodes().len() as u32).map(NodeId).take_while(move |&node| self.path(node) == path)
    }

    fn filtered(&self, is_wanted: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        self.nodes().filter(|&node| is_wanted(node)).collect()
    }
}

/// `total` from `.total()`.
pub(crate) fn bare(label: &str) -> &str {
    label.strip_suffix("()").map_or(label, |name| name.trim_start_matches('.'))
}

fn prefer(nodes: &mut Vec<NodeId>, is_better: impl Fn(NodeId) -> bool) {
    if nodes.iter().any(|&node| is_better(node)) {
        nodes.retain(|&node| is_better(node));
    }
}
