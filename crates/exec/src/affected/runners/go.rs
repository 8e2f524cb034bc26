//! `go test`, by package and test name.

use graphflow_index::folder_of;
use graphflow_resolve::Symbol;
use graphflow_syntax::DefKind;

use super::{Invocation, Tests};
use crate::affected::project::{Project, relative};
use crate::words::{join, quote};

/// Matches every test, for a package whose tests cannot all be named.
const ANY_TEST: &str = ".*";

pub(super) fn invocation(project: &Project, tests: Tests) -> Option<Invocation> {
    let package = folder_of(project.path(tests.file));
    let module = project.folder_with(package, &["go.mod"])?;
    let selected = project.tests_in(tests.file, None).filter(|def| tests.defs.is_none_or(|defs| defs.contains(def)));
    let name = |def| match (Symbol { file: tests.file, def }) {
        // A suite's methods run under a function that we do not know.
        symbol if project.def(symbol).kind == DefKind::Method || project.name(symbol) == "TestMain" => {
            ANY_TEST.to_owned()
        }
        symbol => project.name(symbol).to_owned(),
    };
    let operand = format!("./{}", relative(module, package)).trim_end_matches('/').to_owned();
    Some(Invocation {
        names: selected.map(name).collect(),
        compose,
        // Without `-v`, a pass does not say how many tests ran.
        ..Invocation::new(module, "go test -v", vec![operand])
    })
}

fn compose(invocation: &Invocation) -> String {
    let command = format!("{} {}", invocation.program, join(&invocation.operands));
    if invocation.names.iter().any(|name| name == ANY_TEST) {
        return command;
    }
    format!("{command} -run {}", quote(&format!("^({})$", invocation.names.join("|"))))
}
