//! What a file imports, from its syntax facts, and where in the project that leads.
//!
//! A name is compared with its parts joined by dots, whichever of `.`, `/` and `::` its language writes.

use graphflow_index::{FileId, Snapshot, folder_of, word_offsets};
use graphflow_resolve::{Located, Resolver, Target};
use graphflow_syntax::{Access, DefKind, Expr, ExprId, Facts, Family, Language, Role};
use rustc_hash::{FxHashMap, FxHashSet};

/// The file names that stand for their folder.
const PACKAGE_FILES: [&str; 4] = ["__init__", "mod", "lib", "main"];

/// One imported module or member; in Rust, C++ and C#, also a path that is spelled out where it is used.
pub(super) struct Import {
    /// The module or first name, and its offset.
    pub(super) head: (String, u32),
    members: Vec<String>,
    /// The offset of its last part.
    pub(super) at: u32,
    family: Family,
    whole: ExprId,
    /// The expression that the resolver can locate.
    module: Option<ExprId>,
    /// Once it is placed: its path from the root, with no extension.
    place: Option<String>,
    /// Once it is placed: what a relative import would be called from anywhere.
    absolute_names: Vec<String>,
}

/// What a rule forbids.
pub(super) struct Forbidden {
    name: String,
    /// Present if the value is a path of the project.
    place: Option<String>,
}

pub(super) fn imports_in(language: Language, text: &[u8]) -> Vec<Import> {
    let (facts, family) = (language.parse(text), language.family());
    let declared = facts.defs().map(|def| facts.def(def)).filter(|def| def.kind == DefKind::Module);
    let declared: FxHashSet<_> = declared.map(|def| def.value).collect();
    let candidates = facts.exprs().filter(|expr| !declared.contains(expr));
    let found: Vec<_> = candidates.filter_map(|expr| Import::of(&facts, family, expr)).collect();
    let object_of = |import: &Import| match facts.expr(import.whole) {
        &Expr::Member { object, .. } => Some(object),
        _ => None,
    };
    let continued: FxHashSet<_> = found.iter().filter_map(object_of).collect();
    // Python's `import a.b` also binds `a`, at the same offset.
    let mut longest = FxHashMap::<u32, Import>::default();
    for import in found.into_iter().filter(|import| !continued.contains(&import.whole)) {
        if longest.get(&import.at).is_none_or(|known| known.name().len() < import.name().len()) {
            longest.insert(import.at, import);
        }
    }
    longest.into_values().collect()
}

impl Import {
    fn of(facts: &Facts, family: Family, whole: ExprId) -> Option<Import> {
        let is_import = facts.expr(whole).token().is_some_and(|token| token.role == Role::Import);
        let has_paths = matches!(family, Family::Rust | Family::C | Family::CSharp);
        let (mut members, mut expr, mut last) = (Vec::new(), whole, None);
        while let &Expr::Member { token, object, access } = facts.expr(expr) {
            let is_path =
                has_paths && (matches!(access, Access::Path(_)) || (family, access) == (Family::CSharp, Access::Dot));
            (is_import || is_path).then_some(())?;
            last = last.or(Some(token.at?));
            members.insert(0, facts.name(token.name).to_owned());
            expr = object;
        }
        let (head, module) = match *facts.expr(expr) {
            Expr::Module { specifier, at, .. } => ((facts.name(specifier).to_owned(), at?), Some(expr)),
            Expr::Name { token, .. } if has_paths && (is_import || !members.is_empty()) => {
                let (name, bindings) = (facts.name(token.name), facts.bindings(token.name));
                match bindings.iter().map(|&(_, def)| facts.def(def)).find(|def| def.kind == DefKind::Module) {
                    Some(own) => ((format!("self::{name}"), token.at?), Some(own.value)),
                    None if is_import || bindings.iter().all(|&(_, def)| facts.def(def).kind == DefKind::Namespace) => {
                        ((name.to_owned(), token.at?), None)
                    }
                    None => return None,
                }
            }
            _ => return None,
        };
        let at = last.unwrap_or(head.1);
        Some(Import { head, members, at, family, whole, module, place: None, absolute_names: Vec::new() })
    }

    pub(super) fn name(&self) -> String {
        self.members.iter().fold(dotted(&self.head.0), |name, member| format!("{name}.{member}"))
    }

    /// The same for two imports of one thing, however they spell it, once they are placed.
    pub(super) fn identity(&self) -> String {
        self.place.clone().unwrap_or_else(|| self.name())
    }

    /// Whether it has another name from elsewhere. A JavaScript path has none, and a package's name never means it.
    fn is_relative(&self) -> bool {
        match self.family {
            Family::Python => self.head.0.starts_with('.'),
            Family::Rust => matches!(self.head.0.split("::").next(), Some("self" | "super")),
            _ => false,
        }
    }

    /// Asks the resolver where it leads. Its facts equal the snapshot's, being those of the same bytes.
    pub(super) fn place(&mut self, resolver: &Resolver, file: FileId) {
        let snapshot = resolver.snapshot();
        let located = match self.module {
            Some(module) => resolver.locate(file, module),
            None => match resolver.target(file, self.whole) {
                Target::Symbols(symbols) => return self.place = Some(stem(snapshot.path(symbols[0].file)).to_owned()),
                _ => return,
            },
        };
        let module = match &located {
            Located::File(file) if matches!(self.family, Family::Python | Family::Rust) => {
                package(snapshot.path(*file))
            }
            Located::File(file) => stem(snapshot.path(*file)),
            Located::Folder(folder) => folder,
            _ => return,
        };
        let parts = std::iter::once(module).chain(self.members.iter().map(String::as_str));
        let place = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
        if self.is_relative() {
            self.absolute_names = absolute_names(snapshot, self.family, &place);
        }
        self.place = Some(place);
    }
}

impl Forbidden {
    /// `exists` says whether the project has a file or folder of some name at its top.
    pub(super) fn new(value: &str, exists: impl Fn(&str) -> bool) -> Forbidden {
        let value = value.trim().trim_end_matches(['*', '/', '.', ':', '>', '"']).trim_start_matches('"');
        let path = value.trim_start_matches("./").trim_start_matches('/');
        let top = path.split('/').next().filter(|top| !["", ".."].contains(top) && exists(top));
        Forbidden { name: dotted(value), place: top.map(|_| stem(path).to_owned()) }
    }

    /// Whether it is a path that holds the file. A folder's files may import each other.
    pub(super) fn holds(&self, path: &str) -> bool {
        self.place.as_ref().is_some_and(|place| starts(stem(path), place, '/'))
    }

    /// Whether a file could import it, by its text alone. The text has to spell each part of the name, unless the
    /// path does, where a relative import starts. An alias for a path need not.
    pub(super) fn may_be_in(&self, path: &str, text: &[u8]) -> bool {
        let is_spelled =
            |word: &str| [path.as_bytes(), text].iter().any(|text| word_offsets(text, word).next().is_some());
        let mut parts = self.name.split('.').filter(|part| !["", "crate"].contains(part));
        self.place.is_some() || parts.all(|part| is_spelled(part) || is_spelled(&part.replace('-', "_")))
    }

    /// Whether only the resolver can tell if an import in the file at `path` is of this.
    pub(super) fn needs_place_of(&self, import: &Import, path: &str) -> bool {
        self.place.is_some() || (import.is_relative() && self.may_be_in(path, import.name().as_bytes()))
    }

    pub(super) fn matches(&self, import: &Import) -> bool {
        let is_in_place =
            self.place.as_ref().zip(import.place.as_ref()).is_some_and(|(own, place)| starts(place, own, '/'));
        is_in_place || import.absolute_names.iter().chain([&import.name()]).any(|name| self.names(import, name))
    }

    /// Whether the module alone is forbidden, whatever is taken from it.
    pub(super) fn matches_head(&self, import: &Import) -> bool {
        self.names(import, &dotted(&import.head.0))
    }

    fn names(&self, import: &Import, name: &str) -> bool {
        // Cargo's `serde-json` is `serde_json` in the source.
        starts(name, &self.name, '.')
            || (import.family == Family::Rust && starts(name, &self.name.replace('-', "_"), '.'))
    }
}

fn starts(whole: &str, start: &str, separator: char) -> bool {
    whole.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
}

fn dotted(name: &str) -> String {
    let name = name.trim_start_matches('<').trim_start_matches("::").trim_start_matches("node:");
    name.replace("::", ".").replace('/', ".")
}

fn stem(path: &str) -> &str {
    path.rsplit_once('.').filter(|_| Language::from_path(path).is_some()).map_or(path, |(stem, _)| stem)
}

/// The path of the module that a Python or Rust file is.
fn package(path: &str) -> &str {
    let is_rust = path.ends_with(".rs");
    let names = if is_rust { &PACKAGE_FILES[1..] } else { &PACKAGE_FILES[..1] };
    if names.contains(&graphflow_index::name_of(stem(path))) { folder_of(path) } else { stem(path) }
}

fn absolute_names(snapshot: &Snapshot, family: Family, place: &str) -> Vec<String> {
    let starts = || std::iter::once(0).chain(place.match_indices('/').map(|(slash, _)| slash + 1));
    let in_source = starts().rfind(|&start| place[..start].ends_with("src/")).map(|start| &place[start..]);
    if family == Family::Rust {
        return in_source.map(|rest| format!("crate.{}", dotted(rest))).into_iter().collect();
    }
    let is_package = |start: usize| snapshot.file(&format!("{}__init__.py", &place[..start])).is_some();
    let top = starts().zip(starts().skip(1)).find(|&(_, end)| is_package(end)).map(|(start, _)| &place[start..]);
    [Some(place), in_source, top].into_iter().flatten().map(dotted).collect()
}
