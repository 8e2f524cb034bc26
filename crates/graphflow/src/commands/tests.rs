//! Keeps the help and the manual true of every command, at any depth.

use std::fs;
use std::path::Path;

use super::every_command;

/// Each command with the words that start it, such as `graphflow read`.
fn walk(command: &clap::Command, before: &str) -> Vec<(String, clap::Command)> {
    let words = format!("{before}{}", command.get_name());
    let below: Vec<_> = command.get_subcommands().flat_map(|inner| walk(inner, &format!("{words} "))).collect();
    [(words, command.clone())].into_iter().chain(below).collect()
}

/// The lines of `text` that run graphflow and that it would refuse.
fn refused_lines(text: &str) -> Vec<String> {
    let lines = text.lines().map(|line| line.trim_start_matches([' ', '$'])).filter(|it| it.starts_with("graphflow "));
    let refusal = |line: &str| {
        let words = shlex::split(line).unwrap_or_default();
        let own = words.iter().take_while(|word| !["|", ">", "<", "&&", "&"].contains(&word.as_str()));
        every_command().try_get_matches_from(own).err().map(|error| format!("{line}: {error}"))
    };
    lines.filter_map(refusal).collect()
}

#[test]
fn every_help_explains_each_argument_and_has_an_example_that_parses() {
    let mut faults = Vec::new();
    for (words, command) in walk(&every_command(), "") {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        if !examples.starts_with("Example") || !examples.contains(&words) || command.get_about().is_none() {
            faults.push(format!("{words} lacks a summary or an example"));
        }
        faults.extend(refused_lines(&examples));
        let bare = command.get_arguments().filter(|argument| !argument.is_hide_set() && argument.get_help().is_none());
        faults.extend(bare.map(|argument| format!("{words} does not explain {}", argument.get_id())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_manual_lists_every_command_and_its_command_lines_parse() {
    let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let table = fs::read_to_string(manual.join("cli.md")).unwrap();
    let is_listed = |name: &str| table.contains(&format!("`{name}`")) || table.contains(&format!("`{name} "));
    let unlisted = super::ALL.iter().filter(|entry| !is_listed(entry.name));
    let mut faults: Vec<_> = unlisted.map(|entry| format!("cli.md lacks {}", entry.name)).collect();
    for page in manual.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let text = fs::read_to_string(page).unwrap();
        let blocks = text.split("```").filter(|block| block.starts_with("sh\n") || block.starts_with("console\n"));
        faults.extend(blocks.flat_map(refused_lines));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
