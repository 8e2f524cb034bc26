//! Symbols by their own name, for the edges that only a name suggests.

use graphflow_index::{FileId, Snapshot};
use graphflow_resolve::edges::Edges;
use graphflow_syntax::{DefKind, Language, Role};
use rustc_hash::FxHashMap;

use super::nodes::Nodes;
use crate::draft::Draft;
use crate::{Confidence, NodeId, Word};

pub(super) struct Names<'a> {
    snapshot: &'a Snapshot,
    bearers: FxHashMap<&'a str, Vec<(FileId, NodeId)>>,
}

impl<'a> Names<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, nodes: &Nodes) -> Names<'a> {
        let mut bearers = FxHashMap::<_, Vec<_>>::default();
        for file in &nodes.files {
            let facts = snapshot.facts(file.file);
            let is_code = |def| !matches!(facts.def(def).kind, DefKind::Section | DefKind::Test);
            for &(def, node) in file.own.iter().filter(|&&(def, _)| is_code(def)) {
                bearers.entry(facts.def_name(def)).or_default().push((file.file, node));
            }
        }
        Names { snapshot, bearers }
    }

    /// The symbol that `total` or `Cart.total` means, if only one can be meant.
    pub(super) fn only(&self, draft: &Draft, written: &str) -> Option<NodeId> {
        let dotted = written.replace("::", ".");
        let bearers = self.bearers.get(dotted.rsplit('.').next()?)?.iter().map(|&(_, node)| node);
        let ends_with =
            |long: &str, end: &str| long.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        let mut fitting = bearers.filter(|&node| ends_with(draft.name(node), &dotted));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    /// Counts the unresolved uses of each name. A call gets an ambiguous edge if only one function has its name.
    pub(super) fn link_unresolved(&self, edges: &Edges, nodes: &Nodes, draft: &mut Draft) {
        let family = |file| self.snapshot.language(file).map(Language::family);
        for (name, bearers) in &self.bearers {
            let uses: Vec<_> = edges.unresolved(name).collect();
            for &(_, node) in bearers {
                draft.nodes[node.index()].unresolved = uses.len().try_into().unwrap_or(u16::MAX);
            }
            let &[(home, target)] = &bearers[..] else { continue };
            let is_callable = draft.nodes[target.index()].kind.is_callable();
            for used in
                uses.iter().filter(|used| is_callable && used.role == Role::Call && family(used.file) == family(home))
            {
                let Some(file) = nodes.in_file(used.file) else { continue };
                let source = file.around(self.snapshot.facts(used.file), used.source);
                draft.edges.push(file.edge(source, Word::CALLS, target, Confidence::Ambiguous, used.at));
            }
        }
    }
}
