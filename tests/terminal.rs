//! The manners of the command line: roots, exit statuses, help and output.

use std::process::Stdio;

use serde_json::json;

use crate::support::Project;

fn shop() -> Project {
    Project::new(&[("shop/tax.py", "def net(gross):\n    return gross / 1.2\n"), ("README.md", "# Shop\n")])
}

#[test]
fn the_exit_status_tells_done_from_missing_from_misused() {
    let project = shop();
    assert_eq!(project.run(&["read", "shop/tax.py#net"]).code, 0);
    assert_eq!(project.run(&["gf-read", "shop/tax.py#net"]).code, 0);
    assert_eq!(project.run(&["read", "shop/tax.py#gross_up"]).code, 1);
    assert_eq!(project.run(&["read", "shop/tax.py#net", "gone.py"]).code, 1);
    assert_eq!(project.run(&["read", "net", "--root", "nowhere"]).code, 1);
    for misuse in [&["read", "net", "-q", "net"][..], &["read", "--budget", "lots"], &["reed"], &[]] {
        let outcome = project.run(misuse);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (2, ""), "{misuse:?}");
        assert!(!outcome.stderr.is_empty());
    }
}

#[test]
fn json_has_the_fields_of_the_contract() {
    let symbol = &shop().run(&["read", "shop/tax.py#net@1", "--json"]).json()["symbols"][0];
    let expected = json!({
        "file": "shop/tax.py", "name": "net", "kind": "function", "line": 1, "start_line": 1, "end_line": 2,
        "code": "def net(gross):\n    return gross / 1.2", "references": [],
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&symbol[field], value, "{field}");
    }
}

#[test]
fn the_root_is_the_checkout_unless_one_is_named() {
    let project = shop();
    let from_below = project.run_with(&["read", "README.md"], |it| it.current_dir(project.root.join("shop")));
    assert!(from_below.stdout.contains("1: # Shop"), "{from_below:?}");
    let by_variable = project.run_with(&["read", "README.md"], |it| {
        it.current_dir(&project.home).env("GRAPHFLOW_WORKSPACE_ROOT", &project.root)
    });
    assert_eq!(by_variable.stdout, from_below.stdout);
    assert_eq!(project.run(&["--root", "shop", "read", "README.md"]).code, 1);
}

#[test]
fn the_home_folder_is_never_indexed() {
    let project = shop();
    let outcome = project.run_with(&["read", "net"], |it| it.current_dir(&project.home));
    assert!(outcome.code == 1 && outcome.stdout.starts_with("ERR"), "{outcome:?}");
    assert_eq!(project.home.read_dir().unwrap().count(), 0);
}

#[test]
fn reading_and_indexing_leave_git_status_clean() {
    let project = shop();
    assert_eq!(project.run(&["read", "README.md", "--dedup"]).code, 0);
    let (first, second) = (project.run(&["index", "--json"]), project.run(&["index", "--json"]));
    assert_eq!((&first.json()["parsed"], &second.json()["parsed"]), (&json!(1), &json!(0)));
    assert_eq!(first.stderr, "", "no progress bar without a terminal");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_read_sees_what_another_editor_just_wrote() {
    let project = shop();
    project.run(&["read", "net"]);
    project.write("shop/tax.py", "\n".repeat(10) + &project.read("shop/tax.py").replace("1.2", "1.3"));
    assert!(project.run(&["read", "net"]).stdout.contains("12:     return gross / 1.3"));
}

#[test]
fn dedup_is_opt_in_and_kept_to_one_session() {
    let project = shop();
    let has_text = |session: &str, flags: &[&str]| {
        let outcome = project.run_with(&[&["read", "net"], flags].concat(), |it| it.env("GRAPHFLOW_SESSION", session));
        outcome.stdout.contains("return gross")
    };
    assert!(has_text("first", &["--dedup"]));
    assert!(has_text("second", &["--dedup"]));
    assert!(!has_text("first", &["--dedup"]));
    assert!(has_text("first", &[]));
    project.write("shop/tax.py", project.read("shop/tax.py").replace("1.2", "1.3"));
    assert!(has_text("first", &["--dedup"]));
}

#[test]
fn every_command_has_help_with_an_example() {
    let project = shop();
    let help = project.run(&["help"]).stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = listed.filter(|&name| name != "help").collect();
    assert!(commands.contains(&"read"), "{help}");
    for command in commands {
        let help = project.run(&[command, "--help"]).stdout;
        let examples = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("graphflow {command}")), "{help}");
    }
}

#[test]
fn the_version_has_three_spellings() {
    let project = shop();
    for spelling in ["version", "--version", "-v"] {
        assert_eq!(project.run(&[spelling]).stdout, concat!("graphflow ", env!("CARGO_PKG_VERSION"), "\n"));
    }
}

#[test]
fn the_strict_doctor_fails_without_tree_sitter() {
    let project = shop();
    let without = |arguments| project.run_with(arguments, |it| it.env("GRAPHFLOW_TREE_SITTER", "0")).code;
    assert_eq!(project.run(&["doctor", "parsers", "--strict"]).code, 0);
    assert_eq!(without(&["doctor", "parsers"]), 0);
    assert_eq!(without(&["doctor", "parsers", "--strict"]), 1);
    assert!(project.run(&["parsers"]).stdout.ends_with("default engine: tree-sitter\n"));
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let project = Project::new(&[("long.txt", &"a line of text\n".repeat(20_000))]);
    let mut command = project.graphflow();
    command.args(["read", "long.txt", "--json"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
