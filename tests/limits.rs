//! Past each stated limit the refusal names it, under a cap on memory that reading the input whole would break.

use std::fs::{self, File};
use std::process::Command;

use serde_json::json;

use crate::support::{McpClient, Outcome, Project};

const MEMORY_CAP: &str = "--data=536870912";
const HUGE_BYTES: u64 = 3 << 30;

fn project() -> Project {
    Project::new(&[("shop/pay.py", "def pay(): pass\n")])
}

/// Each worker's stack counts against the cap, so their number must not depend on the machine.
fn capped(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.program("prlimit");
    command.args([MEMORY_CAP, env!("CARGO_BIN_EXE_graphflow")]).args(arguments).env("RAYON_NUM_THREADS", "2");
    command
}

/// Text at its start, and then a hole that takes no room on the disk.
fn write_huge(project: &Project, path: &str, start: &str) {
    project.write(path, start.repeat(20_000));
    File::options().write(true).open(project.root.join(path)).unwrap().set_len(HUGE_BYTES).unwrap();
}

#[track_caller]
fn check(command: &mut Command, code: i32, expected: &str) {
    let outcome = Outcome::of(command);
    assert!(
        outcome.code == code && [&outcome.stdout, &outcome.stderr].iter().any(|text| text.contains(expected)),
        "{outcome:?}"
    );
}

#[test]
fn a_huge_file_is_not_read() {
    let project = project();
    write_huge(&project, "huge.log", "text\n");
    write_huge(&project, "shop/.gitignore", "*.py\n");
    let cases = [
        ("read huge.log", 1, "the limit is 16777216"),
        ("read pay", 0, "def pay"),
        ("edit huge.log --old text --new other", 1, "the limit of 64 MiB"),
        ("edit huge.log --delete", 1, "the limit of 64 MiB"),
        ("edit --batch huge.log", 2, "the limit of 16 MiB"),
        ("explain pay --graph huge.log", 1, "the limit of 512 MiB"),
    ];
    for (line, code, expected) in cases {
        check(&mut capped(&project, &line.split(' ').collect::<Vec<_>>()), code, expected);
    }
}

#[test]
fn endless_input_is_cut_off() {
    let project = project();
    for arguments in [&["edit", "new.txt", "--create", "--new", "-"][..], &["edit", "--batch", "-"]] {
        let endless = File::open("/dev/zero").unwrap();
        check(capped(&project, arguments).stdin(endless), 2, "standard input: it is larger than the limit of 16 MiB");
    }
    project.write("batch", tiny_values(8_000_000));
    check(&mut capped(&project, &["edit", "--batch", "batch"]), 2, "the limit of 200000 JSON values");
    for payload in [format!("{{\"prompt\": \"{}", "a".repeat(33 << 20)), "[".repeat(100_000), tiny_values(15_000_000)] {
        project.write("payload", payload);
        let input = File::open(project.root.join("payload")).unwrap();
        let outcome = Outcome::of(capped(&project, &["hook", "user-prompt"]).stdin(input));
        assert_eq!((outcome.code, outcome.stdout + &outcome.stderr), (0, String::new()));
    }
}

#[test]
fn a_server_refuses_what_is_too_much_and_goes_on() {
    let project = project();
    let mut server = McpClient::spawn(&mut capped(&project, &["mcp"]));
    server.initialize("2025-11-25");
    let cases = [
        ("gf_read", json!({"targets": vec!["pay"; 1001]}), "at most 1000 targets"),
        ("gf_read", json!({"targets": ["a.".repeat(500_000)]}), "a target is longer than 4096 bytes"),
        ("gf_read", json!({"targets": [format!("pay -> {}", "a".repeat(5000))]}), "a target is longer"),
        ("gf_read", json!({"q": "a".repeat(2001)}), "longer than 2000 bytes"),
        ("gf_read", json!({"q": "/((a{1000}){1000}){1000}/"}), "size limit"),
        ("gf_edit", json!({"edits": vec![json!({"file": "a", "action": "delete"}); 10_001]}), "at most 10000 edits"),
    ];
    for (tool, arguments, expected) in cases {
        let result = server.call(tool, arguments);
        assert!(result.is_error && result.text.contains(expected), "{:.300}", result.text);
    }
    assert!(server.call("gf_read", json!({"targets": ["pay"]})).text.contains("def pay"));
}

fn tiny_values(count: usize) -> String {
    format!("[{}1]", "1,".repeat(count))
}

#[test]
fn a_request_that_cannot_be_read_gets_its_cause_and_its_id() {
    let project = project();
    let mut server = McpClient::spawn(&mut capped(&project, &["mcp"]));
    server.initialize("2025-11-25");
    let cases = [
        (format!("\"{}\"", "a".repeat(17 << 20)), "the limit of 16 MiB"),
        (tiny_values(8_000_000), "the limit of 200000 JSON values"),
        (format!("{}{}", "[".repeat(200), "]".repeat(200)), "the limit of 100 levels"),
        (r#""half of \ud83d""#.to_owned(), "its JSON is malformed"),
        // These are within the limits, and so reach the tool.
        (format!("[{}1]", r#"{"a":1},"#.repeat(99_000)), "must be a list of strings"),
        (format!("\"{}\"", tiny_values(8_000_000)), "a target is longer"),
    ];
    for ((targets, expected), id) in cases.into_iter().zip(100..) {
        let call =
            format!(r#""method":"tools/call","params":{{"name":"gf_read","arguments":{{"targets":{targets}}}}}"#);
        // The official TypeScript client puts the id last.
        server.write_line(&format!(r#"{{{call},"jsonrpc":"2.0","id":{id}}}"#));
        let response = server.receive().unwrap();
        assert!(response["id"] == id && response.to_string().contains(expected), "{:.300}", response.to_string());
    }
    for unanswered in ["", "not JSON", r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":1}"#] {
        server.write_line(unanswered);
    }
    let id = server.send("ping", json!({}));
    assert_eq!(server.receive().unwrap()["id"], id);
}

#[test]
fn deep_nesting_is_read_as_far_as_it_parses() {
    let project = project();
    let starts = [("py", "x = "), ("ts", "x = "), ("go", "var x = "), ("rs", "const X: u8 = "), ("cs", "x = ")];
    for (extension, start) in starts.into_iter().chain([("c", "int x = "), ("cpp", "int x = "), ("md", "# x\n")]) {
        let path = format!("deep.{extension}");
        project.write(&path, format!("{start}{}1{};\n", "(".repeat(50_000), ")".repeat(50_000)));
        check(&mut capped(&project, &["read", &path, "--skeleton"]), 0, &format!("### {path}"));
    }
}

#[test]
fn a_server_watches_folders_and_not_files() {
    let project = project();
    (0..300).for_each(|number| project.write(format!("shop/{number}.txt"), ""));
    let mut server = McpClient::start(&project);
    for word in ["first", "second", "third"] {
        project.write("shop/7.txt", word);
        assert!(server.call("gf_read", json!({"q": format!("/{word}/")})).text.contains("shop/7.txt"));
    }
    let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", server.server.id())).unwrap().flatten();
    let details: String = descriptors.flat_map(|entry| fs::read_to_string(entry.path())).collect();
    assert_eq!(details.matches("inotify wd:").count(), 2);
}
