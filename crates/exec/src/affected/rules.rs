//! What each node of the tracing leads to.
//!
//! Every rule errs towards more tests. A doubtful link only costs more, which puts its tests in a later stage.

use std::sync::LazyLock;

use graphflow_index::{FileId, folder_of, is_test_path, name_of, word_offsets};
use graphflow_resolve::Symbol;
use graphflow_resolve::edges::Edge;
use graphflow_syntax::{DefKind, Family, Flags};
use regex::bytes::Regex;

use super::conventions::{is_apart, is_found_by_type, is_implicit_method, is_protocol_method, project_files};
use super::links::Usage;
use super::project::stem;
use super::trace::{Node, Source, Trace, Via};

impl Trace<'_> {
    pub(super) fn follow_symbol(&mut self, source: Source, symbol: Symbol) {
        let (project, def) = (self.project, self.project.def(symbol));
        let Some(family) = project.family(symbol.file) else { return };
        if project.has_tests_by_name(symbol.file) && family == Family::EcmaScript {
            // These run by the file, so which of its tests it is does not matter, and no other file has its names.
            self.reach(source, Via::Same, Node::Tests(symbol.file));
            if project.edges.importers(symbol.file).next().is_none() && project.has_tests(symbol.file) {
                return;
            }
        }
        if def.kind == DefKind::Test {
            return;
        }
        let is_test = def.has(Flags::TEST) && project.has_tests_by_name(symbol.file);
        let owners = project.owners(symbol);
        let is_method =
            !owners.is_empty() && matches!(def.kind, DefKind::Method | DefKind::Property | DefKind::Function);
        let is_implicit = !owners.is_empty() && (!is_method || is_implicit_method(family, project.name(symbol)));
        let gate = self.type_gate(symbol, &owners).filter(|_| is_method && !is_test);
        self.follow_references(source, symbol, gate);
        // Many tests and constructors share a name, and the latter are reached through their type.
        if !(is_test || is_implicit && def.kind.is_callable()) {
            self.follow_name(source, symbol, family, gate);
        }
        if is_test {
            return self.follow_inheritance_of_tests(source, symbol);
        }
        project.other_names(symbol).for_each(|other| self.reach(source, Via::Same, Node::Symbol(other)));
        let mut overridden = Vec::new();
        if is_method && !is_implicit {
            overridden = project.bases(symbol);
            let classes = owners.iter().filter(|_| project.loads_at_run_time(symbol.file));
            overridden.extend(classes.flat_map(|&class| project.redeclarations(symbol, class)));
        }
        overridden.iter().for_each(|&base| self.reach_through(source, Via::Type, Node::Calls(base), gate));
        // What is called implicitly has its type's users.
        let usage = if is_implicit { Usage::Product } else { project.usage(symbol, &overridden) };
        if is_implicit || is_method && self.may_be_called_unseen(source, symbol, &owners, usage) {
            owners.iter().for_each(|&owner| self.reach(source, Via::Type, Node::Symbol(project.unit(owner))));
        }
        if !project.is_test_or_group(symbol) {
            self.follow_registration(source, symbol, &owners, usage);
            self.follow_strings(source, symbol, usage);
        }
        self.follow_conventions(source, symbol, family);
    }

    fn follow_references(&mut self, source: Source, symbol: Symbol, gate: Option<Node>) {
        let project = self.project;
        let needs_values = !self.is_change(source) && project.has_plain_instance_checks(symbol);
        for edge in project.edges.users(symbol) {
            if project.can_run(&edge) && !(needs_values && project.only_checks_for(symbol, &edge)) {
                self.reach_user(source, if edge.is_certain { Via::Reference } else { Via::Possible }, &edge, gate);
            }
        }
    }

    /// The unresolved uses of a symbol's name.
    fn follow_name(&mut self, source: Source, symbol: Symbol, family: Family, gate: Option<Node>) {
        let project = self.project;
        let path = project.path(symbol.file);
        let is_outside_product = is_apart(path) || family == Family::Python && is_test_path(path);
        let loading = if is_outside_product { Some(Node::Loading(symbol.file)) } else { self.module_gate(symbol.file) };
        for spelling in project.spellings(symbol) {
            let name = self.name_node(symbol, family, spelling);
            self.reach_through(source, Via::Possible, name, gate.or(loading));
        }
    }

    /// The type without which a method cannot run, where code has to name that type to get one.
    fn type_gate(&self, method: Symbol, owners: &[Symbol]) -> Option<Node> {
        let (project, &[owner]) = (self.project, owners) else { return None };
        let ty = match project.def(owner).kind {
            DefKind::Impl => project.implementing_type(owner)?,
            _ => owner,
        };
        let is_open = project.def(method).has(Flags::DECLARATION) || !project.def(ty).kind.is_nominal();
        (!is_open).then(|| Node::Symbol(project.unit(ty)))
    }

    /// A module's code runs only in a test that loads it. A script that nothing imports may be there for all.
    pub(super) fn module_gate(&self, file: FileId) -> Option<Node> {
        let project = self.project;
        let is_module =
            project.family(file) == Some(Family::EcmaScript) && project.edges.importers(file).next().is_some();
        is_module.then_some(Node::MayLoad(file))
    }

    pub(super) fn follow_possible_loading(&mut self, source: Source, file: FileId) {
        let project = self.project;
        self.reach(source, Via::Same, Node::Loading(file));
        project.blind_loads().iter().for_each(|&(file, offset)| self.reach_at(source, Via::Same, file, offset));
    }

    /// By a library that its type extends or is handed to, by a computed name, or, if nothing else calls it, by reflection.
    fn may_be_called_unseen(&self, source: Source, method: Symbol, owners: &[Symbol], usage: Usage) -> bool {
        let project = self.project;
        usage == Usage::None && (self.is_change(source) || is_test_path(project.path(method.file)))
            || project.family(method.file).is_some_and(|family| is_protocol_method(family, project.name(method)))
            || owners.iter().any(|&owner| {
                project.has_calling_base(owner, project.name(method)) || project.computes_member_names(owner)
            })
    }

    pub(super) fn follow_uses(&mut self, source: Source, edges: impl Iterator<Item = Edge>) {
        for edge in edges {
            if self.project.can_run(&edge) {
                self.reach_user(source, Via::Same, &edge, None);
            }
        }
    }

    fn follow_inheritance_of_tests(&mut self, source: Source, test: Symbol) {
        let project = self.project;
        let Some(class) = project.parent(test).filter(|&parent| project.def(parent).kind == DefKind::Class) else {
            return;
        };
        project
            .edges
            .overrides(class)
            .for_each(|subclass| self.reach(source, Via::Reference, Node::Symbol(project.unit(subclass))));
    }

    /// Functions that a runner, a framework or the system calls.
    fn follow_conventions(&mut self, source: Source, symbol: Symbol, family: Family) {
        let (project, kind, name) = (self.project, self.project.def(symbol).kind, self.project.name(symbol));
        let path = project.path(symbol.file);
        match (family, name) {
            _ if matches!(kind, DefKind::Module | DefKind::Namespace) && !project.is_test_or_group(symbol) => {
                self.reach(source, Via::TopLevel, Node::Loading(symbol.file));
            }
            (Family::Python, _) if kind.is_callable() && project.preamble(symbol).contains("fixture") => {
                self.follow_fixture(source, symbol)
            }
            (Family::Python, _) if project.parent(symbol).is_none() && is_module_hook(name) => {
                self.reach(source, Via::Reference, Node::Loading(symbol.file));
            }
            (Family::Go, "init" | "TestMain" | "_") => self.reach(source, Via::TopLevel, Node::Loading(symbol.file)),
            (Family::C, _) if is_found_by_type(name) && project.owners(symbol).is_empty() => {
                for ty in project.resolver.type_closure(symbol) {
                    if project.snapshot.is_listed(ty.file) {
                        self.reach(source, Via::Type, Node::Symbol(project.unit(ty)));
                    }
                }
            }
            // Tests reach a program by starting it.
            (_, "main" | "Main") if kind.is_callable() && is_test_path(path) => {
                self.reach(source, Via::Reference, Node::Tests(symbol.file))
            }
            (Family::Rust, "main") if !path.contains("examples/") && !path.contains("benches/") => {
                let tests = project
                    .folder_with(folder_of(path), project_files(family))
                    .and_then(|package| graphflow_index::join(package, "tests"));
                let files = project.snapshot.files_under(&tests.unwrap_or_default());
                files.for_each(|file| self.reach(source, Via::Scope, Node::Tests(file)));
            }
            (Family::Go, "main") => self.reach_scope(source, folder_of(path), family),
            _ => {}
        }
    }

    /// pytest hands a fixture to whatever names it in its file, or under its `conftest.py`.
    fn follow_fixture(&mut self, source: Source, fixture: Symbol) {
        let (project, decorator) = (self.project, self.project.preamble(fixture));
        if decorator.contains("autouse") {
            return self.reach(
                source,
                Via::Reference,
                project.parent(fixture).map_or(Node::Loading(fixture.file), Node::Symbol),
            );
        }
        let renamed = decorator.split_once("name=").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
        let (name, path) = (renamed.unwrap_or(project.name(fixture)), project.path(fixture.file));
        // Outside a conftest, it is imported or comes as a plugin.
        let folder = if name_of(path) == "conftest.py" { folder_of(path) } else { "" };
        let importers = project.importers(fixture.file);
        let can_see = |file: FileId| {
            let is_private =
                project.has_tests_by_name(fixture.file) && file != fixture.file && !importers.contains(&file);
            !is_private
                && project.path(file).starts_with(folder)
                && is_test_path(project.path(file))
                && project.family(file) == Some(Family::Python)
        };
        for file in project.snapshot.files_with_word(name).into_iter().filter(|&file| can_see(file)) {
            word_offsets(project.snapshot.text(file), name)
                .for_each(|offset| self.reach_at(source, Via::Reference, file, offset));
        }
    }

    pub(super) fn follow_loading(&mut self, source: Source, file: FileId) {
        let (project, path) = (self.project, self.project.path(file));
        self.reach(source, Via::Same, Node::Tests(file));
        project
            .importers(file)
            .into_iter()
            .for_each(|importer| self.reach(source, Via::Import, Node::Loading(importer)));
        if project.loads_at_run_time(file) && !project.has_tests_by_name(file) {
            self.reach(source, Via::Same, Node::ByName(file));
        }
        match project.family(file) {
            Some(Family::Python) if ["conftest.py", "manage.py", "runtests.py"].contains(&name_of(path)) => {
                self.reach_scope(source, folder_of(path), Family::Python)
            }
            // Importing anything in a package loads the package first.
            Some(Family::Python) if stem(path) == "__init__" => {
                let inner = project
                    .snapshot
                    .files_under(folder_of(path))
                    .filter(|&inner| project.family(inner) == Some(Family::Python));
                inner.for_each(|inner| self.reach(source, Via::Import, Node::Loading(inner)));
            }
            Some(Family::Go) => {
                project
                    .snapshot
                    .files_in(folder_of(path))
                    .for_each(|sibling| self.reach(source, Via::Import, Node::Tests(sibling)));
            }
            // Outside any symbol, a macro can put something in a table that the linker or the start-up code fills.
            Some(Family::C | Family::Rust)
                if !is_test_path(path) && registers_by_macro(project.snapshot.text(file)) =>
            {
                self.reach_linking_tests(source, file);
            }
            _ => {}
        }
    }
}

/// What pytest and unittest look for at the top of a module.
fn is_module_hook(name: &str) -> bool {
    const HOOKS: [&str; 8] = [
        "setup_module",
        "teardown_module",
        "setup_function",
        "teardown_function",
        "setUpModule",
        "tearDownModule",
        "load_tests",
        "pytestmark",
    ];
    name.starts_with("pytest_") || HOOKS.contains(&name)
}

fn registers_by_macro(source: &[u8]) -> bool {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m-u)^[^ ({\n]*(?:submit!|(?i:regist)[^ ({\n]*)[ \t]*[({]").expect("the pattern is valid")
    });
    CALL.is_match(source)
}
