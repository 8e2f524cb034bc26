//! Finds repeated work, in one pass over the events. Each is compared with tables of those before it.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::codemod::{self, Codemod};
use crate::commands::{is_path_like, is_work};
use crate::library::MAX_MINED;
use crate::{Action, Event, HabitError, Habits, Kind, Recipe, Rewrite, Run, Verdict};

const BUNDLE_TARGETS: std::ops::RangeInclusive<usize> = 2..=6;
/// Two events further apart than this are not one piece of work.
const PAUSE_MILLIS: u64 = 10 * 60 * 1000;
/// How many earlier rewrites, or commands of its shape, a new one is compared with.
const COMPARED: usize = 40;

/// A command with its folder.
type Placed<'e> = (&'e str, Option<&'e str>);

/// What the events so far have shown.
#[derive(Default)]
struct Past<'e> {
    count: usize,
    /// By worktree, passing over commands that only look around.
    last_events: HashMap<&'e str, &'e Event>,
    /// Targets that were read together, and the number of the event at which they first were.
    bundles: HashMap<BTreeSet<&'e String>, usize>,
    has_just_repeated_a_read: bool,
    runs: HashMap<Placed<'e>, usize>,
    sequences: HashSet<[Placed<'e>; 2]>,
    /// The commands of each program and number of words.
    shapes: HashMap<(Placed<'e>, usize), Vec<&'e str>>,
    rewrites: Vec<&'e Rewrite>,
}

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
        self.mine_from(&events, events.len().saturating_sub(1))
    }

    /// Goes over the whole journal, which reaches further back than a call looks. Gives the new macros.
    pub fn mine(&self) -> Result<Vec<Recipe>, HabitError> {
        self.mine_from(&self.lines()?.into_iter().filter_map(|(_, event)| event).collect::<Vec<_>>(), 0)
    }

    /// Keeps what the events from `start` on repeat.
    fn mine_from(&self, events: &[Event], start: usize) -> Result<Vec<Recipe>, HabitError> {
        let (mut past, mut recipes, mut codemods) = (Past::default(), Vec::new(), None);
        events[..start].iter().for_each(|event| past.add(event));
        for event in &events[start..] {
            recipes.extend(past.repeated_by(event));
            for (recipe, rewrite) in past.codemods_in(event) {
                let known = match &mut codemods {
                    Some(known) => known,
                    None => codemods.insert(self.codemods()?),
                };
                if !known.iter().any(|known| Codemod::of(known).is_ok_and(|known| known.explains(rewrite))) {
                    known.push(recipe.clone());
                    recipes.push(recipe);
                }
            }
            past.add(event);
        }
        // More than the library holds would only push each other out.
        let mut ids = HashSet::new();
        let latest = recipes.into_iter().rev().map(Recipe::named_by_content).filter(|it| ids.insert(it.id.clone()));
        let mut latest: Vec<_> = latest.take(MAX_MINED).collect();
        latest.reverse();
        self.adopt(latest)
    }

    fn codemods(&self) -> Result<Vec<Recipe>, HabitError> {
        Ok(self.library_of(|known| known.kind == Kind::Codemod)?.macros.into_iter().map(|known| known.recipe).collect())
    }
}

impl<'e> Past<'e> {
    fn add(&mut self, event: &'e Event) {
        self.has_just_repeated_a_read = self.repeated_read(event).is_some();
        if let Some(together) = self.read_together(event) {
            self.bundles.entry(together).or_insert(self.count);
        }
        if let Some(run) = minable_run(event) {
            self.sequences.extend(self.run_in_a_row(event));
            *self.runs.entry(placed(run)).or_default() += 1;
            self.shapes.entry(shape(run)).or_default().push(&run.command);
        }
        self.rewrites.extend(rewrites_of(event).iter().rev());
        if !matches!(&event.action, Action::Run(run) if !is_work(&run.command)) {
            self.last_events.insert(&event.tree, event);
        }
        self.count += 1;
    }

    /// The reads and commands that an event does again.
    fn repeated_by(&self, event: &'e Event) -> Vec<Recipe> {
        let Some(run) = minable_run(event) else { return self.bundle(event).into_iter().collect() };
        let found = [self.sequence(event), self.repeated(run).or_else(|| self.template(run))];
        found.into_iter().flatten().map(|recipe| Recipe { cwd: run.cwd.clone(), ..recipe }).collect()
    }

    /// Each with the rewrite that it was learnt from.
    fn codemods_in(&self, event: &'e Event) -> impl Iterator<Item = (Recipe, &'e Rewrite)> {
        let rewrites = rewrites_of(event);
        rewrites.iter().enumerate().filter_map(move |(index, rewrite)| {
            let others = rewrites[..index].iter().chain(self.rewrites.iter().rev().copied()).take(COMPARED);
            Some((codemod::learn(rewrite, others)?, rewrite))
        })
    }

    fn predecessor(&self, event: &Event) -> Option<&'e Event> {
        let last = self.last_events.get(event.tree.as_str()).copied();
        last.filter(|last| event.at.saturating_sub(last.at) < PAUSE_MILLIS)
    }

    /// The targets of a read: its own if it has several, else together with those of the read before it.
    fn read_together(&self, event: &'e Event) -> Option<BTreeSet<&'e String>> {
        let Action::Read(targets) = &event.action else { return None };
        let mut together: BTreeSet<_> = targets.iter().collect();
        if together.len() == 1 {
            let Action::Read(before) = &self.predecessor(event)?.action else { return None };
            if before.contains(&targets[0]) {
                return None;
            }
            together.extend(before);
        }
        Some(together).filter(|together| BUNDLE_TARGETS.contains(&together.len()))
    }

    fn repeated_read(&self, event: &'e Event) -> Option<BTreeSet<&'e String>> {
        let together = self.read_together(event)?;
        let first = self.bundles.get(&together)?;
        // In "a, b, a" the two pairs share a read, and so are one occasion.
        (is_one_read(event) || first + 1 < self.count).then_some(together)
    }

    fn bundle(&self, event: &'e Event) -> Option<Recipe> {
        let steps = self.repeated_read(event)?.into_iter().cloned().collect();
        // Going over a long series again would otherwise give a macro for each step.
        let is_within_series = !is_one_read(event) && self.has_just_repeated_a_read;
        (!is_within_series).then(|| Recipe { kind: Kind::Bundle, steps, ..Recipe::default() })
    }

    fn run_in_a_row(&self, event: &'e Event) -> Option<[Placed<'e>; 2]> {
        let (first, second) = (minable_run(self.predecessor(event)?)?, minable_run(event)?);
        (first.command != second.command && first.cwd == second.cwd).then(|| [first, second].map(placed))
    }

    fn sequence(&self, event: &'e Event) -> Option<Recipe> {
        let pair = self.run_in_a_row(event).filter(|pair| self.sequences.contains(pair))?;
        let steps = Vec::from(pair.map(|(command, _)| command.to_owned()));
        Some(Recipe { triggers: vec![steps.join(" && ")], steps, ..Recipe::default() })
    }

    /// A command that names a path is likelier to be of the moment, so it has to come a third time.
    fn repeated(&self, run: &'e Run) -> Option<Recipe> {
        let needed = if run.command.split_whitespace().skip(1).any(is_path_like) { 2 } else { 1 };
        let steps = vec![run.command.clone()];
        (*self.runs.get(&placed(run))? >= needed).then(|| Recipe {
            triggers: steps.clone(),
            steps,
            ..Recipe::default()
        })
    }

    fn template(&self, run: &'e Run) -> Option<Recipe> {
        let mut alike = self.shapes.get(&shape(run))?.iter().rev().take(COMPARED);
        let step = alike.find_map(|other| with_holes(&run.command, other))?;
        Some(Recipe { kind: Kind::Template, steps: vec![step], ..Recipe::default() })
    }
}

fn is_minable(run: &Run) -> bool {
    run.can_repeat && run.verdict == Verdict::Pass
}

fn minable_run(event: &Event) -> Option<&Run> {
    if let Action::Run(run) = &event.action { Some(run).filter(|run| is_minable(run)) } else { None }
}

fn rewrites_of(event: &Event) -> &[Rewrite] {
    if let Action::Edit { rewrites, .. } = &event.action { rewrites } else { &[] }
}

fn is_one_read(event: &Event) -> bool {
    matches!(&event.action, Action::Read(targets) if targets.len() > 1)
}

fn placed(run: &Run) -> Placed<'_> {
    (&run.command, run.cwd.as_deref())
}

fn shape(run: &Run) -> (Placed<'_>, usize) {
    let mut words = run.command.split(' ');
    ((words.next().unwrap_or_default(), run.cwd.as_deref()), words.count())
}

/// The command with a placeholder for each argument in which another of its shape differs: a path or a flag's value.
fn with_holes(command: &str, other: &str) -> Option<String> {
    if command == other {
        return None;
    }
    let (words, others): (Vec<_>, Vec<_>) = (command.split(' ').collect(), other.split(' ').collect());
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
