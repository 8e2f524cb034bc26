//! The files that a runner loads before the tests.

use graphflow_index::{FileId, folder_of, name_of};
use graphflow_syntax::Family;

use super::conventions::{governed_family, is_default_setup, project_files};
use super::project::Project;

const KEYS: [&str; 5] = ["setupFiles", "globalSetup", "testEnvironment", "\"require\"", "require:"];
const FLAGS: [&str; 3] = ["--require", "--import", " -r "];
/// Its `exports` have a `require` too.
const RUNNER_PARTS_OF_MANIFEST: [&str; 3] = ["scripts", "jest", "mocha"];

/// The tests that a file is loaded for, if it is a set-up file. `settings` are those of JavaScript's tools.
pub(super) fn scope<'a>(project: &Project<'a>, file: FileId, settings: &[FileId]) -> Option<(&'a str, Family)> {
    let (path, family) = (project.path(file), project.family(file)?);
    if name_of(path) == "conftest.py" || governed_family(path) == Some(Family::EcmaScript) {
        return Some((folder_of(path), family));
    }
    if is_default_setup(path) {
        return Some((project.folder_with(folder_of(path), project_files(family)).unwrap_or_default(), family));
    }
    let loader = settings.iter().find(|&&settings| family == Family::EcmaScript && loads(project, settings, path))?;
    Some((folder_of(project.path(*loader)), family))
}

fn loads(project: &Project, settings: FileId, path: &str) -> bool {
    let folder = folder_of(project.path(settings));
    let Some(inner) = path.strip_prefix(folder).map(|inner| inner.trim_start_matches('/')) else { return false };
    let inner = inner.rsplit_once('.').map_or(inner, |(start, _)| start);
    let mut text = project.text(settings);
    if text.contains(inner) && name_of(project.path(settings)) == "package.json" {
        let manifest = project.package_json(folder).unwrap_or_default();
        text = RUNNER_PARTS_OF_MANIFEST.map(|part| manifest[part].to_string()).concat().into();
    }
    text.contains(inner) && loaded_files(&text).any(|value| value.contains(inner))
}

/// The word after a flag. After a key: a string, or else all up to the first bracket or brace.
fn loaded_files(text: &str) -> impl Iterator<Item = &str> {
    let after = |mark: &'static str| text.split(mark).skip(1);
    let values = KEYS.into_iter().flat_map(after).filter_map(|rest| {
        let string = pattern!(r#"^(?:[A-Za-z]*["']?:)? *["'][^"':]+["']"#).find(rest).map(|found| found.as_str());
        string.or(rest.split([']', '}']).next())
    });
    values.chain(FLAGS.into_iter().flat_map(after).filter_map(|rest| rest.split_whitespace().next()))
}
