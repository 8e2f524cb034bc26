//! Leiden's method for modularity (Traag, Waltman and van Eck, 2019), with greedy refinement and a fixed seed.
//!
//! Weights and gains are integers, so every machine finds the same communities, and each of them is connected.

use std::collections::VecDeque;

use crate::graph::grouped;

/// Each pass starts from the last one's result, and gains less than it did.
const PASSES: usize = 3;
const SEED: u64 = 42;

/// An undirected graph, each link listed at both ends.
struct Network {
    starts: Vec<u32>,
    /// A neighbour and a weight.
    links: Vec<(u32, u32)>,
    /// By node: the weight of its links, those that aggregation has hidden inside it included.
    strengths: Vec<i64>,
    total_strength: i64,
}

/// The weight from one node to each of the groups around it.
struct Tally {
    weights: Vec<u32>,
    touched: Vec<u32>,
}

/// The community of each node, numbered from 0. `pairs` are distinct.
pub fn partition(node_count: usize, pairs: &[(u32, u32)]) -> Vec<u32> {
    let both_ways = pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
    let (starts, neighbours) = grouped(node_count, both_ways);
    let strengths = starts.windows(2).map(|run| i64::from(run[1] - run[0])).collect();
    let links = neighbours.into_iter().map(|neighbour| (neighbour, 1)).collect();
    let network = Network { starts, links, strengths, total_strength: 2 * pairs.len() as i64 };
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut communities = (0..PASSES).fold(network.nodes().collect(), |start, _| network.improve(start, &mut random));
    renumber(&mut communities);
    communities
}

impl Network {
    fn nodes(&self) -> std::ops::Range<u32> {
        0..self.strengths.len() as u32
    }

    fn links_of(&self, node: u32) -> impl Iterator<Item = (u32, u32)> {
        self.links[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize].iter().copied()
    }

    fn improve(&self, mut communities: Vec<u32>, random: &mut fastrand::Rng) -> Vec<u32> {
        let mut order: Vec<u32> = self.nodes().collect();
        random.shuffle(&mut order);
        self.move_nodes(&mut communities, &order);
        let mut parts = self.refine(&communities, &order);
        let part_count = renumber(&mut parts);
        if part_count == parts.len() {
            return parts;
        }
        let mut start = vec![0; part_count];
        parts.iter().zip(&communities).for_each(|(&part, &community)| start[part as usize] = community);
        renumber(&mut start);
        let coarse = self.aggregate(&parts, part_count).improve(start, random);
        parts.iter().map(|&part| coarse[part as usize]).collect()
    }

    /// Moves each node to its best community, and looks again at the neighbours of one that moved.
    fn move_nodes(&self, communities: &mut [u32], order: &[u32]) {
        let mut totals = self.totals(communities);
        let mut vacant: Vec<u32> = self.nodes().collect();
        let mut is_taken = vec![false; order.len()];
        communities.iter().for_each(|&community| is_taken[community as usize] = true);
        vacant.retain(|&community| !is_taken[community as usize]);
        let (mut queue, mut is_queued) = (VecDeque::from(order.to_vec()), vec![true; order.len()]);
        let mut tally = Tally::new(order.len());
        while let Some(node) = queue.pop_front() {
            is_queued[node as usize] = false;
            let (old, strength) = (communities[node as usize], self.strengths[node as usize]);
            totals[old as usize] -= strength;
            tally.fill(self.links_of(node).map(|(other, weight)| (communities[other as usize], weight)));
            let (best, gain) = self.best_group(node, old, &tally, &totals);
            let new = if gain < 0 { vacant.pop().unwrap_or(best) } else { best };
            totals[new as usize] += strength;
            communities[node as usize] = new;
            if new == old {
                continue;
            }
            vacant.extend((totals[old as usize] == 0).then_some(old));
            for (other, _) in self.links_of(node).filter(|&(other, _)| communities[other as usize] != new) {
                if !std::mem::replace(&mut is_queued[other as usize], true) {
                    queue.push_back(other);
                }
            }
        }
    }

    /// Splits each community into connected parts, by letting each node that is still alone join one.
    fn refine(&self, communities: &[u32], order: &[u32]) -> Vec<u32> {
        let (mut parts, mut totals): (Vec<u32>, _) = (self.nodes().collect(), self.strengths.clone());
        let mut tally = Tally::new(order.len());
        for &node in order {
            let (at, strength) = (node as usize, self.strengths[node as usize]);
            if parts[at] != node || totals[at] != strength {
                continue;
            }
            let inside = self.links_of(node).filter(|&(other, _)| communities[other as usize] == communities[at]);
            tally.fill(inside.map(|(other, weight)| (parts[other as usize], weight)));
            totals[at] = 0;
            parts[at] = self.best_group(node, node, &tally, &totals).0;
            totals[parts[at] as usize] += strength;
        }
        parts
    }

    /// With the gain in modularity, scaled. The node is in none of `totals`, and a tie leaves it where it is.
    fn best_group(&self, node: u32, own: u32, tally: &Tally, totals: &[i64]) -> (u32, i64) {
        let gain = |group: u32| {
            i64::from(tally.weights[group as usize]) * self.total_strength
                - self.strengths[node as usize] * totals[group as usize]
        };
        let candidates = tally.touched.iter().map(|&group| (group, gain(group)));
        candidates.fold((own, gain(own)), |best, candidate| if candidate.1 > best.1 { candidate } else { best })
    }

    fn totals(&self, groups: &[u32]) -> Vec<i64> {
        let mut totals = vec![0; groups.len()];
        groups.iter().zip(&self.strengths).for_each(|(&group, strength)| totals[group as usize] += strength);
        totals
    }

    /// The network whose nodes are the parts.
    fn aggregate(&self, parts: &[u32], part_count: usize) -> Network {
        let (member_starts, members) = grouped(part_count, parts.iter().copied().zip(0..));
        let (mut starts, mut links, mut tally) = (vec![0], Vec::new(), Tally::new(part_count));
        for (run, part) in member_starts.windows(2).zip(0..) {
            let all = members[run[0] as usize..run[1] as usize].iter().flat_map(|&member| self.links_of(member));
            tally.fill(all.map(|(other, weight)| (parts[other as usize], weight)).filter(|&(other, _)| other != part));
            links.extend(tally.touched.iter().map(|&other| (other, tally.weights[other as usize])));
            starts.push(links.len() as u32);
        }
        let mut strengths = self.totals(parts);
        strengths.truncate(part_count);
        Network { starts, links, strengths, total_strength: self.total_strength }
    }
}

impl Tally {
    fn new(group_count: usize) -> Tally {
        Tally { weights: vec![0; group_count], touched: Vec::new() }
    }

    fn fill(&mut self, links: impl Iterator<Item = (u32, u32)>) {
        self.touched.drain(..).for_each(|group| self.weights[group as usize] = 0);
        links.for_each(|(group, weight)| {
            if self.weights[group as usize] == 0 {
                self.touched.push(group);
            }
            self.weights[group as usize] += weight;
        });
    }
}

/// Numbers the groups from 0 in the order of their first members, and counts them.
fn renumber(groups: &mut [u32]) -> usize {
    let mut numbers = vec![None; groups.iter().max().map_or(0, |&last| last as usize + 1)];
    let mut count = 0;
    for group in groups {
        *group = *numbers[*group as usize].get_or_insert_with(|| {
            count += 1;
            count - 1
        });
    }
    count as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_of_cliques_falls_into_its_cliques() {
        let inside = (0..30).flat_map(|one| (one + 1..one / 5 * 5 + 5).map(move |other| (one, other)));
        let bridges = (0..6).map(|clique| (clique * 5, (clique * 5 + 6) % 30));
        let pairs: Vec<_> = inside.chain(bridges).collect();
        assert_eq!(partition(31, &pairs), (0..31).map(|node| node / 5).collect::<Vec<_>>());
    }

    #[test]
    fn nodes_with_no_link_stay_apart() {
        assert_eq!(partition(3, &[]), [0, 1, 2]);
        assert!(partition(0, &[]).is_empty());
    }
}
