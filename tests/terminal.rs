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
fn every_error_has_a_hint_on_standard_error() {
    let project = shop();
    for (command, hint) in [
        ("read gone.py", "`graphflow read .` lists"),
        ("read gross_up", "`graphflow read -q WORDS` searches"),
        ("read shop/tax.py:8-9", "lines count from 1"),
        ("read -q /(/", "backslash"),
        ("read net --root ../home", "in a project's folder"),
        ("read net --root nowhere", "check that the path"),
        ("edit shop/tax.py", "Examples:\n  graphflow edit"),
        ("edit shop/tax.py --old absent --new a", "--old must be"),
        ("edit shop/tax.py --old 1.2 --new (", "--force"),
        ("edit shop/tax.py --lines 2 --hash 000000 --new a", "read the file again"),
        ("edit shop/tax.py --create --new a", "choose another path"),
        ("edit shop/tax.py --symbol net --rename 1a", "the new name alone"),
        ("edit gone.py --old a --new b", "--create makes"),
        ("edit ../a.py --create --new a", "--root DIR"),
        ("edit --undo", "use git"),
        ("exec --base nowhere", "`graphflow help exec`"),
        ("macro run absent", "`graphflow macro list`"),
        ("reflect absent", "`graphflow task list`"),
        ("explain absent", "names its node"),
    ] {
        let arguments: Vec<_> = command.split(' ').collect();
        let outcome = project.run(&arguments);
        assert!(outcome.stderr.split_once("hint: ").is_some_and(|(_, given)| given.contains(hint)), "{outcome:?}");
        assert_eq!(project.run(&[&arguments[..], &["--json"]].concat()).stderr, "");
    }
}

/// All that a command shows on a terminal.
#[cfg(unix)]
fn on_a_terminal(command: &mut std::process::Command) -> String {
    use std::io::Read;
    use std::os::fd::FromRawFd;
    use std::ptr::null_mut;

    let (mut near, mut far) = (0, 0);
    // SAFETY: the first two pointers are to integers, and the others may be null.
    assert_eq!(unsafe { libc::openpty(&mut near, &mut far, null_mut(), null_mut(), null_mut()) }, 0);
    // SAFETY: both have just been opened, and nothing else owns them.
    let [mut screen, device] = [near, far].map(|descriptor| unsafe { std::fs::File::from_raw_fd(descriptor) });
    command.stdout(device.try_clone().unwrap()).stderr(device.try_clone().unwrap()).status().unwrap();
    // The processes of other tests may have inherited the device, so its closing cannot mark the end.
    std::io::Write::write_all(&mut &device, b"\0").unwrap();
    let bytes = std::io::BufReader::new(&mut screen).bytes().map(Result::unwrap).take_while(|&byte| byte != 0);
    String::from_utf8(bytes.collect()).unwrap()
}

#[cfg(unix)]
#[test]
fn colour_is_for_a_terminal_that_allows_it() {
    let project = shop();
    let is_coloured = |flags: &[&str], variable: (&str, &str)| {
        let mut command = project.graphflow();
        on_a_terminal(command.args(["read", "gone.py"]).args(flags).env("TERM", "xterm").envs([variable]))
            .contains("\x1b[33mMISS")
    };
    assert!(is_coloured(&[], ("NO_COLOR", "")));
    assert!(!is_coloured(&[], ("NO_COLOR", "1")));
    assert!(!is_coloured(&[], ("TERM", "dumb")));
    assert!(!is_coloured(&["--json"], ("NO_COLOR", "")));
    let piped = project.run_with(&["read", "gone.py"], |it| it.env("TERM", "xterm").env("CLICOLOR_FORCE", "1"));
    assert!(!(piped.stdout + &piped.stderr).contains('\x1b'));
}

#[cfg(unix)]
#[test]
fn slow_work_shows_progress_on_a_terminal_only() {
    let project = shop();
    let slow = ["exec", "sleep 2", "--run"];
    let shown = on_a_terminal(project.graphflow().args(slow).env("TERM", "xterm"));
    assert!(shown.contains("running gfo:") && shown.contains("PASS"), "{shown:?}");
    assert_eq!(project.run_with(&slow, |it| it.env("TERM", "xterm")).stderr, "");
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
