//! Code that is reached through a string: a module or a class in settings, a plugin, a script, a computed member.
//!
//! The code that holds the string, or the call that loads by it, then counts as a user.

use graphflow_index::{FileId, ancestors, folder_of, is_test_path, name_of};
use graphflow_resolve::{Located, Symbol};
use graphflow_syntax::{Expr, Family, Role, ScopeId};

use super::conventions::{PYTEST_SETTINGS, is_apart};
use super::links::Usage;
use super::project::Project;
use super::strings::{Literal, literals, loader_calls};
use super::trace::{Node, Source, Trace, Via};

/// A file of one of these stems stands for its folder.
const ENTRY_STEMS: [&str; 3] = ["__init__", "__main__", "index"];

/// A file, and an offset in it.
pub(super) type Site = (FileId, u32);

impl Trace<'_> {
    pub(super) fn follow_strings(&mut self, source: Source, symbol: Symbol, usage: Usage) {
        let project = self.project;
        let mut sites = project.strings_with_path_of(symbol);
        sites.extend(project.strings_with_name_of(symbol, usage));
        if usage != Usage::Product && project.is_module_member(symbol) {
            self.reach(source, Via::Same, Node::ByName(symbol.file));
        }
        self.reach_sites(source, symbol.file, sites);
    }

    /// Whatever gets hold of a module with no import of it.
    pub(super) fn follow_loaders(&mut self, source: Source, file: FileId) {
        let project = self.project;
        let is_orphan = project.is_orphan(file);
        let takes_words = is_orphan && project.family(file) == Some(Family::Python) && !is_apart(project.path(file));
        let mut sites = project.strings_naming(&module_parts(project.path(file)), takes_words);
        sites.extend(project.computed_loads(file, is_orphan));
        self.reach_sites(source, file, sites);
        if project.family(file) == Some(Family::Python) {
            // Settings come in layers, each with all the names of the one below.
            let has_globs = |importer: &FileId| !project.facts(*importer).scope(ScopeId::FILE).globs.is_empty();
            for importer in project.edges.importers(file).filter(has_globs) {
                self.reach(source, Via::Import, Node::ByName(importer));
            }
            if let Some(folder) = project.configured_for(file) {
                self.reach_scope(source, folder, Family::Python);
            }
        }
    }

    /// A framework that is given a package by name looks in it for modules that register things.
    pub(super) fn follow_package_names(&mut self, source: Source, file: FileId) {
        let project = self.project;
        if project.family(file) != Some(Family::Python) || !project.is_orphan(file) {
            return;
        }
        for folder in ancestors(folder_of(project.path(file))).take_while(|folder| !folder.is_empty()).take(2) {
            let parts: Vec<_> = folder.split('/').collect();
            let mut sites = project.strings_naming(&parts, project.file_in(folder, "__init__.py").is_some());
            sites.extend(project.strings_naming(&[&parts[..], &["apps"]].concat(), false));
            self.reach_sites(source, file, sites);
        }
    }

    fn reach_sites(&mut self, source: Source, named: FileId, sites: Vec<Site>) {
        for (file, offset) in sites {
            let project = self.project;
            let is_foreign = project.family(file) != project.family(named) || !project.may_use(file, named);
            if !is_foreign && !project.is_inert_string(file, offset) {
                self.reach_at(source, Via::Text, file, offset);
            }
        }
    }
}

impl<'a> Project<'a> {
    /// As in `"shop.tax.Rate"`, `"shop.Rate"` or `"shop.tax:rate"`.
    pub(super) fn strings_with_path_of(&self, symbol: Symbol) -> Vec<Site> {
        let qualifiers = match (self.family(symbol.file), self.parent(symbol)) {
            (Some(Family::Python), None) => module_parts(self.path(symbol.file)),
            (Some(Family::CSharp), Some(outer)) if self.def(symbol).kind.is_nominal() => vec![self.name(outer)],
            _ => Vec::new(),
        };
        let name = self.name(symbol);
        let found = qualifiers.into_iter().flat_map(|qualifier| self.strings.with_pair(qualifier, name));
        found.filter(|(_, literal)| literal.parts.last() == Some(&name)).map(site).collect()
    }

    /// The name itself, or how it starts, as in `"visit_" + kind`. Too many strings are words to ask this of all code.
    fn strings_with_name_of(&self, symbol: Symbol, usage: Usage) -> Vec<Site> {
        let (name, kind) = (self.name(symbol), self.def(symbol).kind);
        let is_python = self.family(symbol.file) == Some(Family::Python);
        if !(kind.is_callable() || kind.is_nominal()) || usage == Usage::Product && !is_python {
            return Vec::new();
        }
        let counts = |file: FileId| match usage {
            Usage::None => true,
            _ if !self.has_tests_by_name(file) || !is_test_path(self.path(file)) => false,
            Usage::Tests => true,
            // A test of several methods takes their names as its parameter.
            Usage::Product => ["parametrize", "getattr"].iter().all(|word| self.facts(file).name_id(word).is_some()),
        };
        let mut found = self.strings.being(name, counts);
        let starts = name.match_indices('_').map(|(at, _)| &name[..=at]).filter(|_| usage != Usage::Product);
        let starts = starts.filter(|start| start.len() > 1 && !start.starts_with("__"));
        found.extend(starts.flat_map(|start| self.strings.being(start, |_| true)));
        found.into_iter().filter(|(_, literal)| !literal.is_path).map(site).collect()
    }

    /// The strings that spell the end of a module's path, or something in that module.
    fn strings_naming(&self, module: &[&str], takes_words: bool) -> Vec<Site> {
        let Some((last, outer)) = module.split_last() else { return Vec::new() };
        let mut found = self.strings.being(last, |_| true);
        found.retain(|(file, literal)| {
            let is_ours = is_test_path(self.path(*file)) || !is_test_path(&format!("{}/", outer.join("/")));
            is_ours && (takes_words || literal.is_path && self.may_mean(*file, literal, outer))
        });
        let ends_it = |parts: &[&str]| parts.len() > 1 && module.ends_with(parts);
        let longer = outer.last().map(|outer| self.strings.with_pair(outer, last)).unwrap_or_default();
        found.extend(
            longer
                .into_iter()
                .filter(|(_, literal)| ends_it(&literal.parts) || ends_it(&literal.parts[..literal.parts.len() - 1])),
        );
        found.into_iter().map(site).collect()
    }

    /// Whether a path of one part may be in the folder `outer`: it is relative to its own file, or joined to other parts.
    fn may_mean(&self, file: FileId, literal: &Literal, outer: &[&str]) -> bool {
        let line = self.line_before(file, literal.at);
        outer.last().is_none_or(|outer| self.path(file).contains(outer))
            || [&b","[..], b"/", b"["].iter().any(|joint| line.trim_ascii_end().ends_with(joint))
    }

    /// The calls that load by a computed name from the file's folder: one that they name, or lie in or above.
    fn computed_loads(&self, file: FileId, is_orphan: bool) -> Vec<Site> {
        let path = self.path(file);
        let parts = module_parts(path);
        let (Some((_, outer)), Some(&folder)) = (parts.split_last(), parts.iter().nth_back(1)) else {
            return Vec::new();
        };
        let holder = outer.join("/");
        let loaders = self.loaders.get_or_init(|| {
            let last_parts = |file| {
                let all = literals(self.snapshot.text(file));
                let folders = all.filter(|literal| literal.is_path || self.family(file) != Some(Family::Python));
                folders.filter_map(|literal| literal.parts.last().copied()).collect()
            };
            let load = |file| Loader {
                file,
                calls: loader_calls(self.snapshot.text(file)).collect(),
                folders: last_parts(file),
            };
            self.strings.loading_files().map(load).collect()
        });
        let may_load = |loader: &&Loader| {
            let own = folder_of(self.path(loader.file));
            let is_near = own == holder || own == folder_of(&holder);
            loader.file != file && (loader.folders.contains(folder) || is_orphan && is_near)
        };
        loaders.iter().filter(may_load).flat_map(|loader| loader.calls.iter().map(|&at| (loader.file, at))).collect()
    }

    /// Where JavaScript loads what cannot be told: a computed name, or an alias that leads nowhere.
    pub(super) fn blind_loads(&self) -> &[Site] {
        let aliases = |file: FileId| {
            let facts = self.facts(file);
            facts.modules().iter().filter_map(move |&module| {
                let Expr::Module { specifier, at, .. } = facts.expr(module) else { return None };
                let is_alias =
                    !facts.name(*specifier).starts_with('.') && self.resolver.locate(file, module) == Located::Missing;
                is_alias.then_some((file, at.unwrap_or(0)))
            })
        };
        let calls = |file| loader_calls(self.snapshot.text(file)).map(move |at| (file, at));
        let is_script = |&file: &FileId| self.family(file) == Some(Family::EcmaScript);
        self.blind_loads.get_or_init(|| {
            let computed = self.strings.loading_files().filter(is_script).flat_map(calls);
            self.snapshot.files().filter(is_script).flat_map(aliases).chain(computed).collect()
        })
    }

    /// The folder for whose tests pytest's settings load a module.
    fn configured_for(&self, file: FileId) -> Option<&'a str> {
        let path = self.path(file);
        let lines = self.pytest_options.get_or_init(|| {
            let is_option = |line: &&str| ["SETTINGS_MODULE", "--ds", "-p "].iter().any(|key| line.contains(key));
            let settings = PYTEST_SETTINGS.iter().flat_map(|name| self.snapshot.files_named(name));
            let options = |file| self.text(file).lines().filter(is_option).map(|line| (file, line.into())).collect();
            settings.flat_map::<Vec<_>, _>(options).collect()
        });
        let names_it = |(settings, line): &&(FileId, String)| {
            let mut words = line.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter));
            path.starts_with(folder_of(self.path(*settings)))
                && words.any(|word| module_parts(path).ends_with(&word.split('.').collect::<Vec<_>>()))
        };
        lines.iter().find(names_it).map(|(settings, _)| folder_of(self.path(*settings)))
    }

    /// Whether it can be had as an attribute of a module that is loaded while the program runs.
    fn is_module_member(&self, symbol: Symbol) -> bool {
        self.loads_at_run_time(symbol.file) && self.parent(symbol).is_none() && !self.has_tests_by_name(symbol.file)
    }

    pub(super) fn loads_at_run_time(&self, file: FileId) -> bool {
        matches!(self.family(file), Some(Family::Python | Family::EcmaScript))
    }

    /// The product uses nothing of its examples.
    fn may_use(&self, user: FileId, used: FileId) -> bool {
        !is_apart(self.path(used)) || is_apart(self.path(user)) || is_test_path(self.path(user))
    }

    /// Whether nothing imports a file, or only its tests do.
    fn is_orphan(&self, file: FileId) -> bool {
        let is_product = !is_test_path(self.path(file));
        let is_package = name_of(self.path(file)) == "__init__.py";
        !is_package && self.edges.importers(file).all(|importer| is_product && is_test_path(self.path(importer)))
    }

    /// Text in a comment, a logger's name, an entry of `__all__`, or what describes a package to its installer.
    fn is_inert_string(&self, file: FileId, quote: u32) -> bool {
        let (facts, start) = (self.facts(file), self.line_before(file, quote));
        let word = self.snapshot.text(file)[quote as usize + 1..].split(|byte| b"\"'`(".contains(byte)).next();
        let name = word.and_then(|word| facts.name_id(str::from_utf8(word).ok()?));
        let mut uses = name.into_iter().flat_map(|name| facts.uses(name)).filter_map(|&expr| facts.expr(expr).token());
        [&b"#"[..], b"//", b"* ", b"/*", b">>>"].iter().any(|mark| start.starts_with(mark))
            || self.snapshot.text(file)[quote as usize] == b'`' && self.family(file) != Some(Family::EcmaScript)
            || start.ends_with(b"getLogger(")
            || name_of(self.path(file)) == "setup.py"
            || uses.any(|token| token.role == Role::Import && token.at.is_some_and(|at| at.abs_diff(quote) <= 1))
    }
}

/// A file that loads modules by computed names.
pub(super) struct Loader<'a> {
    file: FileId,
    calls: Vec<u32>,
    /// The last part of each of its strings that may be a folder.
    folders: rustc_hash::FxHashSet<&'a str>,
}

fn site((file, literal): (FileId, Literal)) -> Site {
    (file, literal.at)
}

/// The folders and the stem of a module's path.
fn module_parts(path: &str) -> Vec<&str> {
    let mut parts: Vec<_> = path.rsplit_once('.').map_or(path, |(start, _)| start).split(['/', '.']).collect();
    parts.pop_if(|last| ENTRY_STEMS.contains(last));
    parts
}
