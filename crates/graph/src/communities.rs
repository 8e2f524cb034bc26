//! Communities: finding them, naming them and listing them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use graphflow_index::{folder_of, is_test_path, name_of};
use rayon::prelude::*;

use crate::draft::Draft;
use crate::{Confidence, Graph, NodeId, Word, leiden};

pub struct Community<'a> {
    pub name: &'a str,
    /// The best connected first.
    pub members: Vec<NodeId>,
    /// The share of its members' edges that stay inside it.
    pub cohesion: f64,
}

impl Graph {
    /// By number.
    pub fn communities(&self) -> Vec<Community<'_>> {
        let mut members = vec![Vec::new(); self.community_names().len()];
        self.nodes().for_each(|node| members[self.community_of(node)].push(node));
        let describe = |(mut members, name): (Vec<NodeId>, _)| {
            members.sort_by_cached_key(|&node| Reverse(self.degree(node)));
            let (mut inside, mut all) = (0, 0);
            for edge in members.iter().flat_map(|&node| self.connections(node)) {
                inside += u32::from(self.community_of(edge.source) == self.community_of(edge.target));
                all += 1;
            }
            Community { name, members, cohesion: f64::from(inside) / f64::from(all.max(1)) }
        };
        members.into_par_iter().zip(self.community_names().par_iter().map(String::as_str)).map(describe).collect()
    }
}

/// Numbers them from the largest down. Each pair of linked nodes weighs the same.
pub(crate) fn detect(draft: &mut Draft) {
    let ends = draft.edges.iter().map(|edge| (edge.source.min(edge.target).0, edge.source.max(edge.target).0));
    let mut pairs: Vec<_> = ends.collect();
    pairs.par_sort_unstable();
    pairs.dedup();
    let found = leiden::partition(draft.nodes.len(), &pairs);
    let mut groups = members_by_group(found.into_iter());
    groups.sort_by_key(|members| Reverse(members.len()));
    for (members, number) in groups.iter().zip(0..) {
        members.iter().for_each(|node| draft.nodes[node.index()].community = number);
    }
    name_all(draft);
}

/// Each is named for the folder that holds most of it and for its best connected symbol. Tests count last.
pub(crate) fn name_all(draft: &mut Draft) {
    let mut degrees = vec![0_u32; draft.nodes.len()];
    for edge in draft.edges.iter().filter(|edge| edge.confidence != Confidence::Ambiguous) {
        degrees[edge.source.index()] += 1;
        degrees[edge.target.index()] += 1;
    }
    let name = |members: &Vec<NodeId>| {
        let mut folders = BTreeMap::<&str, usize>::new();
        for file in members.chunk_by(|&one, &other| draft.path(one) == draft.path(other)) {
            let path = draft.path(file[0]);
            *folders.entry(folder_of(path)).or_default() += file.len() * if is_test_path(path) { 1 } else { 8 };
        }
        let folder = folders.into_iter().min_by_key(|&(_, weight)| Reverse(weight))?.0;
        let rank = |&&node: &&NodeId| (draft.nodes[node.index()].kind == Word::FILE, Reverse(degrees[node.index()]));
        let hub = *members.iter().filter(|&&node| folder_of(draft.path(node)) == folder).min_by_key(rank)?;
        let hub = Some(draft.name(hub)).filter(|name| !name.is_empty()).unwrap_or(name_of(draft.path(hub)));
        Some(if folder.is_empty() { hub.to_owned() } else { format!("{folder}: {hub}") })
    };
    let groups = members_by_group(draft.nodes.iter().map(|node| node.community));
    let names = groups.par_iter().map(|members| name(members).unwrap_or_default()).collect();
    draft.header.community_names = names;
}

fn members_by_group(groups: impl Iterator<Item = u32>) -> Vec<Vec<NodeId>> {
    let mut members = Vec::new();
    for (group, node) in groups.zip(0..) {
        members.resize(members.len().max(group as usize + 1), Vec::new());
        members[group as usize].push(NodeId(node));
    }
    members
}
