//! Finds repeated work. Each rule compares the newest event with those before it, so a call pays only for its own.

use std::collections::BTreeSet;

use crate::codemod::{self, Codemod};
use crate::commands::{is_path_like, is_work};
use crate::{Action, Event, HabitError, Habits, Kind, Recipe, Rewrite, Run, Verdict};

const BUNDLE_TARGETS: std::ops::RangeInclusive<usize> = 2..=6;
/// Two events further apart than this are not one piece of work.
const PAUSE_MILLIS: u64 = 10 * 60 * 1000;
/// How many earlier rewrites a new one is compared with.
const EARLIER_REWRITES: usize = 40;

impl Habits {
    /// Puts an action in the journal, and gives the macros that it brings about.
    pub fn record(&self, action: Action) -> Result<Vec<Recipe>, HabitError> {
        let event = self.append(action)?;
        if matches!(&event.action, Action::Run(run) if !is_minable(run)) {
            return Ok(Vec::new());
        }
        let mut events = match &event.action {
            Action::Read(targets) if !targets.is_empty() => self.recent_events_around(&targets[0])?,
            _ => self.recent_events()?,
        };
        // Others may have appended since.
        let own = events.iter().rposition(|other| other.at == event.at && other.tree == event.tree);
        events.truncate(own.map_or(0, |own| own + 1));
        self.adopt(self.mined_from(&events)?)
    }

    /// Goes over the whole journal, which reaches further back than a call looks. Gives the new macros.
    pub fn mine(&self) -> Result<Vec<Recipe>, HabitError> {
        let events: Vec<_> = self.lines()?.into_iter().filter_map(|(_, event)| event).collect();
        let mined: Result<Vec<_>, _> = (1..=events.len()).map(|end| self.mined_from(&events[..end])).collect();
        self.adopt(mined?.concat())
    }

    fn mined_from(&self, events: &[Event]) -> Result<Vec<Recipe>, HabitError> {
        let Some((newest, earlier)) = events.split_last() else { return Ok(Vec::new()) };
        let recipes = match &newest.action {
            Action::Read(_) => bundle(events).into_iter().collect(),
            Action::Run(run) if is_minable(run) => {
                let runs = earlier.iter().filter_map(minable_run).filter(|other| other.cwd == run.cwd);
                let runs: Vec<_> = runs.map(|other| other.command.as_str()).collect();
                let found = [sequence(events), repeated(run, &runs).or_else(|| template(run, &runs))];
                found.into_iter().flatten().map(|recipe| Recipe { cwd: run.cwd.clone(), ..recipe }).collect()
            }
            Action::Run(_) => Vec::new(),
            Action::Edit { rewrites, .. } => self.codemods(rewrites, earlier)?,
        };
        Ok(recipes.into_iter().map(Recipe::named_by_content).collect())
    }

    fn codemods(&self, rewrites: &[Rewrite], earlier: &[Event]) -> Result<Vec<Recipe>, HabitError> {
        let before = earlier.iter().rev().flat_map(|event| match &event.action {
            Action::Edit { rewrites, .. } => rewrites.as_slice(),
            _ => &[],
        });
        let mut recipes = Vec::new();
        for (index, rewrite) in rewrites.iter().enumerate() {
            let others = rewrites[..index].iter().chain(before.clone()).take(EARLIER_REWRITES);
            let Some(recipe) = codemod::learn(rewrite, others) else { continue };
            let known = self.library_of(|known| known.kind == Kind::Codemod)?.macros;
            let mut known = known.iter().map(|known| &known.recipe).chain(&recipes);
            if !known.any(|known| Codemod::of(known).is_ok_and(|known| known.explains(rewrite))) {
                recipes.push(recipe);
            }
        }
        Ok(recipes)
    }
}

fn is_minable(run: &Run) -> bool {
    run.can_repeat && run.verdict == Verdict::Pass
}

fn minable_run(event: &Event) -> Option<&Run> {
    if let Action::Run(run) = &event.action { Some(run).filter(|run| is_minable(run)) } else { None }
}

/// The event that the last one follows in its worktree, passing over commands that only look around.
fn predecessor(events: &[Event]) -> Option<&Event> {
    let (last, earlier) = events.split_last()?;
    let is_incidental = |event: &Event| matches!(&event.action, Action::Run(run) if !is_work(&run.command));
    let found = earlier.iter().rfind(|event| event.tree == last.tree && !is_incidental(event));
    found.filter(|event| last.at.saturating_sub(event.at) < PAUSE_MILLIS)
}

/// The targets of the last read: its own if it has several, else together with those of the read before it.
fn read_together(events: &[Event]) -> Option<BTreeSet<&String>> {
    let Action::Read(targets) = &events.last()?.action else { return None };
    let mut together: BTreeSet<_> = targets.iter().collect();
    if together.len() == 1 {
        let Action::Read(before) = &predecessor(events)?.action else { return None };
        if before.contains(&targets[0]) {
            return None;
        }
        together.extend(before);
    }
    Some(together).filter(|together| BUNDLE_TARGETS.contains(&together.len()))
}

fn repeated_read(events: &[Event]) -> Option<BTreeSet<&String>> {
    let together = read_together(events)?;
    // In "a, b, a" the two pairs share a read, and so are one occasion.
    let end = events.len() - if is_one_read(events) { 1 } else { 2 };
    (1..=end).any(|end| read_together(&events[..end]).as_ref() == Some(&together)).then_some(together)
}

fn is_one_read(events: &[Event]) -> bool {
    matches!(events.last(), Some(Event { action: Action::Read(targets), .. }) if targets.len() > 1)
}

fn bundle(events: &[Event]) -> Option<Recipe> {
    let steps = repeated_read(events)?.into_iter().cloned().collect();
    // Going over a long series again would otherwise give a macro for each step.
    let is_within_series = !is_one_read(events) && repeated_read(&events[..events.len() - 1]).is_some();
    (!is_within_series).then(|| Recipe { kind: Kind::Bundle, steps, ..Recipe::default() })
}

fn run_in_a_row(events: &[Event]) -> Option<[&Run; 2]> {
    let (second, first) = (minable_run(events.last()?)?, minable_run(predecessor(events)?)?);
    (first.command != second.command && first.cwd == second.cwd).then_some([first, second])
}

fn sequence(events: &[Event]) -> Option<Recipe> {
    let pair = run_in_a_row(events)?;
    let is_same =
        |other: [&Run; 2]| other[0].cwd == pair[0].cwd && (0..2).all(|step| other[step].command == pair[step].command);
    let is_repeat = (1..events.len()).filter_map(|end| run_in_a_row(&events[..end])).any(is_same);
    let steps: Vec<_> = pair.iter().map(|run| run.command.clone()).collect();
    is_repeat.then(|| Recipe { triggers: vec![steps.join(" && ")], steps, ..Recipe::default() })
}

/// A command that names a path is likelier to be of the moment, so it has to come a third time.
fn repeated(run: &Run, earlier: &[&str]) -> Option<Recipe> {
    let needed = if run.command.split_whitespace().skip(1).any(is_path_like) { 2 } else { 1 };
    let is_repeat = earlier.iter().filter(|&&command| command == run.command).count() >= needed;
    let steps = vec![run.command.clone()];
    is_repeat.then(|| Recipe { triggers: steps.clone(), steps, ..Recipe::default() })
}

fn template(run: &Run, earlier: &[&str]) -> Option<Recipe> {
    let step = earlier.iter().rev().find_map(|other| with_holes(&run.command, other))?;
    Some(Recipe { kind: Kind::Template, steps: vec![step], ..Recipe::default() })
}

/// The command with a placeholder for each argument in which the other differs: a path, or the value of a flag.
fn with_holes(command: &str, other: &str) -> Option<String> {
    let (words, others): (Vec<_>, Vec<_>) = (command.split(' ').collect(), other.split(' ').collect());
    if words.len() != others.len() || words[0] != others[0] || command == other {
        return None;
    }
    let (mut filled, mut holes) = (Vec::new(), 0);
    for (index, (&word, &other)) in words.iter().zip(&others).enumerate() {
        if word == other {
            filled.push(word.to_owned());
            continue;
        }
        let is_value = index > 1 && words[index - 1].starts_with('-') && !["-m", "-c"].contains(&words[index - 1]);
        let is_argument = |word: &str| {
            let is_plain = graphflow_exec::join([word]) == word && !word.starts_with('-');
            is_plain && (is_path_like(word) || is_value)
        };
        holes += 1;
        if !is_argument(word) || !is_argument(other) {
            return None;
        }
        filled.push(format!("{{{{arg{holes}}}}}"));
    }
    Some(filled.join(" "))
}
