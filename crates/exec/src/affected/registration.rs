//! Code that hands itself to a registry: by a decorator, an attribute, a base class or a variable's initializer.
//!
//! No call of it is written, so it counts as used by the registry, or else by all that loads its file.

use graphflow_index::{FileId, folder_of};
use graphflow_resolve::Symbol;
use graphflow_syntax::{DefKind, Expr, Family, Flags, ScopeKind, Span};

use super::conventions::{is_apart, project_files};
use super::links::Usage;
use super::project::Project;
use super::trace::{Node, Source, Trace, Via};

/// The decorators and attributes of the languages and their test tools that register nothing, by any part of their path.
#[rustfmt::skip]
const INERT: &[&str] = &[
    "staticmethod", "classmethod", "property", "cached_property", "abstractmethod",
    "overload", "override", "final", "runtime_checkable", "no_type_check", "deprecated", "dataclass", "unique", "wraps",
    "cache", "lru_cache", "total_ordering", "singledispatch", "singledispatchmethod", "contextmanager",
    "asynccontextmanager", "pytest", "fixture", "mock", "patch", "unittest",
    "cfg", "cfg_attr", "derive", "inline", "cold", "allow", "expect", "warn", "deny", "doc", "must_use", "repr", "default",
    "non_exhaustive", "track_caller", "rustfmt", "macro_export", "macro_use", "path", "target_feature", "serde", "error",
    "Obsolete", "Serializable", "Flags", "MethodImpl", "SuppressMessage", "DebuggerDisplay", "DebuggerStepThrough",
    "EditorBrowsable", "StructLayout", "DllImport", "AttributeUsage", "Conditional", "Pure",
];
/// In lower case, the words in the name of something that registers what it is given.
#[rustfmt::skip]
const REGISTERING: &[&str] = &[
    "regist", "receiver", "listen", "subscribe", "hook", "route", "controller", "plugin", "injectable", "initializer",
    "distributed_slice",
];
/// What the source of a function has if it keeps what it is given.
const STORES: [&str; 9] =
    ["] = ", ".append(", ".add(", ".insert(", ".push(", ".set(", ".setdefault(", "setattr(", "regist"];
const SUBCLASS_REGISTRIES: [&str; 3] = ["__init_subclass__", "__subclasses__", "metaclass="];

/// The path of a decorator or an attribute, without its arguments.
struct Decorator<'a> {
    path: &'a str,
    span: Span,
}

impl Trace<'_> {
    pub(super) fn follow_registration(&mut self, source: Source, symbol: Symbol, owners: &[Symbol], usage: Usage) {
        let project = self.project;
        let mut is_registered = project.registers_itself(symbol, usage);
        for decorator in project.decorators(symbol) {
            match project.registry(symbol, &decorator) {
                Some(registry) => {
                    self.reach(source, Via::Possible, Node::Symbol(project.unit(registry)));
                    is_registered |= !project.is_read(registry);
                }
                None => is_registered |= project.may_register(symbol, &decorator, usage),
            }
        }
        if !is_registered {
            return;
        }
        owners.iter().for_each(|&owner| self.reach(source, Via::Type, Node::Symbol(project.unit(owner))));
        if owners.is_empty() || project.def(symbol).has(Flags::STATIC) {
            self.reach(source, Via::TopLevel, Node::Loading(symbol.file));
            self.follow_package_names(source, symbol.file);
            self.reach_linking_tests(source, symbol.file);
        }
    }

    /// Where a program is linked rather than imported, what a file registers is there for every test.
    pub(super) fn reach_linking_tests(&mut self, source: Source, file: FileId) {
        let (project, path) = (self.project, self.project.path(file));
        let Some(family @ (Family::Rust | Family::C | Family::CSharp)) = project.family(file) else { return };
        if !is_apart(path) {
            self.reach_scope(
                source,
                project.folder_with(folder_of(path), project_files(family)).unwrap_or_default(),
                family,
            );
        }
    }
}

impl<'a> Project<'a> {
    /// Without those that are known to register nothing.
    fn decorators(&self, symbol: Symbol) -> Vec<Decorator<'a>> {
        let extent = self.facts(symbol.file).extent(symbol.def);
        let opening = match self.family(symbol.file) {
            _ if extent.span.start >= extent.head => return Vec::new(),
            Some(Family::Python | Family::EcmaScript) => "@",
            Some(Family::Rust) => "#[",
            Some(Family::CSharp) => "[",
            _ => return Vec::new(),
        };
        let preamble = &self.snapshot.text(symbol.file)[extent.span.start as usize..extent.head as usize];
        let mut end = extent.span.start;
        let decorator = |line: &'a [u8]| {
            end += line.len() as u32;
            let rest = line.trim_ascii_start().strip_prefix(opening.as_bytes())?;
            let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.:".contains(byte)).count();
            let start = end - rest.len() as u32;
            Some(Decorator {
                path: str::from_utf8(&rest[..length]).ok()?,
                span: Span::new(start, start + length as u32),
            })
        };
        let is_inert = |decorator: &Decorator| match decorator.path.split(['.', ':']).collect::<Vec<_>>()[..] {
            [only] => INERT.contains(&only),
            [.., "setter" | "getter" | "deleter"] => true,
            // In `app.patch` and `table.default`, the last word says nothing.
            [first, .., last] => {
                INERT.contains(&first) || INERT.contains(&last) && self.registry(symbol, decorator).is_none()
            }
            [] => true,
        };
        let all = preamble.split_inclusive(|&byte| byte == b'\n').filter_map(decorator);
        all.filter(|decorator| !is_inert(decorator)).collect()
    }

    /// The workspace's symbols that a decorator's path names, each with its offset.
    fn named_by(&self, symbol: Symbol, decorator: &Decorator) -> impl Iterator<Item = (u32, Symbol)> {
        let span = decorator.span;
        self.edges.uses_by(symbol).filter(move |(edge, _)| span.contains(edge.at)).map(|(edge, used)| (edge.at, used))
    }

    /// The `app` of `@app.route`, or the `show` of `@show.register`.
    fn registry(&self, symbol: Symbol, decorator: &Decorator) -> Option<Symbol> {
        let last_dot = decorator.span.start + decorator.path.rfind('.')? as u32;
        let is_object = |&(at, used): &(u32, Symbol)| {
            at < last_dot && self.def(used).kind != DefKind::Module && !self.def(used).kind.is_nominal()
        };
        self.named_by(symbol, decorator).find(is_object).map(|(_, registry)| registry)
    }

    /// Whether the product does anything with a registry but decorate with it.
    fn is_read(&self, registry: Symbol) -> bool {
        self.edges.users(registry).any(|edge| {
            let is_decorating = edge.source.is_some_and(|user| edge.at < self.facts(edge.file).extent(user).head);
            self.can_run(&edge) && !is_decorating && !self.is_in_tests(&edge)
        })
    }

    fn may_register(&self, symbol: Symbol, decorator: &Decorator, usage: Usage) -> bool {
        let stores = |own: Symbol| STORES.iter().any(|mark| self.source_has(own, mark));
        suggests_registering(decorator.path)
            || match (usage, self.named_by(symbol, decorator).max_by_key(|(at, _)| *at)) {
                (Usage::Product, _) => false,
                (Usage::None, _) => true,
                (Usage::Tests, Some((_, own))) => stores(own),
                // A library's class decorators mostly add members.
                (Usage::Tests, None) => self.loads_at_run_time(symbol.file) && self.def(symbol).kind.is_callable(),
            }
    }

    fn registers_itself(&self, symbol: Symbol, usage: Usage) -> bool {
        let (def, facts) = (self.def(symbol), self.facts(symbol.file));
        match (self.family(symbol.file), def.kind) {
            // The name of `app.use(function log() {})` is seen by no other code, whatever else is called so.
            (Some(Family::EcmaScript), DefKind::Function) => {
                self.parent(symbol).is_none() && facts.scope(def.scope).kind == ScopeKind::Block
            }
            _ if usage == Usage::Product => false,
            (Some(Family::Python), DefKind::Class) => {
                let keeps_subclasses = |base: Symbol| {
                    SUBCLASS_REGISTRIES.iter().any(|mark| self.source_has(base, mark))
                        && !self.source_has(base, "ABCMeta")
                };
                self.bases(symbol).into_iter().any(keeps_subclasses)
            }
            // Frameworks scan an assembly for the classes that implement their types.
            (Some(Family::CSharp), DefKind::Class) => {
                usage == Usage::None && self.written_bases(symbol).next().is_some()
            }
            (Some(Family::C), DefKind::Function) => self.source_has(symbol, "((constructor"),
            (Some(Family::C), DefKind::Variable | DefKind::Constant) => {
                usage == Usage::None && self.owners(symbol).is_empty()
            }
            // A value that nobody can use is there for what its initializer does.
            (Some(family), DefKind::Variable | DefKind::Constant) if self.parent(symbol).is_none() => {
                let Expr::Call { callee, .. } = facts.expr(def.value) else { return false };
                let is_private = if family == Family::Python {
                    self.name(symbol).starts_with('_')
                } else {
                    !def.has(Flags::EXPORTED)
                };
                let callee = facts.expr(*callee).token().map_or("", |token| facts.name(token.name));
                usage == Usage::None && is_private || callee.to_lowercase().contains("register")
            }
            _ => false,
        }
    }

    fn source_has(&self, symbol: Symbol, mark: &str) -> bool {
        let Some(extent) = &self.def(symbol).extent else { return false };
        memchr::memmem::find(&self.snapshot.text(symbol.file)[extent.span.range()], mark.as_bytes()).is_some()
    }
}

fn suggests_registering(name: &str) -> bool {
    let name = name.to_lowercase();
    REGISTERING.iter().any(|word| name.contains(word))
}
