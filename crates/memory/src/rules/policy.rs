//! One rule, as it is written in a decision's front matter, and the files that it covers.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobMatcher};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::Problem;
use crate::error::{Result, check_count, check_line, check_text};
use crate::note::Note;

pub(crate) const POLICIES: &str = "policies";
const EVERY_FILE: &str = "*";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    pub id: String,
    pub kind: RuleKind,
    pub value: String,
    /// Globs, matched from the right.
    #[serde(default = "every_file", deserialize_with = "one_or_more")]
    pub paths: Vec<String>,
    #[serde(default)]
    pub severity: Severity,
    pub rationale: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleKind {
    ForbiddenImport,
    ForbiddenText,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Error,
    Warning,
}

/// A policy in force.
pub(super) struct Rule {
    /// The path of its decision.
    pub(super) adr: String,
    pub(super) title: String,
    pub(super) policy: Policy,
    /// By glob. Compiling one takes longer than a read does, so most never are.
    matchers: Vec<OnceLock<Option<GlobMatcher>>>,
}

impl Rule {
    pub(super) fn new(adr: &Note, policy: Policy) -> Rule {
        let matchers = policy.paths.iter().map(|_| OnceLock::new()).collect();
        Rule { adr: adr.path.clone(), title: adr.title(), policy, matchers }
    }

    pub(super) fn covers(&self, path: &str) -> bool {
        self.policy.paths.iter().zip(&self.matchers).any(|(pattern, matcher)| {
            if pattern == EVERY_FILE {
                return true;
            }
            let plain = pattern.trim_start_matches("./").split(['[', '{', '\\']).next().unwrap_or_default();
            let may_match = plain.split(['*', '?', '/']).all(|literal| path.contains(literal));
            let matcher = || matcher.get_or_init(|| Some(glob(pattern).ok()?.compile_matcher())).as_ref();
            // A name with no wildcard may be a folder's.
            let is_folder = !pattern.ends_with(['*', '?']);
            let folders = path.match_indices('/').map(|(slash, _)| &path[..slash]).filter(|_| is_folder);
            may_match && matcher().is_some_and(|matcher| folders.chain([path]).any(|path| matcher.is_match(path)))
        })
    }

    pub(super) fn covers_everything(&self) -> bool {
        self.policy.paths.iter().any(|pattern| pattern.chars().all(|letter| "*/".contains(letter)))
    }
}

impl Policy {
    /// `no import of requests`.
    pub fn summary(&self) -> String {
        match self.kind {
            RuleKind::ForbiddenImport => format!("no import of `{}`", self.value),
            RuleKind::ForbiddenText => format!("no `{}`", self.value),
        }
    }

    fn check(&self) -> Result<()> {
        check_line("id", &self.id, 100)?;
        check_line("value", &self.value, 500)?;
        check_text("rationale", &self.rationale, 1000)?;
        check_count("the number of paths", self.paths.len(), 1..=20)?;
        self.paths.iter().try_for_each(|pattern| {
            check_line("a path", pattern, 500)?;
            glob(pattern).map(drop)
        })
    }
}

/// Whether a note states rules, under the right key or a misspelt one.
pub(crate) fn has_rules(note: &Note) -> bool {
    note.fields().values().any(is_like_rules)
}

/// The rules that a note states, whatever its status.
pub(crate) fn policies_of(note: &Note) -> Result<Vec<Policy>, Problem> {
    let problem = |cause: String| Problem::new(&note.path, cause);
    let astray = note.fields().iter().find(|(key, value)| !key.eq_ignore_ascii_case(POLICIES) && is_like_rules(value));
    let listed = match (astray, note.field(POLICIES)) {
        (Some((key, _)), _) => return Err(problem(format!("rules belong under `{POLICIES}`, not `{key}`"))),
        (None, Some(Value::Array(listed))) => listed.as_slice(),
        (None, Some(_)) => {
            return Err(problem(format!("`{POLICIES}` must be a list, each rule starting with `- id:`")));
        }
        (None, None) => &[],
    };
    let mut policies: Vec<Policy> = Vec::new();
    for (written, number) in listed.iter().zip(1..) {
        let name = written["id"].as_str().map_or(format!("rule {number}"), |id| format!("rule `{id}`"));
        let mut policy = Policy::deserialize(written).map_err(|error| problem(format!("{name}: {error}")))?;
        // A block scalar ends in a line break that its author did not mean.
        policy.value.truncate(policy.value.trim_end_matches('\n').len());
        policy.check().map_err(|error| problem(format!("{name}: {error}")))?;
        if policies.iter().any(|earlier| earlier.id == policy.id) {
            return Err(problem(format!("{name}: another rule has this id")));
        }
        policies.push(policy);
    }
    Ok(policies)
}

fn is_like_rules(value: &Value) -> bool {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().any(|item| item["kind"].as_str().is_some_and(|kind| kind.starts_with("forbidden_")))
}

/// A pattern matches the end of a path, unless it starts with `/` or `./`.
fn glob(pattern: &str) -> Result<Glob> {
    let refusal = |cause: &dyn std::fmt::Display| crate::MemoryError::Invalid(format!("the path `{pattern}`: {cause}"));
    if pattern.starts_with('!') || pattern.contains('\\') {
        return Err(refusal(&"paths are globs with `/`, and cannot be negated"));
    }
    let from_root = pattern.strip_prefix("./").or(pattern.strip_prefix('/'));
    let whole = from_root.map_or_else(|| format!("**/{pattern}"), str::to_owned);
    let whole = Some(whole.trim_end_matches('/')).filter(|whole| !["", "**/."].contains(whole)).unwrap_or("**");
    GlobBuilder::new(whole).literal_separator(true).build().map_err(|error| refusal(error.kind()))
}

fn every_file() -> Vec<String> {
    vec![EVERY_FILE.to_owned()]
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(only) => Ok(vec![only]),
        several => Vec::deserialize(several).map_err(serde::de::Error::custom),
    }
}
