//! Edits and the runs that follow them. An episode is pending from an edit until a later run in its worktree passes.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use graphflow_base::PathError;
use graphflow_index::folder_of;

use crate::{Action, Event, Habits, Run, Verdict, commands};

/// How often a command must have followed edits in a folder to be called usual.
const USUAL: usize = 2;

#[derive(Clone, Debug)]
pub struct Episode {
    pub age: Duration,
    /// Whether a later run failed, as opposed to there being none.
    pub has_failed: bool,
    line: usize,
}

#[derive(Clone, Debug)]
pub struct Health {
    pub events: usize,
    pub unreadable_lines: usize,
    /// Oldest first.
    pub pending: Vec<Episode>,
}

impl Run {
    pub fn judges_edits(&self) -> bool {
        self.verdict != Verdict::Unknown && (self.tests.is_some() || commands::can_verify(&self.command))
    }
}

impl Habits {
    pub fn health(&self) -> Result<Health, PathError> {
        let lines: Vec<_> = self.lines()?.into_iter().map(|(_, event)| event).collect();
        let events = lines.iter().flatten().count();
        Ok(Health { events, unreadable_lines: lines.len() - events, pending: pending(&lines) })
    }

    /// Forgets the pending episodes that are older than `limit`, and nothing else. Gives their number.
    pub fn prune(&self, limit: Duration) -> Result<usize, PathError> {
        let mut count = 0;
        self.drop_lines(|lines| {
            let overdue = pending(lines).into_iter().filter(|episode| episode.age > limit);
            overdue.map(|episode| episode.line).inspect(|_| count += 1).collect()
        })?;
        Ok(count)
    }

    /// The files that this worktree has edited since a run last passed.
    pub(crate) fn unverified_files<'e>(&self, events: &'e [Event]) -> BTreeSet<&'e str> {
        let mut files = BTreeSet::new();
        for event in events.iter().filter(|event| event.tree == self.tree) {
            match &event.action {
                Action::Edit { files: edited, .. } => files.extend(edited.iter().map(String::as_str)),
                Action::Run(run) if run.verdict == Verdict::Pass && run.judges_edits() => files.clear(),
                _ => {}
            }
        }
        files
    }

    /// The run that has most often passed after edits in a file's folder. `None` too while an earlier edit there is
    /// pending, since that one has named it.
    pub fn usual_check(&self, file: &str) -> Result<Option<Run>, PathError> {
        let events = self.recent_events()?;
        let is_beside = |other: &str| folder_of(other) == folder_of(file);
        let (mut waiting, mut counts) = (BTreeSet::new(), BTreeMap::new());
        for event in &events {
            match &event.action {
                Action::Edit { files, .. } if files.iter().any(|other| is_beside(other)) => {
                    waiting.insert(&event.tree);
                }
                Action::Run(run) if run.verdict == Verdict::Pass && run.judges_edits() => {
                    let follows_edit = waiting.remove(&event.tree);
                    if follows_edit && run.can_repeat {
                        counts.entry((&run.command, &run.cwd)).or_insert((0, run)).0 += 1;
                    }
                }
                _ => {}
            }
        }
        let usual = counts.into_values().filter(|(count, _)| *count >= USUAL).max_by_key(|(count, _)| *count);
        Ok(usual.filter(|_| !waiting.contains(&self.tree)).map(|(_, run)| run.clone()))
    }
}

fn pending(lines: &[Option<Event>]) -> Vec<Episode> {
    let (now, mut by_tree) = (crate::now(), BTreeMap::<&str, Vec<Episode>>::new());
    for (line, event) in lines.iter().enumerate().filter_map(|(line, event)| Some((line, event.as_ref()?))) {
        let open = by_tree.entry(&event.tree).or_default();
        match &event.action {
            Action::Edit { .. } => {
                open.push(Episode { age: Duration::from_millis(now.saturating_sub(event.at)), has_failed: false, line })
            }
            Action::Run(run) if run.judges_edits() && run.verdict == Verdict::Pass => open.clear(),
            Action::Run(run) if run.judges_edits() => open.iter_mut().for_each(|episode| episode.has_failed = true),
            _ => {}
        }
    }
    let mut episodes: Vec<_> = by_tree.into_values().flatten().collect();
    episodes.sort_by_key(|episode| std::cmp::Reverse(episode.age));
    episodes
}
