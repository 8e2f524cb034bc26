//! Follows references backwards from the changes to the tests, nearest first.
//!
//! Every rule errs towards more tests. A doubtful link only costs more, which puts its tests in a later stage.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use graphflow_index::{FileId, folder_of, is_test_path, name_of, word_offsets};
use graphflow_resolve::Symbol;
use graphflow_resolve::edges::Edge;
use graphflow_syntax::{DefKind, Family, Flags, Role};
use rustc_hash::FxHashMap;

use super::conventions::{is_implicit_method, project_files};
use super::project::{Project, stem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Symbol(Symbol),
    /// What happens when the file is loaded, and so when anything that imports it is.
    Loading(FileId),
    /// All the tests of a file.
    Tests(FileId),
}

/// How one node leads to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Via {
    Change,
    Reference,
    /// Its test file is named after the changed file, or imports it.
    Neighbour,
    /// From a member to its type, or to what it overrides.
    Type,
    Possible,
    Import,
    /// Code that runs on loading, where tracing by symbol ends.
    TopLevel,
    /// It applies to every test in a folder.
    Scope,
}

impl Via {
    fn cost(self) -> u32 {
        match self {
            Via::Change => 0,
            Via::Reference => 2,
            Via::Type | Via::Import => 3,
            Via::Possible => 5,
            Via::Neighbour => 7,
            Via::TopLevel => 12,
            Via::Scope => 20,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) node: Node,
    pub(super) via: Via,
    pub(super) cost: u32,
    pub(super) source: Source,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    /// An index into [`Trace::origins`].
    Origin(usize),
    Step(usize),
}

pub(super) struct Trace<'a> {
    pub(super) project: &'a Project<'a>,
    /// What each change is called.
    pub(super) origins: Vec<String>,
    steps: Vec<Step>,
    cheapest: FxHashMap<Node, usize>,
    queue: BinaryHeap<Reverse<(u32, usize)>>,
    /// Every link costs 1, so that a cost is a number of hops.
    counts_hops: bool,
    scopes: FxHashMap<(&'a str, Family), u32>,
}

impl<'a> Trace<'a> {
    pub(super) fn new(project: &'a Project<'a>, counts_hops: bool) -> Trace<'a> {
        let (cheapest, scopes) = Default::default();
        Trace {
            project,
            origins: Vec::new(),
            steps: Vec::new(),
            cheapest,
            queue: BinaryHeap::new(),
            counts_hops,
            scopes,
        }
    }

    pub(super) fn origin(&mut self, name: String) -> Source {
        self.origins.push(name);
        Source::Origin(self.origins.len() - 1)
    }

    pub(super) fn reach(&mut self, source: Source, via: Via, node: Node) {
        let cost = self.cost(source, via);
        if self.cheapest.get(&node).is_none_or(|&known| cost < self.steps[known].cost) {
            self.cheapest.insert(node, self.steps.len());
            self.queue.push(Reverse((cost, self.steps.len())));
            self.steps.push(Step { node, via, cost, source });
        }
    }

    /// Reaches the code at an offset.
    pub(super) fn reach_at(&mut self, source: Source, via: Via, file: FileId, offset: u32) {
        self.reach_unit(source, via, file, self.project.unit_at(file, offset));
    }

    fn reach_user(&mut self, source: Source, via: Via, edge: &Edge) {
        self.reach_unit(source, via, edge.file, self.project.unit_of(edge));
    }

    fn reach_unit(&mut self, source: Source, via: Via, file: FileId, unit: Option<Symbol>) {
        match unit {
            Some(unit) => self.reach(source, via, Node::Symbol(unit)),
            None => self.reach(source, Via::TopLevel, Node::Loading(file)),
        }
    }

    /// Reaches every test of a language under a folder.
    pub(super) fn reach_scope(&mut self, source: Source, folder: &'a str, family: Family) {
        let (cost, project) = (self.cost(source, Via::Scope), self.project);
        if self.scopes.get(&(folder, family)).is_none_or(|&known| cost < known) {
            self.scopes.insert((folder, family), cost);
            let files = project.snapshot.files_under(folder).filter(|&file| project.family(file) == Some(family));
            files
                .filter(|&file| project.has_tests(file))
                .for_each(|file| self.reach(source, Via::Scope, Node::Tests(file)));
        }
    }

    /// Follows all that has been reached so far to the end.
    pub(super) fn run(&mut self) {
        while let Some(Reverse((_, index))) = self.queue.pop() {
            match self.steps[index].node {
                node if self.cheapest[&node] != index => {}
                Node::Symbol(symbol) => self.follow_symbol(Source::Step(index), symbol),
                Node::Loading(file) => self.follow_loading(Source::Step(index), file),
                Node::Tests(_) => {}
            }
        }
    }

    /// The cheapest step to each node.
    pub(super) fn reached(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().enumerate().filter(|(index, step)| self.cheapest[&step.node] == *index).map(|(_, step)| step)
    }

    /// A step and those that led to it, then the name of the change.
    pub(super) fn path<'t>(&'t self, step: &'t Step) -> (Vec<&'t Step>, &'t str) {
        let mut steps = vec![step];
        loop {
            match steps[steps.len() - 1].source {
                Source::Step(index) => steps.push(&self.steps[index]),
                Source::Origin(index) => return (steps, &self.origins[index]),
            }
        }
    }

    fn cost(&self, source: Source, via: Via) -> u32 {
        let before = if let Source::Step(index) = source { self.steps[index].cost } else { 0 };
        before + if self.counts_hops { via.cost().min(1) } else { via.cost() }
    }

    fn follow_symbol(&mut self, source: Source, symbol: Symbol) {
        let (project, def) = (self.project, self.project.def(symbol));
        let Some(family) = project.family(symbol.file) else { return };
        if project.has_tests_by_name(symbol.file) && family == Family::EcmaScript {
            // These run by the file, so which of its tests it is does not matter.
            self.reach(source, Via::Change, Node::Tests(symbol.file));
        }
        if def.kind == DefKind::Test {
            return;
        }
        let mut users: Vec<_> = project.users(symbol).filter(|edge| self.can_run(family, edge)).collect();
        let is_test = def.has(Flags::TEST) && project.has_tests_by_name(symbol.file);
        // Many tests share a name, and none is called by accident.
        users.retain(|edge| edge.is_certain || !is_test);
        for edge in &users {
            self.reach_user(source, if edge.is_certain { Via::Reference } else { Via::Possible }, edge);
        }
        if is_test {
            return self.follow_inheritance_of_tests(source, symbol);
        }
        let is_called = users.iter().any(|edge| {
            edge.is_certain && (is_test_path(project.path(symbol.file)) || !is_test_path(project.path(edge.file)))
        });
        self.follow_owners(source, symbol, family, is_called);
        self.follow_conventions(source, symbol, family, users.is_empty());
    }

    /// Imports do nothing with what they name, and neither do the annotations of a function where types are erased.
    fn can_run(&self, family: Family, edge: &Edge) -> bool {
        let is_annotation = || {
            let user = self.project.unit_of(edge);
            user.is_some_and(|user| {
                self.project.def(user).kind.is_callable() && !self.project.preamble(user).contains('@')
            })
        };
        match edge.role {
            Role::Import | Role::Label => false,
            Role::Type if family == Family::EcmaScript => false,
            Role::Type if family == Family::Python => !is_annotation(),
            _ => true,
        }
    }

    /// Using a type reaches what is called on it implicitly, by a library or by a computed name, and its fields.
    fn follow_owners(&mut self, source: Source, symbol: Symbol, family: Family, is_called: bool) {
        let (project, kind) = (self.project, self.project.def(symbol).kind);
        let owners = project.owners(symbol);
        let is_method = matches!(kind, DefKind::Method | DefKind::Property | DefKind::Function);
        if is_method && !owners.is_empty() {
            project.bases(symbol).into_iter().for_each(|base| self.follow_dispatch(source, base, family));
        }
        let is_implicit = || {
            is_implicit_method(family, project.name(symbol))
                || owners.iter().any(|&owner| project.has_foreign_base(owner))
        };
        if !is_method || !is_called || is_implicit() {
            owners.iter().for_each(|&owner| self.reach(source, Via::Type, Node::Symbol(project.unit(owner))));
        }
    }

    /// A call of an overridden method may be a call of the override.
    fn follow_dispatch(&mut self, source: Source, base: Symbol, family: Family) {
        for edge in self.project.edges.users(base) {
            if self.can_run(family, &edge) {
                self.reach_user(source, Via::Type, &edge);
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

    fn follow_loading(&mut self, source: Source, file: FileId) {
        let (project, path) = (self.project, self.project.path(file));
        self.reach(source, Via::Change, Node::Tests(file));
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
    const HOOKS: [&str; 9] = [
        "setup_module",
        "teardown_module",
        "setup_function",
        "teardown_function",
        "setUpModule",
        "tearDownModule",
        "load_tests",
        "pytestmark",
        "__getattr__",
    ];
    name.starts_with("pytest_") || HOOKS.contains(&name)
}
