//! What other files can rely on in a file, digested so that it survives edits which do not change it.
//!
//! Digests are of inferred types, not of syntax. A new line in a body changes none unless it changes what is returned.

use std::hash::{Hash, Hasher};

use bincode::{Decode, Encode};
use graphflow_index::FileId;
use graphflow_syntax::{DefId, DefKind, Expr, Flags, ScopeId, ScopeKind};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::name_hash;
use crate::Symbol;
use crate::infer::Inference;
use crate::meaning::Rest;
use crate::types::{Place, Ty};

#[derive(Default, Encode, Decode)]
pub(super) struct Interface {
    /// The hash of every name in the file's code, sorted: what it can look up.
    pub(super) names: Vec<u32>,
    /// Sorted by key.
    pub(super) declarations: Vec<Declaration>,
    /// A digest of the globs, and of all else whose reach no name bounds; 0 if there is none.
    pub(super) unbounded: u64,
    /// Whether that reaches files which do not import this one.
    pub(super) reaches_everywhere: bool,
}

#[derive(Encode, Decode)]
pub(super) struct Declaration {
    /// Tells it from the others in the file, and stays the same when they move.
    pub(super) key: u32,
    pub(super) def: DefId,
    /// `None` for an export that importers get without naming it.
    pub(super) name: Option<u32>,
    pub(super) digest: u32,
    /// The names of the types that a user of it gets hold of without naming them.
    pub(super) exposes: Vec<u32>,
    /// The name of the type that it is, or that it gives behaviour to without being named: a constructor, an
    /// operator, an `impl` block.
    pub(super) shapes: Option<u32>,
}

impl Interface {
    pub(super) fn of(cx: &Inference, file: FileId) -> Interface {
        let facts = cx.facts(file);
        let mut names: Vec<u32> = facts.names().map(|name| name_hash(facts.name(name))).collect();
        names.sort_unstable();
        let mut interface = Interface { names, ..Interface::default() };
        let mut namesakes = FxHashMap::<u64, u32>::default();
        for symbol in facts.defs().map(|def| Symbol { file, def }).filter(|&symbol| is_declaration(cx, symbol)) {
            let identity = Digest::of(cx, |digest| digest.symbol(symbol)).hasher.finish();
            let ordinal = namesakes.entry(identity).and_modify(|count| *count += 1).or_default();
            interface.declare(cx, symbol, (identity as u32).wrapping_add(*ordinal));
        }
        interface.declarations.sort_by_key(|declaration| declaration.key);
        let modules = facts.symbols().iter().filter_map(|&symbol| facts.def(symbol).inner);
        for scope in modules.chain([ScopeId::FILE]).map(|scope| facts.scope(scope)) {
            for glob in scope.globs.iter().filter(|_| scope.kind == ScopeKind::Module) {
                let source = Digest::of(cx, |digest| digest.ty(&cx.value(file, glob.source))).hasher.finish();
                interface.unbounded = interface.unbounded.rotate_left(7) ^ source ^ u64::from(glob.flags.bits());
                let is_module = matches!(facts.expr(glob.source), Expr::Module { .. });
                interface.reaches_everywhere |= glob.flags.contains(Flags::EXPORTED) && !is_module;
            }
        }
        interface
    }

    fn declare(&mut self, cx: &Inference, symbol: Symbol, key: u32) {
        let def = cx.def(symbol);
        let Digest { hasher, mut exposes, .. } = Digest::of(cx, |digest| digest.declaration(symbol));
        exposes.sort_unstable();
        exposes.dedup();
        let shaped = match def.kind {
            DefKind::Impl => cx.def_type(symbol).nominal(),
            kind if kind.is_nominal() => Some(symbol),
            _ => cx.receiver_type(symbol).filter(|&ty| is_implied(cx, symbol, ty)),
        };
        if def.kind == DefKind::Impl && shaped.is_none_or(|ty| !cx.is_ours(ty)) {
            self.unbounded = self.unbounded.rotate_left(7) ^ hasher.finish();
            self.reaches_everywhere = true;
        }
        let name = (def.at.is_some() || def.scope != ScopeId::FILE).then(|| name_hash(cx.name_of(symbol)));
        let shapes = shaped.map(|ty| name_hash(cx.name_of(ty)));
        self.declarations.push(Declaration {
            key,
            def: symbol.def,
            name,
            digest: hasher.finish() as u32,
            exposes,
            shapes,
        });
    }

    pub(super) fn declaration(&self, key: u32) -> Option<&Declaration> {
        let position = self.declarations.binary_search_by_key(&key, |declaration| declaration.key).ok()?;
        Some(&self.declarations[position])
    }
}

fn is_declaration(cx: &Inference, symbol: Symbol) -> bool {
    let def = cx.def(symbol);
    let is_in_symbol = || cx.parent(symbol).is_some_and(|parent| cx.def(parent).extent.is_some());
    def.extent.is_some()
        || !cx.name_of(symbol).is_empty()
            && !def.has(Flags::NARROWING)
            && match cx.facts(symbol.file).scope(def.scope).kind {
                ScopeKind::Module => true,
                ScopeKind::Type => is_in_symbol(),
                ScopeKind::Function | ScopeKind::Block => false,
            }
}

/// Whether a member matters to code that does not spell its name. Those of interfaces, and those declared outside
/// their type, decide what implements what.
fn is_implied(cx: &Inference, member: Symbol, ty: Symbol) -> bool {
    let (def, name) = (cx.def(member), cx.name_of(member));
    let is_plain = name.trim_start_matches('_').starts_with(char::is_alphabetic) && !name.starts_with("__");
    matches!(def.kind, DefKind::Constructor | DefKind::TypeAlias)
        || cx.def(ty).kind == DefKind::Interface
        || (def.owner.is_known() && !cx.dialect.has_overloads)
        || !is_plain
        || name.starts_with("operator")
        || [cx.dialect.index, cx.dialect.call].contains(&name)
}

struct Digest<'a> {
    cx: &'a Inference<'a>,
    hasher: Xxh3Default,
    exposes: Vec<u32>,
    /// The closures and literals that have been digested; having no declaration, they count by their content.
    anonymous: Vec<Symbol>,
}

impl<'a> Digest<'a> {
    fn of(cx: &'a Inference<'a>, fill: impl FnOnce(&mut Digest)) -> Digest<'a> {
        let mut digest = Digest { cx, hasher: Xxh3Default::new(), exposes: Vec::new(), anonymous: Vec::new() };
        fill(&mut digest);
        digest
    }

    fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    /// Which symbol it is, whatever its position.
    fn symbol(&mut self, symbol: Symbol) {
        let cx = self.cx;
        self.add((cx.snapshot.path(symbol.file), cx.def(symbol).kind));
        std::iter::successors(Some(symbol), |&inner| cx.parent(inner)).for_each(|part| self.add(cx.name_of(part)));
        let facts = cx.facts(symbol.file);
        self.add(facts.expr(cx.def(symbol).owner).token().map(|owner| facts.name(owner.name)));
    }

    fn declaration(&mut self, symbol: Symbol) {
        let (cx, def) = (self.cx, self.cx.def(symbol));
        self.add((cx.name_of(symbol), def.kind, def.flags.bits(), cx.facts(symbol.file).package()));
        match def.kind {
            DefKind::Import => {
                let meaning = cx.import(symbol);
                meaning.symbols().for_each(|target| self.reference(target));
                self.add(meaning.rest == Rest::Unknown);
                self.ty(&cx.type_of(&meaning));
            }
            DefKind::Test | DefKind::Namespace => {}
            _ => self.ty(&cx.def_type(symbol)),
        }
        if def.kind.is_nominal() || matches!(def.kind, DefKind::Impl | DefKind::Object) {
            cx.bases(symbol).iter().for_each(|base| self.ty(base));
        }
        let is_part = |child: &Symbol| match cx.def(*child).kind {
            DefKind::Parameter | DefKind::TypeParameter => def.kind != DefKind::Test,
            _ => def.kind == DefKind::Variant || (def.extent.is_none() && !def.kind.is_callable()),
        };
        cx.memo.nested(|| cx.children(symbol).filter(is_part).for_each(|child| self.declaration(child)));
        if let Some(ty) = cx.receiver_type(symbol).filter(|_| def.kind.is_callable()) {
            self.symbol(ty);
        }
    }

    fn reference(&mut self, symbol: Symbol) {
        self.symbol(symbol);
        if !self.cx.is_ours(symbol) {
            return;
        }
        if self.cx.def(symbol).kind.is_nominal() {
            self.exposes.push(name_hash(self.cx.name_of(symbol)));
        }
        let counts_by_content = self.cx.def(symbol).extent.is_none() || self.cx.def(symbol).kind.is_callable();
        if counts_by_content && !self.anonymous.contains(&symbol) {
            self.anonymous.push(symbol);
            self.declaration(symbol);
        }
    }

    fn ty(&mut self, ty: &Ty) {
        self.add(std::mem::discriminant(ty));
        match ty {
            Ty::Unknown | Ty::Null => {}
            Ty::Instance(symbol, bindings) => {
                self.reference(*symbol);
                bindings.iter().for_each(|(_, argument)| self.ty(argument));
            }
            Ty::This(symbol) | Ty::Parameter(symbol) => self.reference(*symbol),
            Ty::Projection(owner, name) => {
                self.ty(owner);
                self.add(name);
            }
            Ty::Class(instance) => self.ty(instance),
            Ty::Function(hits) => hits.iter().for_each(|hit| self.reference(hit.symbol)),
            Ty::Signature(parameters, returns) => parameters.iter().chain([&**returns]).for_each(|part| self.ty(part)),
            Ty::Tuple(parts) | Ty::Either(parts) | Ty::All(parts) => parts.iter().for_each(|part| self.ty(part)),
            Ty::Module(Place::Scope(file, scope)) => match self.cx.facts(*file).scope(*scope).owner {
                Some(def) => self.symbol(Symbol { file: *file, def }),
                None => self.add(self.cx.snapshot.path(*file)),
            },
            Ty::Module(Place::Folder(name) | Place::Namespace(name))
            | Ty::Foreign(name)
            | Ty::ForeignName { name, .. } => {
                self.add(name);
            }
        }
    }
}
