//! The resolver's edges, as tracing needs them.

use graphflow_index::{FileId, word_offsets};
use graphflow_resolve::Symbol;
use graphflow_resolve::edges::Edge;
use graphflow_syntax::{DefKind, Family, Role};

use super::project::Project;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Spelling {
    Bare,
    Dotted,
}

impl Project<'_> {
    /// The resolved uses of a symbol, then the unresolved uses of its name that could mean it.
    pub(super) fn users(&self, symbol: Symbol) -> impl Iterator<Item = Edge> {
        let possible = self.spellings(symbol).flat_map(move |spelling| self.unresolved(symbol, spelling));
        self.edges.users(symbol).chain(possible)
    }

    /// The ways in which code can write a symbol's name.
    pub(super) fn spellings(&self, symbol: Symbol) -> impl Iterator<Item = Spelling> + use<> {
        let (family, def) = (self.family(symbol.file), self.def(symbol));
        let is_member =
            def.owner.is_known() || matches!(def.kind, DefKind::Method | DefKind::Property | DefKind::Field);
        // A bare name can be a member of `this`, and what stands before a dot can be a module.
        let bare = !is_member || matches!(family, Some(Family::C | Family::CSharp));
        let dotted = is_member || family != Some(Family::Go);
        bare.then_some(Spelling::Bare).into_iter().chain(dotted.then_some(Spelling::Dotted))
    }

    pub(super) fn unresolved(&self, symbol: Symbol, spelling: Spelling) -> impl Iterator<Item = Edge> {
        let family = self.family(symbol.file);
        self.edges.unresolved(self.name(symbol)).filter(move |edge| {
            let fits =
                matches!(edge.role, Role::Text | Role::Unparsed) || edge.is_member == (spelling == Spelling::Dotted);
            fits && self.family(edge.file) == family
        })
    }

    /// All that a symbol derives from or overrides, however far up.
    pub(super) fn bases(&self, symbol: Symbol) -> Vec<Symbol> {
        let (mut bases, mut next) = (Vec::from_iter(self.edges.bases(symbol)), 0);
        while let Some(&base) = bases.get(next) {
            let further: Vec<_> = self.edges.bases(base).filter(|further| !bases.contains(further)).collect();
            bases.extend(further);
            next += 1;
        }
        bases
    }

    /// Whether a type or an `impl` extends something outside the workspace, which may call any of its methods.
    pub(super) fn has_foreign_base(&self, holder: Symbol) -> bool {
        let is_inert = |name: &str| ["object", "Generic", "Protocol", "ABC"].contains(&name);
        let direct = |symbol| self.edges.has_foreign_base(symbol) && !self.written_bases(symbol).all(is_inert);
        direct(holder) || self.bases(holder).into_iter().any(direct)
    }

    /// Whether a class or one of its bases picks its own members by a name that it works out.
    pub(super) fn computes_member_names(&self, class: Symbol) -> bool {
        let mark: &[u8] = match self.family(class.file) {
            Some(Family::Python) => b"getattr(self, ",
            Some(Family::EcmaScript) => b"this[",
            _ => return false,
        };
        let computes = |symbol: Symbol| {
            let Some(extent) = &self.def(symbol).extent else { return false };
            let text = &self.snapshot.text(symbol.file)[extent.span.range()];
            let is_literal = |rest: &[u8]| {
                let end = rest.iter().skip(1).position(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
                matches!(end.and_then(|end| rest.get(end + 1..end + 3)), Some([b'"' | b'\'', b',' | b')' | b']']))
            };
            memchr::memmem::find_iter(text, mark).any(|at| !is_literal(&text[at + mark.len()..]))
        };
        let mut known = self.computing_classes.borrow_mut();
        self.bases(class)
            .into_iter()
            .chain([class])
            .any(|symbol| *known.entry(symbol).or_insert_with(|| computes(symbol)))
    }

    /// Whether there may be values of a type that no code makes by naming it.
    pub(super) fn may_be_made_unseen(&self, ty: Symbol) -> bool {
        let is_in_string = |file: FileId| {
            let (text, name) = (self.snapshot.text(file), self.name(ty));
            let is_path = |at: usize| {
                matches!(text[..at].last(), Some(b'.' | b':'))
                    && matches!(text.get(at + name.len()), Some(b'"' | b'\''))
            };
            word_offsets(text, name).any(|at| is_path(at as usize))
        };
        self.users(ty).next().is_none()
            || match self.family(ty.file) {
                // Settings name classes as in `"shop.Cart"`.
                Some(Family::Python) => self.snapshot.files_with_word(self.name(ty)).into_iter().any(is_in_string),
                // Dependency injection finds types by scanning an assembly.
                family => family == Some(Family::CSharp),
            }
    }

    pub(super) fn importers(&self, file: FileId) -> Vec<FileId> {
        self.edges.importers(file).collect()
    }

    /// The unit that a use is in; `None` at the top level of its file.
    pub(super) fn unit_of(&self, edge: &Edge) -> Option<Symbol> {
        edge.source.map(|def| self.unit(Symbol { file: edge.file, def }))
    }
}
