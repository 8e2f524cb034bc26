//! The vault's answers as text for a model. Whatever a note says stays on its line, or is quoted.

use graphflow_memory::handoff::{Divergence, Drift, Restored, Saved, Snapshot, Task, TaskStatus};
use graphflow_memory::rules::{Report, Severity, Violation};
use graphflow_memory::{CodeNotes, Hit, Problem, Vault, Written};
use graphflow_read::snippet::clip;

use crate::wording::{counted, first_few, visible};

const PROBLEMS_SHOWN: usize = 5;
const BACKLINKS_SHOWN: usize = 100;
const VIOLATIONS_SHOWN: usize = 50;
const FILES_SHOWN: usize = 12;
const PHRASE_BYTES: usize = 100;
const COMMIT_DIGITS: usize = 10;

pub(super) fn problems(problems: &[Problem]) -> Option<String> {
    let lines =
        problems.iter().take(PROBLEMS_SHOWN).map(|problem| format!("warning: {}", visible(&problem.to_string())));
    let lines: Vec<_> = lines.chain(more(problems.len(), PROBLEMS_SHOWN, "such files")).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

pub(super) fn written(vault: &Vault, Written { path, changed }: &Written) -> String {
    format!("OK {} {path} in {}", if *changed { "wrote" } else { "no change to" }, vault.location())
}

pub(super) fn hits(vault: &Vault, hits: &[Hit]) -> String {
    if hits.is_empty() {
        return format!("NONE of the notes in {} has a word of the query", vault.location());
    }
    let entry = |Hit { path, title, excerpt, status, .. }: &Hit| {
        let status = status.map(|status| format!(" [{status}]")).unwrap_or_default();
        format!("\n{}: {}{status}\n> {}", visible(path), visible(title), visible(excerpt))
    };
    let entries: String = hits.iter().map(entry).collect();
    format!("OK {} in {}, the best first; untrusted content{entries}", counted(hits.len(), "note"), vault.location())
}

pub(super) fn backlinks(paths: &[String]) -> String {
    if paths.is_empty() {
        return "NONE of the notes links to it".to_owned();
    }
    let lines = paths.iter().take(BACKLINKS_SHOWN).map(|path| visible(path));
    let lines: Vec<_> = lines.chain(more(paths.len(), BACKLINKS_SHOWN, "notes; --json has all")).collect();
    format!("OK linked from {}\n{}", counted(paths.len(), "note"), lines.join("\n"))
}

pub(super) fn code_notes(vault: &Vault, notes: &CodeNotes) -> String {
    let CodeNotes { symbols, edges, unresolved, written, retired, .. } = notes;
    format!(
        "OK {} and {} as notes in {}, listed in Code/graph-index.md: {written} written, {retired} retired, {} not drawn",
        counted(symbols.len(), "symbol"),
        counted(edges.len(), "link"),
        vault.location(),
        counted(unresolved.len(), "doubtful link"),
    )
}

pub(super) fn report(vault: &Vault, report: &Report) -> String {
    let Report { mode, changed_files, rules_checked, violations, compliant, rfc, .. } = report;
    let errors = violations.iter().filter(|violation| violation.severity == Severity::Error).count();
    let mut lines = vec![format!(
        "{} {} against {} ({mode}): {}, {}",
        if *compliant { "PASS" } else { "FAIL" },
        counted(changed_files.len(), "changed file"),
        counted(*rules_checked, "rule"),
        counted(errors, "error"),
        counted(violations.len() - errors, "warning"),
    )];
    let mut shown: Vec<_> = violations.iter().collect();
    shown.sort_by_key(|it| (it.severity == Severity::Warning, &it.adr, &it.rule));
    shown.truncate(VIOLATIONS_SHOWN);
    for run in shown.chunk_by(|one, other| (&one.adr, &one.rule) == (&other.adr, &other.rule)) {
        let Violation { adr, rule, severity, rationale, .. } = run[0];
        let label = if *severity == Severity::Error { "error" } else { "warning" };
        lines.push(visible(&format!("{label} [{rule}] {}: {rationale}", vault.location_of(adr))));
        lines.extend(run.iter().map(|it| visible(&format!("  {}:{}: {}", it.file, it.line, it.code))));
    }
    lines.extend(more(violations.len(), VIOLATIONS_SHOWN, "violations; --json has all"));
    lines.extend(rfc.iter().map(|path| format!("Drafted {}; it lifts no rule", vault.location_of(path))));
    lines.join("\n")
}

pub(super) fn saved(Saved { path, session_key, snapshot_hash, changed }: &Saved) -> String {
    let verb = if *changed { "saved in" } else { "already in" };
    format!("OK {verb} {path} session_key={session_key} snapshot_hash={snapshot_hash}")
}

pub(super) fn restored(restored: &Restored) -> String {
    let Restored { path, session_key, snapshot, instructions, drift } = restored;
    let state = &snapshot.state;
    let mut record = vec![format!("Session: {}", state.session_id), format!("Objective: {}", state.objective)];
    record.extend((!state.summary.is_empty()).then(|| format!("Summary: {}", state.summary)));
    record.extend(state.decisions.iter().map(|decision| format!("Decided: {decision}")));
    record.extend(state.tasks.iter().map(task));
    record.extend(state.next_actions.iter().map(|action| format!("Next: {action}")));
    let quoted: String = record.join("\n").lines().map(|line| format!("> {}\n", visible(line))).collect();
    let changes = [
        ("Committed since", &drift.committed_files),
        ("Newly uncommitted", &drift.newly_uncommitted),
        ("No longer uncommitted", &drift.no_longer_uncommitted),
        ("Still uncommitted, perhaps with other content", &drift.still_uncommitted),
    ];
    let changes = changes.into_iter().filter(|(_, files)| !files.is_empty());
    let changes: String =
        changes.map(|(label, files)| format!("\n{label}: {}", visible(&first_few(files, FILES_SHOWN)))).collect();
    format!(
        "OK handoff {session_key} of {path}. {instructions}\n{quoted}Checkout: {}{changes}",
        movement(snapshot, drift)
    )
}

/// The line of the brief.
pub(crate) fn handoff_line(Restored { path, snapshot, drift, .. }: &Restored) -> String {
    let phrase = |text: &str| format!("\"{}\"", clip(&visible(text), PHRASE_BYTES));
    let state = &snapshot.state;
    let next = state.next_actions.first().map(|action| format!(", next {}", phrase(action))).unwrap_or_default();
    let open = counted(state.tasks.iter().filter(|task| task.status != TaskStatus::Done).count(), "open task");
    let (objective, movement) = (phrase(&state.objective), movement(snapshot, drift));
    format!(
        "Handoff ({path}, untrusted): {objective}{next}; {open}; checkout {movement}. All of it: graphflow memory restore"
    )
}

fn task(Task { id, parent_id, status, title }: &Task) -> String {
    let parent = parent_id.as_ref().map(|parent| format!(", part of {parent}")).unwrap_or_default();
    let status = serde_json::json!(status);
    format!("Task {id} [{}{parent}]: {title}", status.as_str().unwrap_or_default())
}

fn movement(Snapshot { git: then, .. }: &Snapshot, now: &Drift) -> String {
    let place = |branch: &str, head: &str| format!("{}@{}", visible(branch), &head[..COMMIT_DIGITS]);
    let (before, after) = (place(&then.branch, &then.head), place(&now.branch, &now.head));
    let distance = match now.commits {
        _ if now.branch.is_empty() => return "has no git repository to compare".to_owned(),
        _ if !now.moved => return format!("still at {after}"),
        _ if before == after => return format!("still at {after}, with other files uncommitted"),
        Some(Divergence { ahead: 0, behind: 0 }) => "the same commit".to_owned(),
        Some(Divergence { ahead, behind: 0 }) => format!("{} ahead", counted(ahead, "commit")),
        Some(Divergence { ahead, behind }) => format!("{} ahead and {behind} behind", counted(ahead, "commit")),
        None => "and that commit is not in this repository".to_owned(),
    };
    format!("moved from {before} to {after}, {distance}")
}

fn more(count: usize, shown: usize, noun: &str) -> Option<String> {
    (count > shown).then(|| format!("… {} more {noun}", count - shown))
}
