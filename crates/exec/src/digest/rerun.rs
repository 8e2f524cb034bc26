//! The command that runs only some failed tests again, in the way that the user started their runner.

use super::report::Test;
use crate::words::join;

pub(super) struct Rerun {
    /// How a command names the runner. Empty for a test program, which goes by its own path.
    pub(super) programs: &'static [&'static str],
    /// For a command that does not name it, such as `make test`.
    pub(super) default: Option<&'static str>,
    pub(super) arguments: fn(&[&Test]) -> Vec<String>,
}

/// Options that decide how tests are built or found, and take the next word.
const SETTINGS: &[&str] = &[
    "--features",
    "-F",
    "--manifest-path",
    "-tags",
    "--config",
    "--settings",
    "--project",
    "--test-dir",
    "--import",
    "--require",
    "--loader",
    "--ui",
];
const SWITCHES: &[&str] = &["--all-features", "--no-default-features", "--release", "-race"];

/// It names no project, so the user's own arguments have to stay.
const NARROWING_FLAG: &str = "--filter";

/// A package's script passes arguments on to its JavaScript runner, and may set what the tests need.
const SCRIPTS: &[&str] = &["npm test --", "npm run test --", "pnpm test", "yarn test", "bun run test"];

impl Rerun {
    pub(super) fn command(&self, original: &str, log: &[&str], tests: &[&Test]) -> Option<String> {
        // A package manager prints the script that it starts, whose settings the runner needs again.
        let script = || {
            let echoes = log.iter().filter_map(|line| line.strip_prefix("> ").or(line.strip_prefix("$ ")));
            echoes.flat_map(|script| script.split("&&")).map(str::trim).find(|command| self.split(command).is_some())
        };
        let default = || Some((self.default?, self.is_javascript().then(script).flatten().unwrap_or_default()));
        let (runner, rest) = self.split(original).or_else(default)?;
        let arguments = (self.arguments)(tests);
        let only_narrows = arguments.first().is_some_and(|flag| flag == NARROWING_FLAG);
        let words = kept_options(rest, only_narrows).into_iter().chain(arguments);
        Some(format!("{runner} {}", join(words)))
    }

    fn is_javascript(&self) -> bool {
        self.default.is_some_and(|default| default.starts_with("npx ") || default.starts_with("node "))
    }

    /// The command up to the runner's name, and what follows it.
    fn split<'a>(&self, command: &'a str) -> Option<(&'a str, &'a str)> {
        if self.programs.is_empty() {
            return Some(command.split_once(' ').unwrap_or((command, ""))).filter(|(program, _)| program.contains('/'));
        }
        let scripts = SCRIPTS.iter().filter(|_| self.is_javascript());
        let ends = self
            .programs
            .iter()
            .chain(scripts)
            .flat_map(|name| command.rmatch_indices(name).map(|(at, _)| (at, at + name.len())));
        let mut whole_words = ends.filter(|&(start, end)| {
            (start == 0 || command[..start].ends_with([' ', '/']))
                && (end == command.len() || command[end..].starts_with(' '))
        });
        whole_words.next().map(|(_, end)| command.split_at(end))
    }
}

fn kept_options(arguments: &str, only_narrows: bool) -> Vec<String> {
    let words = shlex::split(arguments).unwrap_or_default();
    let words: Vec<_> =
        words.into_iter().take_while(|word| !["|", "&&", "||", ";", "--"].contains(&word.as_str())).collect();
    if only_narrows {
        return words.into_iter().take_while(|word| !word.starts_with(NARROWING_FLAG)).collect();
    }
    let is_kept = |index: usize| {
        let name = words[index].split('=').next().unwrap_or_default();
        SETTINGS.contains(&name)
            || SWITCHES.contains(&name)
            || index > 0 && SETTINGS.contains(&words[index - 1].as_str())
    };
    (0..words.len()).filter(|&index| is_kept(index)).map(|index| words[index].clone()).collect()
}
