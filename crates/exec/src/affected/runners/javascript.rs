//! Vitest, Jest, Mocha and the runners of Node and Bun, through the package's own script and package manager.
//!
//! They run by the file.

use graphflow_index::{ancestors, folder_of};
use serde_json::Value;

use super::{Invocation, Tests, operand};
use crate::affected::project::{Project, relative};

struct Runner {
    /// The word that names it in a script.
    word: &'static str,
    /// How to start it with no script.
    program: &'static str,
    /// Makes it take paths, and pass over those that its settings leave out.
    flags: &'static str,
    /// How the name of its settings file starts.
    settings: Option<&'static str>,
}

const RUNNERS: [Runner; 5] = [
    Runner { word: "vitest", program: "vitest run", flags: " --passWithNoTests", settings: Some("vitest.config.") },
    Runner {
        word: "jest",
        program: "jest",
        flags: " --passWithNoTests --runTestsByPath",
        settings: Some("jest.config."),
    },
    Runner { word: "mocha", program: "mocha", flags: "", settings: Some(".mocharc") },
    Runner { word: "--test", program: "node --test", flags: "", settings: None },
    Runner { word: "bun:test", program: "bun test", flags: "", settings: None },
];

/// A lockfile, how its manager runs the test script with arguments, and how it runs an installed program.
const MANAGERS: [(&str, &str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm test", "pnpm exec"),
    ("yarn.lock", "yarn test", "yarn"),
    ("bun.lock", "bun run test", "bun run"),
    ("bun.lockb", "bun run test", "bun run"),
];
const NPM: (&str, &str, &str) = ("", "npm test --", "npx --no-install");

pub(super) fn invocation(project: &Project, tests: Tests) -> Option<Invocation> {
    let path = project.path(tests.file);
    let own = ancestors(folder_of(path)).find_map(|folder| in_package(project, folder, path));
    let mut built_in = [("node:test", "node --test"), ("bun:test", "bun test")].into_iter();
    own.or_else(|| {
        let (_, program) = built_in.find(|(module, _)| project.text(tests.file).contains(module))?;
        Some(Invocation::new("", program, vec![operand(path)]))
    })
}

fn in_package(project: &Project, folder: &str, path: &str) -> Option<Invocation> {
    let manifest: Value =
        serde_json::from_str(project.read(folder, "package.json")?.trim_start_matches('\u{feff}')).ok()?;
    let has_lock = |above: &str, lock: &str| project.file_in(above, lock).is_some();
    let manager = ancestors(folder).find_map(|above| MANAGERS.iter().find(|manager| has_lock(above, manager.0)));
    let (_, run_script, run_program) = manager.unwrap_or(&NPM);
    let files = vec![operand(relative(folder, path))];
    if let Some(script) = manifest["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified")) {
        return Some(match narrowable(script) {
            Some(runner) => Invocation::new(folder, format!("{run_script}{}", runner.flags), files),
            None => Invocation::new(folder, run_script.trim_end_matches(" --"), Vec::new()),
        });
    }
    let has_settings = |runner: &Runner| {
        project
            .snapshot
            .files_in(folder)
            .any(|file| runner.settings.is_some_and(|start| relative(folder, project.path(file)).starts_with(start)))
    };
    let is_used = |runner: &&Runner| {
        ["devDependencies", "dependencies"].iter().any(|key| !manifest[key][runner.word].is_null())
            || has_settings(runner)
    };
    let runner = RUNNERS.iter().find(is_used)?;
    Some(Invocation::new(folder, format!("{run_program} {}{}", runner.program, runner.flags), files))
}

/// Arguments go to the end of a script, so they narrow it only if it ends with a runner that has no paths yet.
fn narrowable(script: &str) -> Option<&'static Runner> {
    let last = script.rsplit(['&', ';', '|']).next()?.replace("bun test", "bun:test");
    let words: Vec<_> = last.split_whitespace().collect();
    let (position, runner) = words
        .iter()
        .enumerate()
        .find_map(|(position, word)| Some((position, RUNNERS.iter().find(|runner| runner.word == *word)?)))?;
    let is_path = |pair: &[&str]| {
        !pair[1].starts_with('-')
            && pair[1] != "run"
            && (pair[1].contains('*') || !pair[0].starts_with('-') || pair[0] == runner.word)
    };
    (!words[position..].windows(2).any(is_path)).then_some(runner)
}
