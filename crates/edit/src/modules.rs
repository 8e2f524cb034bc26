//! How one file spells the way to another in an import, in the languages where that is a matter of paths.

use graphflow_index::{FileId, Snapshot, ancestors, folder_of, join, name_of};
use graphflow_resolve::{Located, Resolver};
use graphflow_syntax::{Expr, ExprId, Facts, Family, Language, Span};

/// Names of files that stand for their folder.
const FOLDER_STEMS: [&str; 3] = ["index", "__init__", "mod"];

/// An import's specifier as the source has it.
pub(crate) struct Specifier<'s> {
    pub(crate) expr: ExprId,
    pub(crate) span: Span,
    pub(crate) text: &'s str,
}

impl<'s> Specifier<'s> {
    pub(crate) fn of(facts: &'s Facts, expr: ExprId) -> Option<Specifier<'s>> {
        let &Expr::Module { specifier, at: Some(at), .. } = facts.expr(expr) else { return None };
        let whole = facts.name(specifier);
        let text = whole.trim_start_matches('<');
        let end = at + whole.len() as u32;
        Some(Specifier { expr, span: Span::new(end - text.len() as u32, end), text })
    }

    pub(crate) fn all(facts: &'s Facts) -> impl Iterator<Item = Specifier<'s>> {
        facts.modules().iter().filter_map(|&expr| Specifier::of(facts, expr))
    }

    /// That of the import which binds a value: the module itself, or a path into it.
    pub(crate) fn behind(facts: &'s Facts, value: ExprId) -> Option<Specifier<'s>> {
        let outward =
            |&expr: &ExprId| if let Expr::Member { object, .. } = facts.expr(expr) { Some(*object) } else { None };
        Specifier::of(facts, std::iter::successors(Some(value), outward).last()?)
    }

    /// The workspace's file that it leads to. A Python package counts as its `__init__.py`, whether or not it has one.
    pub(crate) fn path(&self, resolver: &Resolver, file: FileId) -> Option<String> {
        match resolver.locate(file, self.expr) {
            Located::File(target) => Some(resolver.snapshot().path(target).to_owned()),
            Located::Folder(folder) if family_of(resolver.snapshot().path(file)) == Some(Family::Python) => {
                join(&folder, "__init__.py")
            }
            _ => None,
        }
    }
}

pub(crate) fn family_of(path: &str) -> Option<Family> {
    Language::from_path(path).map(Language::family)
}

pub(crate) fn is_from_library(resolver: &Resolver, file: FileId, value: ExprId) -> bool {
    let specifier = Specifier::behind(resolver.snapshot().facts(file), value);
    specifier
        .is_some_and(|specifier| matches!(resolver.locate(file, specifier.expr), Located::Standard | Located::External))
}

/// The text files that may spell the name by which a file is imported.
pub(crate) fn files_naming(snapshot: &Snapshot, file: FileId) -> Vec<FileId> {
    let path = snapshot.path(file);
    let name = if path.ends_with(".go") { name_of(folder_of(path)) } else { name_of(module_path(path)) };
    let word = name.split(|mark: char| mark != '_' && !mark.is_alphanumeric()).max_by_key(|word| word.len());
    word.filter(|word| !word.is_empty()).map(|word| snapshot.files_with_word(word)).unwrap_or_default()
}

/// The code that may import a file: all that spells its name, and for one that stands for its folder, all in there too.
pub(crate) fn candidate_importers(snapshot: &Snapshot, file: FileId) -> Vec<FileId> {
    let (mut files, folder) = (files_naming(snapshot, file), folder_of(snapshot.path(file)));
    if module_path(snapshot.path(file)) == folder {
        files.extend(snapshot.files_under(folder));
    }
    files.sort_unstable();
    files.dedup();
    files.retain(|&other| other != file && snapshot.language(other).is_some());
    files
}

/// A path without its extension, or its folder if it stands for that.
pub(crate) fn module_path(path: &str) -> &str {
    let bare = without_extension(path);
    if FOLDER_STEMS.contains(&name_of(bare)) { folder_of(bare) } else { bare }
}

fn without_extension(path: &str) -> &str {
    let extension = name_of(path).rsplit_once('.').map_or(0, |(_, extension)| extension.len() + 1);
    let bare = &path[..path.len() - extension];
    if path.ends_with("ts") { bare.strip_suffix(".d").unwrap_or(bare) } else { bare }
}

/// With its final `/`: where the files of a Rust module's children are.
pub(crate) fn rust_children_folder(path: &str) -> String {
    let folder = if ["lib.rs", "main.rs"].contains(&name_of(path)) { folder_of(path) } else { module_path(path) };
    if folder.is_empty() { String::new() } else { format!("{folder}/") }
}

/// How a specifier was written, so that its successor can be written alike.
#[derive(Clone, Copy)]
pub(crate) struct Model<'m> {
    pub(crate) specifier: &'m str,
    /// The file that holds it, and the one that it leads to.
    pub(crate) importer: &'m str,
    pub(crate) target: &'m str,
}

/// The specifier by which `importer` reaches `target`. `None` where the model's form cannot be carried over.
pub(crate) fn specifier(snapshot: &Snapshot, importer: &str, target: &str, model: Option<Model>) -> Option<String> {
    match family_of(importer)? {
        Family::EcmaScript => ecmascript_specifier(importer, target, model),
        Family::Python => python_specifier(snapshot, importer, target, model),
        Family::C => {
            let is_relative =
                |model: &Model| join(folder_of(model.importer), model.specifier).as_deref() == Some(model.target);
            let rooted = model
                .filter(|model| !is_relative(model))
                .and_then(|model| rerooted(model.specifier, model.target, target));
            Some(rooted.unwrap_or_else(|| relative(folder_of(importer), target)))
        }
        Family::Go | Family::Rust | Family::CSharp => None,
    }
}

/// A new import of one name, in the style of the importer's others.
pub(crate) fn import_statement(snapshot: &Snapshot, importer: &str, target: &str, name: &str) -> Option<String> {
    let style = snapshot
        .file(importer)
        .or_else(|| snapshot.file(target))
        .map(|file| (snapshot.text(file), snapshot.facts(file)));
    let specifiers: Vec<_> = style.into_iter().flat_map(|(_, facts)| Specifier::all(facts)).collect();
    let first_relative = specifiers.iter().find(|specifier| specifier.text.starts_with('.'));
    let model = first_relative.map(|specifier| Model { specifier: specifier.text, importer, target: "" });
    let written = specifier(snapshot, importer, target, model)?;
    let around = style.zip(specifiers.first()).map(|((text, _), specifier)| &text[specifier.span.end as usize..]);
    match (family_of(importer)?, around) {
        (Family::Python, _) => Some(format!("from {written} import {name}")),
        (Family::EcmaScript, around) => {
            let quote = if around.is_some_and(|rest| rest.starts_with(b"'")) { '\'' } else { '"' };
            let end = if around.is_some_and(|rest| matches!(rest.get(1), Some(b'\r' | b'\n'))) { "" } else { ";" };
            Some(format!("import {{ {name} }} from {quote}{written}{quote}{end}"))
        }
        (Family::C, _) => Some(format!("#include \"{written}\"")),
        _ => None,
    }
}

fn ecmascript_specifier(importer: &str, target: &str, model: Option<Model>) -> Option<String> {
    let spells_extension = |model: &Model| family_of(model.specifier).is_some();
    let spells_index = |model: &Model| name_of(model.specifier) == "index";
    let spelled = |path: &str| match model {
        _ if family_of(path).is_none() => path.to_owned(),
        Some(model) if spells_extension(&model) && !model.specifier.ends_with("js") => path.to_owned(),
        // TypeScript is imported by the name of what it compiles to.
        Some(model) if spells_extension(&model) => {
            let extension = path.rsplit('.').next().unwrap_or_default().replace("tsx", "js").replace("ts", "js");
            format!("{}.{extension}", without_extension(path))
        }
        Some(model) if spells_index(&model) => without_extension(path).to_owned(),
        _ => module_path(path).to_owned(),
    };
    if let Some(model) = model.filter(|model| !model.specifier.starts_with('.')) {
        let is_alias = name_of(model.specifier) == name_of(&spelled(model.target));
        if let Some(rooted) = rerooted(model.specifier, &spelled(model.target), &spelled(target)).filter(|_| is_alias) {
            return Some(rooted);
        } else if !is_alias {
            return None;
        }
    }
    let path = relative(folder_of(importer), &spelled(target));
    Some(if path == "." || path == ".." || path.starts_with("../") { path } else { format!("./{path}") })
}

fn python_specifier(snapshot: &Snapshot, importer: &str, target: &str, model: Option<Model>) -> Option<String> {
    let import_root = |path| {
        let folders = ancestors(folder_of(path));
        let is_package = |folder: &&str| join(folder, "__init__.py").is_some_and(|path| snapshot.file(&path).is_some());
        match folders.clone().filter(|folder| !folder.is_empty()).filter(is_package).last() {
            Some(outermost) => folder_of(outermost),
            None => folders.clone().find(|folder| name_of(folder) == "src").unwrap_or_default(),
        }
    };
    let within_root = |path| relative(import_root(path), module_path(path));
    let (own, module) = (within_root(importer), within_root(target));
    let top = |path: &str| path.split('/').next().map(str::to_owned);
    let shares_package = import_root(importer) == import_root(target) && top(&own) == top(&module);
    let path = match model {
        Some(model) if model.specifier.starts_with('.') && shares_package => {
            let path = relative(folder_of(importer), module_path(target));
            let parts: Vec<_> = path.split('/').filter(|&part| part != ".").collect();
            let ups = parts.iter().take_while(|&&part| part == "..").count();
            format!("{}{}", "/".repeat(ups + 1), parts[ups..].join("/"))
        }
        Some(model) if !model.specifier.starts_with('.') => {
            let (spelled, old) = (model.specifier.replace('.', "/"), module_path(model.target));
            let root = old.strip_suffix(&spelled).filter(|root| root.is_empty() || root.ends_with('/'));
            root.and_then(|root| module_path(target).strip_prefix(root)).map_or(module, str::to_owned)
        }
        _ => module,
    };
    let is_spellable = path.chars().all(|mark| mark == '/' || mark == '_' || mark.is_alphanumeric());
    (is_spellable && !path.is_empty()).then(|| path.replace('/', "."))
}

/// Where `specifier` and `old` end alike, their starts stand for each other. Spells `new` by that rule.
fn rerooted(specifier: &str, old: &str, new: &str) -> Option<String> {
    let shared = specifier.rsplit('/').zip(old.rsplit('/')).take_while(|(one, other)| one == other);
    let length = shared.map(|(part, _)| part.len() + 1).sum::<usize>().checked_sub(1)?;
    let rest = new.strip_prefix(&old[..old.len() - length])?;
    Some(format!("{}{rest}", &specifier[..specifier.len() - length]))
}

/// `.` for the folder itself.
fn relative(folder: &str, path: &str) -> String {
    let parts = |path| str::split(path, '/').filter(|part| !part.is_empty()).collect::<Vec<_>>();
    let (from, to) = (parts(folder), parts(path));
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    let steps: Vec<_> = std::iter::repeat_n("..", from.len() - shared).chain(to[shared..].iter().copied()).collect();
    if steps.is_empty() { ".".to_owned() } else { steps.join("/") }
}
