//! A command that the project states itself.

use std::collections::BTreeSet;

use graphflow_index::folder_of;

use super::python::module_name;
use super::{Invocation, Tests, operand};
use crate::affected::config::Config;
use crate::affected::project::Project;
use crate::words::join;

type Filler = fn(&str) -> String;

/// Each stands for the selected files, in some spelling.
const PLACEHOLDERS: [(&str, Filler); 3] =
    [("{files}", operand), ("{folders}", |file| format!("./{}", folder_of(file))), ("{modules}", module_name)];

pub(super) fn governs(config: &Config, path: &str) -> bool {
    config.exclude.is_match(path) || config.templates.iter().any(|template| template.files.is_match(path))
}

pub(super) fn invocation(project: &Project, config: &Config, tests: Tests) -> Option<Invocation> {
    let path = project.path(tests.file);
    let template = config.templates.iter().find(|template| template.files.is_match(path))?;
    let inside = path.strip_prefix(&format!("{}/", template.cwd)).map(String::from);
    let file = inside.unwrap_or_else(|| "../".repeat(template.cwd.split_terminator('/').count()) + path);
    let takes_files = PLACEHOLDERS.iter().any(|(placeholder, _)| template.command.contains(placeholder));
    Some(Invocation {
        compose,
        ..Invocation::new(&template.cwd, &template.command, Vec::from_iter(takes_files.then_some(file)))
    })
}

/// In one pass, so that a file's name is never taken for a placeholder.
fn compose(invocation: &Invocation) -> String {
    let fill = |part: &str| {
        let found =
            PLACEHOLDERS.iter().find_map(|(placeholder, filler)| Some((part.strip_suffix(placeholder)?, filler)));
        let Some((start, filler)) = found else { return part.to_owned() };
        format!("{start}{}", join(invocation.operands.iter().map(|file| filler(file)).collect::<BTreeSet<_>>()))
    };
    invocation.program.split_inclusive('}').map(fill).collect()
}
