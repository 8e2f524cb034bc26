//! Modules, types and references, for every language.

use graphflow_index::{FileId, Snapshot};
use graphflow_syntax::{DefId, ExprId, Role, Span};

mod languages;
mod located;

pub use located::Located;

/// A definition in one snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    pub file: FileId,
    pub def: DefId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Scopes, imports and types show that it is this symbol, or a call that can dispatch to it.
    Resolved,
    /// Code with the same name whose target could not be determined, or a string that names it as code.
    Possible,
    /// The word in a comment, any other string, or a file with no grammar.
    Mention,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub file: FileId,
    /// The name as it is spelled here, which may be an alias.
    pub token: Span,
    pub role: Role,
    pub certainty: Certainty,
    /// The use, unless this is a mention or a key of an object literal.
    pub expr: Option<ExprId>,
}

/// What a use means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// One of these. There are several for a union, or for overloads that the arguments do not tell apart.
    Symbols(Vec<Symbol>),
    /// Something of a library or of the language.
    Foreign,
    /// The module or type is known, and has nothing of that name; or no scope binds the bare name.
    Missing,
    Unknown,
}

/// A member's kin through inheritance and interfaces.
#[derive(Clone, Debug, Default)]
pub struct Kin {
    /// What it overrides or implements; for a type, its bases.
    pub bases: Vec<Symbol>,
    /// What overrides or implements it; for a type, its subtypes.
    pub overrides: Vec<Symbol>,
}

/// Answers questions about one snapshot. It may be shared between threads, and remembers what it has worked out.
pub struct Resolver<'s> {
    snapshot: &'s Snapshot,
}

impl<'s> Resolver<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Resolver<'s> {
        Resolver { snapshot }
    }

    pub fn snapshot(&self) -> &'s Snapshot {
        self.snapshot
    }

    /// The name with its containers, as a target spells it: `Cart.total`.
    pub fn qualified_name(&self, symbol: Symbol) -> String {
        self.snapshot.facts(symbol.file).def_name(symbol.def).to_owned()
    }

    /// All the declarations that are this one symbol, itself included: prototypes, stubs, twins behind build tags.
    pub fn twins(&self, symbol: Symbol) -> Vec<Symbol> {
        vec![symbol]
    }

    /// Every use of a symbol: the resolved by place, then the possible with the likeliest first, then the mentions.
    pub fn references(&self, _symbol: Symbol) -> Vec<Reference> {
        Vec::new()
    }

    pub fn kin(&self, _symbol: Symbol) -> Kin {
        Kin::default()
    }

    /// What a `Name` or `Member` expression means, with imports followed to the end.
    pub fn target(&self, _file: FileId, _expr: ExprId) -> Target {
        Target::Unknown
    }

    /// Where a `Module` expression leads.
    pub fn locate(&self, _file: FileId, _module: ExprId) -> Located {
        Located::Missing
    }

    /// The workspace's types that a symbol names outside itself, those of its signature first.
    pub fn type_closure(&self, _symbol: Symbol) -> Vec<Symbol> {
        Vec::new()
    }

    /// The workspace's functions that a symbol calls, in order of first call.
    pub fn callees(&self, _symbol: Symbol) -> Vec<Symbol> {
        Vec::new()
    }

    /// A type's own members from every file: `impl` blocks, methods with a receiver, partial classes.
    pub fn members(&self, _symbol: Symbol) -> Vec<Symbol> {
        Vec::new()
    }

    /// The definitions in installed dependencies of a dotted name, as `from` (or else any file) imports it.
    pub fn in_dependencies(&self, _from: Option<FileId>, _name: &str) -> Vec<Symbol> {
        Vec::new()
    }
}
