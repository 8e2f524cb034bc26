//! `prs`: the open pull requests, what each touches, and where they overlap.

use std::collections::BTreeSet;

use graphflow_graph::GraphError;
use graphflow_graph::impact::Impact;
use graphflow_graph::pulls::{GitHub, MAX_LISTED, Patch, Pull};
use graphflow_resolve::Resolver;
use serde_json::{Value, json};

use super::impact::reach;
use super::{DEFAULT_BUDGET, View};
use crate::wording::{first_few, visible};
use crate::{Context, Engine, Reply, Status};

/// Each diff costs requests, of which GitHub allows only so many.
const LISTED_PULLS: usize = 100;
const LISTED_OVERLAPS: usize = 30;
const LISTED_NAMES: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Pulls {
    /// One pull request in depth, instead of the list.
    pub number: Option<u32>,
    /// The branch that they should target, if not the repository's default.
    pub base: Option<String>,
    pub repository: Option<String>,
    /// Add what each touches, and where they overlap.
    pub with_impact: bool,
    /// Add the worktree in which each is checked out.
    pub with_worktrees: bool,
}

struct Listing {
    base: String,
    pulls: Vec<Pull>,
    worktrees: Vec<(String, String)>,
}

/// What one pull request touches, or why that is not known.
type Footprint = Result<(BTreeSet<String>, Impact), String>;

impl Engine {
    pub fn pulls(&self, request: &Pulls, context: &Context) -> Reply {
        let github = GitHub { root: self.root(), repository: request.repository.as_deref() };
        let reply = match request.number {
            Some(number) => self.one_pull(&github, number, context),
            None => self.all_pulls(&github, request, context),
        };
        reply.unwrap_or_else(|error| Reply::error(context.format, error))
    }

    fn one_pull(&self, github: &GitHub, number: u32, context: &Context) -> Result<Reply, GraphError> {
        let pull = github.pull(number)?;
        let patch = github.patches(std::slice::from_ref(&pull)).remove(0)?;
        Ok(self.with_view(context, DEFAULT_BUDGET, |view, resolver| {
            let (impact, json) = view.impact(resolver, &patch.changes(resolver.snapshot()), "Not in this checkout")?;
            let text = || {
                format!(
                    "PR #{number}: {}\n{} base={}\n{impact}",
                    visible(&pull.title),
                    facts(&pull),
                    pull.base_ref_name
                )
            };
            Ok(view.reply(text, || json!({"pull": pull_json(&pull, &pull.base_ref_name), "impact": json})))
        }))
    }

    fn all_pulls(&self, github: &GitHub, request: &Pulls, context: &Context) -> Result<Reply, GraphError> {
        let pulls = github.open_pulls()?;
        let base = request.base.clone().map_or_else(|| github.default_branch(), Ok)?;
        let listing =
            Listing { base, pulls, worktrees: if request.with_worktrees { github.worktrees() } else { Vec::new() } };
        if !request.with_impact {
            return Ok(Reply::new(
                context.format,
                Status::Done,
                || listing.text(&[]),
                || json!({"pulls": listing.json(&[])}),
            ));
        }
        let patches = github.patches(listing.newest());
        Ok(self.with_view(context, DEFAULT_BUDGET, |view, resolver| {
            let footprints: Vec<_> = patches.iter().map(|patch| view.footprint(resolver, patch)).collect();
            let overlaps = view.overlaps(&listing.pulls, &footprints);
            let text = || {
                let lines: String = overlaps.iter().take(LISTED_OVERLAPS).map(Overlap::line).collect();
                let cut = if overlaps.len() > LISTED_OVERLAPS {
                    format!(", the first {LISTED_OVERLAPS}")
                } else {
                    String::new()
                };
                format!("{}Overlaps ({}{cut}):\n{lines}", listing.text(&footprints), overlaps.len())
            };
            Ok(view.reply(text, || json!({"pulls": listing.json(&footprints), "overlaps": overlaps})))
        }))
    }
}

#[derive(serde::Serialize)]
struct Overlap<'a> {
    pulls: [u32; 2],
    /// Changed by both.
    symbols: Vec<&'a str>,
    /// Changed by one, and depending on what the other changes.
    dependents: Vec<&'a str>,
    files: Vec<&'a String>,
}

impl View<'_> {
    fn footprint(&self, resolver: &Resolver, patch: &Result<Patch, GraphError>) -> Footprint {
        let changes = patch.as_ref().map_err(ToString::to_string)?.changes(resolver.snapshot());
        Ok((changes.0.keys().cloned().collect(), Impact::of(self.graph, resolver, &changes)))
    }

    /// Those that change the same symbols first.
    fn overlaps<'a>(&'a self, pulls: &[Pull], footprints: &'a [Footprint]) -> Vec<Overlap<'a>> {
        let known: Vec<_> = pulls
            .iter()
            .zip(footprints)
            .filter_map(|(pull, footprint)| Some((pull.number, footprint.as_ref().ok()?)))
            .collect();
        let changed_by =
            |impact: &Impact, node| impact.changed.binary_search(&node).is_ok().then(|| self.graph.target(node));
        let mut overlaps = Vec::new();
        for (position, &(number, (files, impact))) in known.iter().enumerate() {
            for &(other_number, (other_files, other)) in &known[position + 1..] {
                let one_way = impact.dependents.iter().filter_map(|step| changed_by(other, step.node));
                let other_way = other.dependents.iter().filter_map(|step| changed_by(impact, step.node));
                let overlap = Overlap {
                    pulls: [number, other_number],
                    symbols: impact.changed.iter().filter_map(|&node| changed_by(other, node)).collect(),
                    dependents: one_way.chain(other_way).collect(),
                    files: files.intersection(other_files).collect(),
                };
                overlaps.extend(
                    Some(overlap).filter(|overlap| !overlap.files.is_empty() || !overlap.dependents.is_empty()),
                );
            }
        }
        overlaps.sort_by_key(|overlap| std::cmp::Reverse((overlap.symbols.len(), overlap.dependents.len())));
        overlaps
    }
}

impl Overlap<'_> {
    fn line(&self) -> String {
        let what = match (&self.symbols[..], &self.dependents[..]) {
            ([], []) => format!("both change other parts of {}", first_few(&self.files, LISTED_NAMES)),
            ([], dependents) => {
                format!("one changes {}, which depends on the other's change", first_few(dependents, LISTED_NAMES))
            }
            (symbols, _) => format!("both change {}", first_few(symbols, LISTED_NAMES)),
        };
        format!("- #{} and #{}: {what}\n", self.pulls[0], self.pulls[1])
    }
}

impl Listing {
    fn newest(&self) -> &[Pull] {
        &self.pulls[..self.pulls.len().min(LISTED_PULLS)]
    }

    fn text(&self, footprints: &[Footprint]) -> String {
        let on_base = self.pulls.iter().filter(|pull| pull.base_ref_name == self.base).count();
        let mut text = format!("Open PRs targeting {}: {on_base}\n", self.base);
        for (position, pull) in self.newest().iter().enumerate() {
            text += &format!(
                "#{} [{}] {}\n  {}\n",
                pull.number,
                pull.status(&self.base),
                facts(pull),
                visible(&pull.title)
            );
            text.extend(self.worktree(pull).map(|folder| format!("  worktree={folder}\n")));
            text.extend(
                footprints.get(position).map(|footprint| format!("  blast_radius={}\n", blast_radius(footprint))),
            );
        }
        if self.pulls.len() > LISTED_PULLS {
            let (count, more) = (self.pulls.len(), if self.pulls.len() < MAX_LISTED { "" } else { " or more" });
            text +=
                &format!("[!] TRUNCATED: the newest {LISTED_PULLS} of {count}{more}; `prs --json` lists the others\n");
        }
        text
    }

    fn json(&self, footprints: &[Footprint]) -> Value {
        let with_extras = |(position, pull): (usize, &Pull)| {
            let mut value = pull_json(pull, &self.base);
            value["worktree"] = json!(self.worktree(pull));
            value["blast_radius"] = json!(footprints.get(position).map(blast_radius));
            value
        };
        self.pulls.iter().enumerate().map(with_extras).collect()
    }

    fn worktree(&self, pull: &Pull) -> Option<&String> {
        self.worktrees.iter().find(|(branch, _)| *branch == pull.head_ref_name).map(|(_, folder)| folder)
    }
}

fn blast_radius(footprint: &Footprint) -> String {
    footprint.as_ref().map_or_else(|cause| format!("unknown ({cause})"), |(_, impact)| reach(impact))
}

fn facts(pull: &Pull) -> String {
    let review = pull.review_decision.as_deref().filter(|review| !review.is_empty()).unwrap_or("NONE");
    format!("CI={} review={review} age={}d author={}", pull.checks(), pull.age_in_days(), pull.author())
}

fn pull_json(pull: &Pull, base: &str) -> Value {
    json!({
        "number": pull.number, "title": pull.title, "status": pull.status(base), "ci": pull.checks(),
        "review": pull.review_decision, "author": pull.author(), "base": pull.base_ref_name, "branch": pull.head_ref_name,
    })
}
