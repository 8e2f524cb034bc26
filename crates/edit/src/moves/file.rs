//! Moves a file: respells the imports that lead to it, and its own.

use std::collections::BTreeSet;

use graphflow_index::{FileId, Snapshot, folder_of, join, name_of};
use graphflow_resolve::{Certainty, Located, Reference, Resolver, Target};
use graphflow_syntax::{DefId, DefKind, Expr, Family, Role, is_word_byte};
use memchr::memmem;

use super::Splices;
use super::statement::Code;
use crate::lookup::definitions_of;
use crate::modules::{self, Model, Specifier, family_of, module_path};
use crate::plan::Draft;
use crate::plan::source::{self, Source};
use crate::text::Splice;
use crate::{EditError, Finding, Severity, lexical};

struct Move<'a> {
    resolver: &'a Resolver<'a>,
    snapshot: &'a Snapshot,
    from: &'a str,
    to: &'a str,
    splices: Splices,
}

pub(crate) fn apply(resolver: &Resolver, file: FileId, to: &str, draft: &mut Draft) -> Result<(), EditError> {
    let snapshot = resolver.snapshot();
    let (source, to) = (Source::of(snapshot, file)?, &source::vacant_path(snapshot, to)?);
    let mut moving = Move { resolver, snapshot, from: source.path, to, splices: Splices::default() };
    let importers = modules::candidate_importers(snapshot, file);
    for &importer in importers.iter().chain([&file]) {
        moving.respell_imports(importer);
    }
    match source.family() {
        Some(Family::Go) => moving.join_go_package(file),
        Some(Family::Rust) => moving.rename_rust_module(file, &importers),
        _ => {}
    }
    let targets_later = |importer| imported(resolver, importer).map(|path| moving.later(&path).to_owned()).collect();
    let expected: Vec<_> = moving.splices.0.keys().map(|&importer| (importer, targets_later(importer))).collect();
    let (mentions, earlier) = (moving.mentions(file), draft.fork());
    let mut splices = std::mem::take(&mut moving.splices);
    draft.relocate(source.path, &source.text, to, super::merged(&source.text, splices.take(file)))?;
    splices.write(snapshot, draft)?;

    let Some(after) = draft.current(snapshot) else { return Ok(()) };
    let after = Resolver::new(&after);
    let is_astray = |(importer, targets): &(FileId, BTreeSet<String>)| {
        let later = after.snapshot().any_file(moving.later(snapshot.path(*importer)));
        let found = later.map(|later| imported(&after, later).collect::<BTreeSet<_>>());
        found.is_some_and(|found| targets.difference(&found).any(|target| !target.ends_with("__init__.py")))
    };
    let astray: Vec<_> = expected.into_iter().filter(is_astray).map(|(importer, _)| snapshot.path(importer)).collect();
    if !astray.is_empty() {
        let message = format!("no import could be written that leads to the same files, in {}", astray.join(", "));
        draft.findings.push(Finding::new(Severity::Refusal, "broken-import", message));
    }
    if !mentions.is_empty() {
        let finding = Finding::new(
            Severity::Warning,
            "move-mentions",
            "the old path is also named in text, which was left alone:",
        );
        draft.findings.push(finding.at(earlier.sites(snapshot, mentions)));
    }
    Ok(())
}

/// The paths of the workspace's files that one imports.
fn imported(resolver: &Resolver, file: FileId) -> impl Iterator<Item = String> {
    Specifier::all(resolver.snapshot().facts(file)).filter_map(move |specifier| specifier.path(resolver, file))
}

impl Move<'_> {
    fn later<'p>(&'p self, path: &'p str) -> &'p str {
        if path == self.from { self.to } else { path }
    }

    fn respell_imports(&mut self, file: FileId) {
        let importer = self.snapshot.path(file);
        for specifier in Specifier::all(self.snapshot.facts(file)) {
            let Some(target) = specifier.path(self.resolver, file) else { continue };
            let model = Model { specifier: specifier.text, importer, target: &target };
            let is_relative =
                specifier.text.starts_with('.') || join(folder_of(importer), specifier.text).as_ref() == Some(&target);
            if target == self.from || (importer == self.from && is_relative) {
                let new = modules::specifier(self.snapshot, self.later(importer), self.later(&target), Some(model));
                if let Some(new) = new.filter(|new| new != specifier.text) {
                    self.respell(file, &specifier, &new);
                }
            } else if family_of(importer) == Some(Family::Python)
                && module_path(&target) == folder_of(module_path(self.from))
            {
                self.respell_python_submodule(file, &specifier, model);
            }
        }
    }

    fn respell(&mut self, file: FileId, specifier: &Specifier, new: &str) {
        let (facts, source) = (self.snapshot.facts(file), self.snapshot.text(file));
        let first = facts.name_id(specifier.text.split('.').next().unwrap_or_default());
        let is_bound_here = |&(_, def): &(_, DefId)| facts.def(def).at == Some(specifier.span.start);
        // Python's `import a` binds `a`, which an alias keeps. After `import a.b` the code goes on to say `a.b`.
        let bound = first.filter(|&first| facts.bindings(first).iter().any(is_bound_here));
        let needs_alias = bound.is_some() && !specifier.text.contains('.');
        let alias = if needs_alias { format!(" as {}", specifier.text) } else { String::new() };
        self.splices.add(file, [Splice::new(specifier.span.range(), format!("{new}{alias}"))]);
        let Some(first) = bound.filter(|_| !needs_alias) else { return };
        let names = facts.uses(first).iter().filter(|&&expr| matches!(facts.expr(expr), Expr::Name { .. }));
        let is_module = |&&expr: &&_| !matches!(self.resolver.target(file, expr), Target::Symbols(_));
        let starts = names.filter(is_module).filter_map(|&expr| facts.expr(expr).token()?.at).map(|at| at as usize);
        let spells_path = |&at: &usize| {
            source[at..]
                .strip_prefix(specifier.text.as_bytes())
                .is_some_and(|rest| !rest.first().copied().is_some_and(is_word_byte))
        };
        let splices: Vec<_> =
            starts.filter(spells_path).map(|at| Splice::new(at..at + specifier.text.len(), new)).collect();
        self.splices.add(file, splices);
    }

    /// `from package import module`. The old name stays as an alias, so that the importer's code need not change.
    fn respell_python_submodule(&mut self, file: FileId, package: &Specifier, model: Model) -> Option<()> {
        let (facts, old_name) = (self.snapshot.facts(file), name_of(module_path(self.from)));
        let is_imported = |expr: &Expr| matches!(expr, Expr::Member { object, token, .. } if *object == package.expr && token.role == Role::Import);
        let name = facts
            .uses(facts.name_id(old_name)?)
            .iter()
            .map(|&expr| facts.expr(expr))
            .find(|expr| is_imported(expr))?
            .token()?;
        let code = Code::new(self.snapshot.text(file), Family::Python);
        let statement = code.statement(package.span)?;
        let item = statement.item_at(name.at)?;
        let binding = statement.item_text(item).split_whitespace().last()?.to_owned();
        let module = modules::specifier(self.snapshot, model.importer, self.to, Some(model))?;
        let (new_package, new_name) = module.split_at(module.rfind('.').map_or(0, |dot| dot + 1));
        let new_package = if new_package.bytes().all(|byte| byte == b'.') {
            new_package
        } else {
            &new_package[..new_package.len() - 1]
        };
        let from = if new_package.is_empty() { String::new() } else { format!("from {new_package} ") };
        let alias = if binding == new_name { String::new() } else { format!(" as {binding}") };
        self.splices.add(file, statement.replace_items(&[item], &[format!("{from}import {new_name}{alias}")]));
        Some(())
    }

    /// A Go file belongs to the package of its folder.
    fn join_go_package(&mut self, file: FileId) {
        let (folder, old, source) = (folder_of(self.to), self.snapshot.facts(file).package(), self.snapshot.text(file));
        let sibling = self
            .snapshot
            .files_in(folder)
            .map(|other| self.snapshot.facts(other).package())
            .find(|package| !package.is_empty());
        let new = sibling.unwrap_or(name_of(folder)).trim_end_matches("_test");
        let old = old.trim_end_matches("_test");
        let masked = lexical::masked(source, Family::Go);
        if let Some(at) = memmem::find(&masked, format!("package {old}").as_bytes())
            .filter(|_| folder != folder_of(self.from) && old != "main" && !new.is_empty())
        {
            let start = at + "package ".len();
            self.splices.add(file, [Splice::new(start..start + old.len(), new)]);
        }
    }

    /// A Rust file that stays under its parent module is that module renamed: its `mod` item and each path through it.
    fn rename_rust_module(&mut self, file: FileId, candidates: &[FileId]) {
        let (old, new) = (module_path(self.from), module_path(self.to));
        if folder_of(old) != folder_of(new) || old == new {
            return;
        }
        let declarations =
            candidates.iter().flat_map(|&other| definitions_of(self.snapshot.facts(other), other, name_of(old)));
        for module in declarations {
            let def = self.snapshot.facts(module.file).def(module.def);
            if def.kind != DefKind::Module || self.resolver.locate(module.file, def.value) != Located::File(file) {
                continue;
            }
            let is_spelled = |site: &Reference| {
                site.certainty == Certainty::Resolved
                    && &self.snapshot.text(site.file)[site.token.range()] == name_of(old).as_bytes()
            };
            let uses = self
                .resolver
                .references(module)
                .into_iter()
                .filter(is_spelled)
                .map(|site| (site.file, site.token.start));
            for (user, at) in uses.chain(def.at.map(|at| (module.file, at))).collect::<Vec<_>>() {
                self.splices.add(user, [Splice::new(at as usize..at as usize + name_of(old).len(), name_of(new))]);
            }
        }
    }

    /// Where build files, settings and strings spell the old path, or a Python module's dotted name.
    fn mentions(&self, file: FileId) -> Vec<(FileId, u32)> {
        let name = name_of(self.from);
        let dotted = (family_of(self.from) == Some(Family::Python))
            .then(|| modules::specifier(self.snapshot, self.from, self.from, None))
            .flatten();
        let is_unique = self.snapshot.files_named(name).len() == 1;
        let spellings: Vec<&str> = [if is_unique { name } else { self.from }]
            .into_iter()
            .chain(dotted.as_deref().filter(|dotted| dotted.contains('.')))
            .collect();
        let mut places = Vec::new();
        for other in modules::files_naming(self.snapshot, file) {
            let (source, mended) =
                (self.snapshot.text(other), self.splices.0.get(&other).map_or(&[][..], Vec::as_slice));
            let is_whole = |at: usize, length: usize| {
                ![source[..at].last(), source.get(at + length)].into_iter().flatten().any(|&byte| is_word_byte(byte))
            };
            let is_mended = |at: usize| mended.iter().any(|splice| splice.range.contains(&at));
            for spelling in &spellings {
                let found =
                    memmem::find_iter(source, spelling).filter(|&at| is_whole(at, spelling.len()) && !is_mended(at));
                places.extend(found.map(|at| (other, at as u32)));
            }
        }
        places
    }
}
