//! What repeated reads and commands become.

use super::{Project, ended, passed, strings};
use crate::{Action, Run, Verdict};

#[track_caller]
fn check_commands(commands: &[&str], expected: &[&[&str]]) {
    assert_eq!(Project::new().mined(commands.iter().map(|command| passed(command))), expected);
}

#[track_caller]
fn check_reads(reads: &[&[&str]], expected: &[&[&str]]) {
    assert_eq!(Project::new().mined(reads.iter().map(|targets| Action::Read(strings(targets)))), expected);
}

#[test]
fn a_repeated_command_is_announced_once() {
    check_commands(&["npm test"; 4], &[&["npm test"]]);
    check_commands(&["pytest a.py"; 2], &[]);
    check_commands(&["pytest a.py"; 3], &[&["pytest a.py"]]);
}

#[test]
fn two_commands_in_a_row_twice_are_a_pipeline() {
    check_commands(&["make", "ls", "ctest", "make", "ctest"], &[&["make"], &["make", "ctest"], &["ctest"]]);
}

#[test]
fn commands_that_differ_in_an_argument_are_a_template() {
    check_commands(&["pytest tests/a.py -q", "pytest tests/b.py -q"], &[&["pytest {{arg1}} -q"]]);
    check_commands(&["cargo test -p base", "cargo test -p edit"], &[&["cargo test -p {{arg1}}"]]);
    check_commands(&["cargo test", "cargo build", "pytest *.py", "pytest a.py"], &[]);
}

#[test]
fn looking_around_failures_and_secrets_are_never_mined() {
    for command in ["ls src", "git status", "cd web && cat a | head", "API_TOKEN=abcd1234efgh make deploy"] {
        check_commands(&[command; 3], &[]);
    }
    for verdict in [Verdict::Fail, Verdict::Unknown] {
        assert!(Project::new().mined([ended("make", verdict), ended("make", verdict)]).is_empty());
    }
}

#[test]
fn targets_read_together_twice_are_a_bundle() {
    check_reads(&[&["a"], &["b"], &["c"], &["a"], &["b"], &["c"]], &[&["a", "b"]]);
    check_reads(&[&["a", "b"], &["b", "a"]], &[&["a", "b"]]);
    check_reads(&[&["a"], &["b"], &["c"], &["a"], &["b"]], &[&["a", "b"]]);
    check_reads(&[&["a"], &["b"], &["a"]], &[]);
    check_reads(&[&["a"], &["a"], &["a"]], &[]);
}

#[test]
fn a_removed_macro_is_not_mined_again() {
    let project = Project::new();
    project.mined([passed("make"), passed("make")]);
    project.habits.remove(&project.habits.library().unwrap().macros[0].recipe.id).unwrap();
    assert!(project.mined([passed("make")]).is_empty() && project.habits.mine().unwrap().is_empty());
}

#[test]
fn the_same_commands_in_another_folder_are_other_work() {
    let run_in = |folder: &str, command: &str| match passed(command) {
        Action::Run(run) => Action::Run(Run { cwd: Some(folder.to_owned()), ..run }),
        other => other,
    };
    let runs = ["web", "api"].into_iter().flat_map(|folder| [run_in(folder, "make"), run_in(folder, "make test")]);
    assert!(Project::new().mined(runs).is_empty());
}

/// Comparing each event with all before it would take many minutes.
#[test]
fn a_long_journal_is_mined_in_one_pass_and_only_once() {
    let project = Project::new();
    let line = |number: usize| {
        let action = match number % 2 {
            0 => Action::Read(vec![format!("a{}", number % 20_000), "b".to_owned()]),
            _ => passed(&format!("tool{number}")),
        };
        format!("{}\n", serde_json::json!({"at": 0, "tree": "t", "action": action}))
    };
    project.mined([passed("make")]);
    std::fs::write(project.habits.folder.join("journal.jsonl"), (0..40_000).map(line).collect::<String>()).unwrap();
    assert_eq!(project.habits.mine().unwrap().len(), 100);
    assert_eq!(project.habits.mine().unwrap().len(), 0);
}
