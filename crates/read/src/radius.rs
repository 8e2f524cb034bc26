//! A symbol's uses, in the order in which a reader wants them.

use graphflow_index::{FileId, Snapshot, is_test_path};
use graphflow_resolve::{Certainty, Reference};
use graphflow_syntax::Role;

/// The parts of a blast radius, in order. `Imports` are resolved uses too, but say the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Resolved,
    Possible,
    Imports,
    Mentions,
}

impl Tier {
    pub const ALL: [Tier; 4] = [Tier::Resolved, Tier::Possible, Tier::Imports, Tier::Mentions];

    fn of(reference: &Reference) -> Tier {
        match reference.certainty {
            Certainty::Resolved if reference.role == Role::Import => Tier::Imports,
            Certainty::Resolved => Tier::Resolved,
            Certainty::Possible => Tier::Possible,
            Certainty::Mention => Tier::Mentions,
        }
    }
}

pub struct BlastRadius {
    tiers: [Vec<Reference>; 4],
    /// The files in which the name stands in code that did not parse.
    pub partly_parsed: Vec<FileId>,
}

impl BlastRadius {
    /// Keeps the resolver's order within each tier, but with tests last.
    pub(crate) fn new(snapshot: &Snapshot, references: &[Reference]) -> BlastRadius {
        let mut runs: Vec<_> = references.chunk_by(|left, right| left.file == right.file).collect();
        runs.sort_by_cached_key(|run| is_test_path(snapshot.path(run[0].file)));
        let mut tiers: [Vec<Reference>; 4] = Default::default();
        runs.into_iter().flatten().for_each(|reference| tiers[Tier::of(reference) as usize].push(reference.clone()));

        let is_unparsed = |reference: &&Reference| {
            snapshot.facts(reference.file).errors().iter().any(|error| error.contains(reference.token.start))
        };
        let unparsed = tiers[Tier::Possible as usize].iter().filter(is_unparsed);
        let mut partly_parsed: Vec<_> = unparsed.map(|reference| reference.file).collect();
        partly_parsed.sort_unstable();
        partly_parsed.dedup();
        BlastRadius { tiers, partly_parsed }
    }

    pub fn tier(&self, tier: Tier) -> &[Reference] {
        &self.tiers[tier as usize]
    }

    pub fn count(&self) -> usize {
        self.tiers.iter().map(Vec::len).sum()
    }
}
