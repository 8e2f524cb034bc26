//! What each node of the tracing leads to.
//!
//! Every rule errs towards more tests. A doubtful link only costs more, which puts its tests in a later stage.

use graphflow_index::{FileId, folder_of, is_test_path, name_of, word_offsets};
use graphflow_resolve::Symbol;
use graphflow_resolve::edges::Edge;
use graphflow_syntax::{DefKind, Family, Flags, Role};

use super::conventions::{is_implicit_method, project_files};
use super::links::Spelling;
use super::project::stem;
use super::trace::{Node, Source, Trace, Via};

impl Trace<'_> {
    pub(super) fn follow_symbol(&mut self, source: Source, symbol: Symbol) {
        let (project, def) = (self.project, self.project.def(symbol));
        let Some(family) = project.family(symbol.file) else { return };
        if project.has_tests_by_name(symbol.file) && family == Family::EcmaScript {
            // These run by the file, so which of its tests it is does not matter.
            self.reach(source, Via::Same, Node::Tests(symbol.file));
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
        for edge in project.edges.users(symbol) {
            if self.can_run(&edge) {
                self.reach_user(source, if edge.is_certain { Via::Reference } else { Via::Possible }, &edge, gate);
            }
        }
        // Many tests and constructors share a name, and the latter are reached through their type.
        for spelling in project.spellings(symbol).filter(|_| !(is_test || is_implicit && def.kind.is_callable())) {
            let name = self.name_node(symbol, family, spelling);
            self.reach_through(source, Via::Possible, name, gate.or_else(|| self.module_gate(symbol, spelling)));
        }
        if is_test {
            return self.follow_inheritance_of_tests(source, symbol);
        }
        let overridden = if is_method && !is_implicit { project.bases(symbol) } else { Vec::new() };
        overridden.iter().for_each(|&base| self.reach_through(source, Via::Type, Node::Calls(base), gate));
        let is_unused = !project
            .users(symbol)
            .chain(overridden.iter().flat_map(|&base| project.edges.users(base)))
            .any(|edge| self.can_run(&edge));
        if is_implicit || is_method && self.may_be_called_unseen(source, symbol, &owners, is_unused) {
            owners.iter().for_each(|&owner| self.reach(source, Via::Type, Node::Symbol(project.unit(owner))));
        }
        self.follow_conventions(source, symbol, family, is_unused);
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

    /// `x.name` means a function of a module only in a test that loads the module.
    fn module_gate(&self, symbol: Symbol, spelling: Spelling) -> Option<Node> {
        let project = self.project;
        let is_guess = spelling == Spelling::Dotted && project.family(symbol.file) == Some(Family::EcmaScript);
        (is_guess && project.edges.importers(symbol.file).next().is_some()).then_some(Node::Loading(symbol.file))
    }

    /// Imports do nothing with what they name, and neither do the annotations of a function where types are erased.
    fn can_run(&self, edge: &Edge) -> bool {
        let is_annotation = || {
            let user = self.project.unit_of(edge);
            user.is_some_and(|user| {
                self.project.def(user).kind.is_callable() && !self.project.preamble(user).contains('@')
            })
        };
        match edge.role {
            Role::Import | Role::Label => false,
            Role::Type if self.project.family(edge.file) == Some(Family::EcmaScript) => false,
            Role::Type if self.project.family(edge.file) == Some(Family::Python) => !is_annotation(),
            _ => true,
        }
    }

    /// By a library that its type extends, by a computed name, or, if nothing else calls it, by reflection.
    fn may_be_called_unseen(&self, source: Source, method: Symbol, owners: &[Symbol], is_unused: bool) -> bool {
        let project = self.project;
        is_unused && (self.is_change(source) || is_test_path(project.path(method.file)))
            || owners.iter().any(|&owner| project.has_foreign_base(owner) || project.computes_member_names(owner))
    }

    pub(super) fn follow_uses(&mut self, source: Source, edges: impl Iterator<Item = Edge>) {
        for edge in edges {
            if self.can_run(&edge) {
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
    fn follow_conventions(&mut self, source: Source, symbol: Symbol, family: Family, is_unused: bool) {
        let (project, kind, name) = (self.project, self.project.def(symbol).kind, self.project.name(symbol));
        let path = project.path(symbol.file);
        let is_decorated = || {
            matches!(family, Family::Python | Family::EcmaScript)
                && project.preamble(symbol).lines().any(|line| line.trim_start().starts_with('@'))
        };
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
            // A decorator may have registered it.
            _ if is_unused && project.parent(symbol).is_none() && is_decorated() => {
                self.reach(source, Via::TopLevel, Node::Loading(symbol.file));
            }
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
        match project.family(file) {
            Some(Family::Python) if name_of(path) == "conftest.py" => {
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
