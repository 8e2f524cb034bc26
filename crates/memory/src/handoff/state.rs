//! What a handoff holds, its limits, and taking secrets out of it.
//!
//! Fields stand in the order of their names, which makes the compact JSON the text that is hashed.

use std::sync::LazyLock;

use graphflow_base::redact::{MASK, redact};
use regex::Regex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Checkout;
use crate::MemoryError;
use crate::error::{Result, check_count, check_text};

const MAX_STATE_BYTES: usize = 300_000;
const MAX_ITEMS: usize = 200;

/// A note is prose that is shared, so any value of such a name goes, where in a log it might be code.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let assignment = r#"(?:password|secret|api[_-]?key|token)["']?\s*[:=]\s*(?:"[^"\n]*"\S*|'[^'\n]*'\S*|\S+)"#;
    Regex::new(&format!(r"(?i)(?-u:\b)sk-[a-z0-9_-]{{16,}}|AKIA[a-z0-9]{{16}}|{assignment}")).expect("it is valid")
});

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    pub git: Checkout,
    pub schema_version: u32,
    pub state: State,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    #[serde(default)]
    pub decisions: Vec<String>,
    #[serde(default)]
    pub next_actions: Vec<String>,
    pub objective: String,
    pub session_id: String,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub tasks: Vec<Task>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub id: String,
    #[serde(default)]
    pub parent_id: Option<String>,
    pub status: TaskStatus,
    pub title: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    Open,
    InProgress,
    Blocked,
    Done,
}

impl State {
    pub(super) fn check(&self) -> Result<()> {
        check_count("the state's size in bytes", compact(self).len(), 0..=MAX_STATE_BYTES)?;
        check_text("session_id", &self.session_id, 200)?;
        check_text("objective", &self.objective, 20_000)?;
        check_count("the length of summary", self.summary.chars().count(), 0..=100_000)?;
        let lists = [
            ("decisions", self.decisions.len()),
            ("next_actions", self.next_actions.len()),
            ("tasks", self.tasks.len()),
        ];
        lists
            .into_iter()
            .try_for_each(|(name, count)| check_count(&format!("the number of {name}"), count, 0..=MAX_ITEMS))?;
        self.check_tasks()
    }

    fn check_tasks(&self) -> Result<()> {
        let refusal = |task: &Task, cause: &str| Err(MemoryError::Invalid(format!("task `{}` {cause}", task.id)));
        let mut parents = FxHashMap::default();
        for task in &self.tasks {
            check_text("a task's id", &task.id, 200)?;
            check_text("a task's title", &task.title, 1000)?;
            if parents.insert(&task.id, task.parent_id.as_ref()).is_some() {
                return refusal(task, "stands twice");
            }
        }
        for task in &self.tasks {
            let mut ancestors = std::iter::successors(task.parent_id.as_ref(), |id| *parents.get(id)?);
            if let Some(parent) = task.parent_id.as_ref().filter(|parent| !parents.contains_key(parent)) {
                return refusal(task, &format!("has the parent `{parent}`, which is not a task"));
            } else if ancestors.nth(self.tasks.len()).is_some() {
                return refusal(task, "has parents that run in a circle");
            }
        }
        Ok(())
    }

    pub(super) fn redacted(&self) -> State {
        let mut state = self.clone();
        let tasks = state
            .tasks
            .iter_mut()
            .flat_map(|task| [&mut task.id, &mut task.title].into_iter().chain(&mut task.parent_id));
        let texts = [&mut state.session_id, &mut state.objective, &mut state.summary].into_iter().chain(tasks);
        texts.chain(&mut state.decisions).chain(&mut state.next_actions).for_each(|text| *text = without_secrets(text));
        state
    }
}

pub(super) fn without_secrets(text: &str) -> String {
    redact(&SECRET.replace_all(text, MASK))
}

pub(super) fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it holds only text, lists and numbers")
}
