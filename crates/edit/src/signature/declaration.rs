//! A function's list of parameters as it is written, checked against what the parser made of it.

use std::ops::Range;

use graphflow_index::Snapshot;
use graphflow_resolve::Symbol;
use graphflow_syntax::{Def, DefKind, Expr, Family, Flags, is_word_byte};

use crate::lists::{self, List};
use crate::lookup::{definition, language_family, parameters};
use crate::{lexical, text};

pub(super) struct Declaration {
    pub(super) symbol: Symbol,
    pub(super) name_at: usize,
    pub(super) list: List,
    /// One for each item of the list, unless that is C's `void`.
    pub(super) parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Parameter {
    pub(super) kind: Kind,
    /// Empty for a pattern, or for a type alone.
    pub(super) name: String,
    /// Without its default. In Go it has its type, also where `a, b int` shares one.
    pub(super) text: String,
    /// All of the text but the name.
    pub(super) ty: String,
    /// From the space before its `=`; empty if it has none.
    pub(super) default: String,
    pub(super) is_optional: bool,
}

/// In the order in which they stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Receiver,
    Positional,
    /// Python's `/`.
    EndOfPositionalOnly,
    Rest,
    /// Python's lone `*`.
    StartOfKeywordOnly,
    KeywordOnly,
    KeywordRest,
}

impl Kind {
    /// Whether it takes one argument of a call.
    pub(super) fn is_single(self) -> bool {
        matches!(self, Kind::Positional | Kind::KeywordOnly)
    }
}

impl Parameter {
    pub(super) fn is_named(&self) -> bool {
        !matches!(&*self.name, "" | "_")
    }

    pub(super) fn has_type_of(&self, other: &Parameter) -> bool {
        let bare = |ty: &str| ty.trim().trim_start_matches("mut ").replace(char::is_whitespace, "");
        bare(&self.ty) == bare(&other.ty)
    }

    /// How a message names it.
    pub(super) fn label(&self) -> &str {
        if self.is_named() { &self.name } else { &self.text }
    }
}

impl Declaration {
    /// `None` for what is no function, or has a list that we cannot be sure of.
    pub(super) fn of(snapshot: &Snapshot, symbol: Symbol) -> Option<Declaration> {
        let (facts, text, family) =
            (snapshot.facts(symbol.file), snapshot.text(symbol.file), language_family(snapshot, symbol.file));
        let def = facts.def(symbol.def);
        let name_at = def.at? as usize;
        let is_written_after_name = |def: &&Def| !def.has(Flags::RECEIVER) || family != Family::Go;
        let defs: Vec<_> =
            parameters(facts, symbol.def).map(|def| facts.def(def)).filter(is_written_after_name).collect();
        let is_function = def.kind.is_callable() || (def.kind == DefKind::Macro && family == Family::C);
        let range = lists::list_after(text, family, name_at).filter(|_| is_function);
        let range = range.or_else(|| list_of_closure(snapshot, symbol))?;
        List::readings(text, family, range).into_iter().find_map(|list| {
            Some(Declaration {
                parameters: read(text, family, &list, &defs, |def| facts.name(def.name))?,
                symbol,
                name_at,
                list,
            })
        })
    }

    /// Where an attribute in C or C++ may count its parameters, as in `nonnull(1)` or `PRINTF_LIKE(2, 3)`.
    pub(super) fn counting_attribute(&self, snapshot: &Snapshot) -> Option<usize> {
        let def = definition(snapshot, self.symbol);
        let is_c = language_family(snapshot, self.symbol.file) == Family::C
            && matches!(def.kind, DefKind::Function | DefKind::Method);
        let extent = def.extent.as_ref().filter(|_| is_c)?;
        let end = if extent.body.is_empty() { extent.span.end } else { extent.body.start };
        [extent.span.start as usize..self.name_at, self.list.range.end..end as usize].into_iter().find_map(|part| {
            let code = lexical::masked(snapshot.text(self.symbol.file).get(part.clone())?, Family::C);
            let is_position = |&at: &usize| {
                (b'1'..=b'9').contains(&code[at])
                    && matches!(code[..at].trim_ascii_end().last(), Some(b'(' | b','))
                    && matches!(code.get(at + 1), Some(b')' | b','))
            };
            Some(part.start + (0..code.len()).find(is_position)?)
        })
    }

    /// From its name through its parameters.
    pub(super) fn head(&self) -> Range<usize> {
        self.name_at..self.list.range.end
    }
}

/// In `const pay = async (a) => ..` or `{ pay: function (a) { .. } }`.
fn list_of_closure(snapshot: &Snapshot, variable: Symbol) -> Option<Range<usize>> {
    let (facts, def) = (snapshot.facts(variable.file), definition(snapshot, variable));
    let is_closure = matches!(facts.expr(def.value), Expr::Def(closure) if facts.def(*closure).kind.is_callable());
    let start = def.at.filter(|_| is_closure || def.kind.is_callable())? as usize + facts.name(def.name).len();
    let (text, family) = (snapshot.text(variable.file), language_family(snapshot, variable.file));
    let end = def.extent.as_ref().map_or_else(|| text::line_end(text, start), |extent| extent.span.end as usize);
    let code = lexical::masked(text.get(start..end)?, family);
    let open = memchr::memchr(b'(', &code)?;
    let is_key = facts.scope(def.scope).owner.is_some_and(|owner| facts.def(owner).kind == DefKind::Object);
    // A type that is declared for the variable would have to change too, and `a => f(a)` has no list.
    let lead = code[..open].trim_ascii().strip_prefix(if is_key { b":" } else { b"=" })?;
    let is_head = |&byte: &u8| is_word_byte(byte) || b" \t\r\n*<>,".contains(&byte);
    lists::list_after(text, family, start + open).filter(|_| lead.iter().all(is_head) && !lead.starts_with(b">"))
}

/// `None` unless the items are the parameters in `defs`.
fn read<'f>(
    text: &[u8],
    family: Family,
    list: &List,
    defs: &[&Def],
    name_of: impl Fn(&Def) -> &'f str,
) -> Option<Vec<Parameter>> {
    let shown = |range: Range<usize>| text::shown(&text[range]);
    let (mut defs, mut parameters) = (defs.iter(), Vec::new());
    for code in list.items.iter().map(|item| item.code.clone()) {
        let whole = shown(code.clone());
        let marker = match (family, &*whole) {
            (Family::C, "void") if list.items.len() == 1 => continue,
            // A macro stands between the name and the real list, as in `pay OF((int cents))`.
            (Family::C, wrapped) if wrapped.starts_with('(') => return None,
            (Family::Python, "/") => Some(Kind::EndOfPositionalOnly),
            (Family::Python, "*") => Some(Kind::StartOfKeywordOnly),
            (Family::EcmaScript, this) if this.starts_with("this:") => Some(Kind::Receiver),
            _ => None,
        };
        if let Some(kind) = marker {
            let [name, ty, default] = Default::default();
            parameters.push(Parameter { kind, name, text: whole, ty, default, is_optional: true });
            continue;
        }
        let def = defs.next()?;
        let name_at = def.at.map_or(code.start, |at| at as usize);
        let name_end = name_at + name_of(def).len();
        (code.start <= name_at && name_end <= code.end).then_some(())?;
        let is_optional = def.has(Flags::OPTIONAL);
        let end = default_start(&text[name_end..code.end], family).filter(|_| is_optional);
        let end = end.map_or(code.end, |length| name_end + length);
        parameters.push(Parameter {
            kind: kind_of(def),
            name: name_of(def).to_owned(),
            text: shown(code.start..end),
            ty: shown(code.start..name_at) + &shown(name_end..end),
            default: shown(end..code.end),
            is_optional,
        });
    }
    if family == Family::Go {
        share_types(&mut parameters);
    }
    // The `()` of a C prototype leaves its parameters open.
    defs.all(|def| list.items.is_empty() && def.has(Flags::REST)).then_some(parameters)
}

fn kind_of(parameter: &Def) -> Kind {
    let kinds = [
        (Flags::RECEIVER, Kind::Receiver),
        (Flags::REST, Kind::Rest),
        (Flags::KEYWORD_REST, Kind::KeywordRest),
        (Flags::KEYWORD_ONLY, Kind::KeywordOnly),
    ];
    kinds.into_iter().find(|(flag, _)| parameter.has(*flag)).map_or(Kind::Positional, |(_, kind)| kind)
}

/// In the text after a parameter's name.
fn default_start(source: &[u8], family: Family) -> Option<usize> {
    let code = lexical::masked(source, family);
    let is_sign = |&at: &usize| code.get(at + 1) != Some(&b'>') && lists::is_outside_brackets(&code, at);
    let sign = memchr::memchr_iter(b'=', &code).find(is_sign)?;
    Some(source[..sign].trim_ascii_end().len())
}

fn share_types(parameters: &mut [Parameter]) {
    let mut shared = String::new();
    for parameter in parameters.iter_mut().rev() {
        if parameter.ty.is_empty() {
            parameter.ty.clone_from(&shared);
            parameter.text += &shared;
        }
        shared.clone_from(&parameter.ty);
    }
}
