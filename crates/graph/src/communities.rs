//! Communities: finding them and listing them.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::draft::Draft;
use crate::{Graph, NodeId, leiden, naming};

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

pub(crate) fn name_all(draft: &mut Draft) {
    let groups = members_by_group(draft.nodes.iter().map(|node| node.community));
    draft.header.community_names = naming::names(draft, &groups);
}

fn members_by_group(groups: impl Iterator<Item = u32>) -> Vec<Vec<NodeId>> {
    let mut members = Vec::new();
    for (group, node) in groups.zip(0..) {
        members.resize(members.len().max(group as usize + 1), Vec::new());
        members[group as usize].push(NodeId(node));
    }
    members
}
