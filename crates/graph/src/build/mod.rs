//! Makes the graph of a snapshot, or opens the cached one if nothing that it was made from has changed.

mod code;
mod documents;
mod names;
mod nodes;

use std::path::Path;

use graphflow_index::{Derived, FileId, Snapshot};
use graphflow_resolve::Resolver;
use graphflow_resolve::edges::Edges;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::names::Names;
use self::nodes::{FileNodes, Nodes};
use crate::draft::Draft;
use crate::timing::timed;
use crate::{Confidence, Edge, Graph, NodeId, Word, communities};

const CACHE: Derived = Derived { name: "graph", version: env!("SOURCE_DIGEST") };

impl Graph {
    /// The graph of the resolver's snapshot. Uses the thread pool.
    pub fn of(resolver: &Resolver) -> Graph {
        let snapshot = resolver.snapshot();
        let (commit, (fingerprint, cached)) = timed("open", || {
            let open = || (fingerprint(resolver), snapshot.derived(&CACHE).and_then(Graph::decode));
            rayon::join(|| head(snapshot.root()), open)
        });
        let fingerprint = xxh3_64_with_seed(commit.as_deref().unwrap_or_default().as_bytes(), fingerprint);
        cached.filter(|graph| graph.header.fingerprint == fingerprint).unwrap_or_else(|| {
            let draft = draw(resolver, Draft::new(fingerprint, commit));
            timed("store", || {
                let blob = draft.encode();
                snapshot.keep_derived(&CACHE, blob.clone());
                Graph::decode(blob.into()).expect("it was just encoded")
            })
        })
    }
}

fn head(root: &Path) -> Option<String> {
    root.ancestors().find(|folder| folder.join(".git").exists())?;
    let output = graphflow_base::git::output(root, &["rev-parse", "--verify", "HEAD"]).ok()?;
    Some(String::from_utf8_lossy(&output).trim().to_owned())
}

fn fingerprint(resolver: &Resolver) -> u64 {
    let snapshot = resolver.snapshot();
    let code = xxh3_64_with_seed(CACHE.version.as_bytes(), Edges::fingerprint(resolver));
    documents_in(snapshot)
        .fold(code, |digest, file| xxh3_64_with_seed(&snapshot.content_hash(file).to_le_bytes(), digest))
}

fn documents_in(snapshot: &Snapshot) -> impl Iterator<Item = FileId> {
    snapshot.files().filter(|&file| snapshot.language(file).is_none() && snapshot.has_symbols(file))
}

fn draw(resolver: &Resolver, mut draft: Draft) -> Draft {
    let snapshot = resolver.snapshot();
    draft.header.skipped_files = snapshot.skipped().len();
    let edges = timed("resolve", || Edges::load(resolver));
    let files: Vec<FileId> = edges.files().iter().copied().chain(documents_in(snapshot)).collect();
    let nodes = timed("nodes", || Nodes::add_all(resolver, &edges, &files, &mut draft));
    timed("edges", || {
        let names = Names::new(snapshot, &nodes);
        let in_file = |file: &FileNodes| {
            let mut linker = Linker {
                resolver,
                edges: &edges,
                nodes: &nodes,
                names: &names,
                draft: &draft,
                file,
                found: Vec::new(),
            };
            linker.link_containers();
            if snapshot.language(file.file).is_some() {
                linker.link_code()
            } else {
                linker.link_document()
            }
            linker.found
        };
        draft.edges = nodes.files.par_iter().map(in_file).collect::<Vec<_>>().concat();
        names.link_unresolved(&edges, &nodes, &mut draft);
    });
    if draft.header.commit.is_some() {
        timed("history", || link_partners(snapshot, &nodes, &mut draft));
    }
    timed("sort", || draft.settle_edges());
    timed("communities", || communities::detect(&mut draft));
    draft
}

/// A history that git cannot give ties no files together.
fn link_partners(snapshot: &Snapshot, nodes: &Nodes, draft: &mut Draft) {
    let nodes_of = |path: &str| nodes.in_file(snapshot.file(path)?);
    for pair in graphflow_habits::History::of(snapshot.root()).unwrap_or_default().partners {
        if let (Some(file), Some(partner)) = (nodes_of(&pair.file), nodes_of(&pair.partner)) {
            draft.edges.push(file.edge(file.node, Word::CHANGES_WITH, partner.node, Confidence::Inferred, 0));
        }
    }
}

/// Finds the edges that are written in one file.
struct Linker<'a> {
    resolver: &'a Resolver<'a>,
    edges: &'a Edges,
    nodes: &'a Nodes,
    names: &'a Names<'a>,
    draft: &'a Draft,
    file: &'a FileNodes,
    found: Vec<Edge>,
}

impl Linker<'_> {
    fn link(&mut self, source: NodeId, relation: Word, target: NodeId, confidence: Confidence, at: u32) {
        self.found.push(self.file.edge(source, relation, target, confidence, at));
    }
}
