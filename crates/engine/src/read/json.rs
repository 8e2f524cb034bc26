//! A read as JSON, which is never capped.

use std::borrow::Cow;

use graphflow_read::{Found, Miss, Site, place_of, sites_of, target_of};
use graphflow_resolve::{Certainty, Resolver, Symbol};
use graphflow_syntax::Role;
use serde::Serialize;

#[derive(Default, Serialize)]
pub(super) struct Answer<'s> {
    symbols: Vec<SymbolEntry<'s>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    misses: Vec<MissEntry>,
}

#[derive(Serialize)]
struct SymbolEntry<'s> {
    file: &'s str,
    name: &'s str,
    kind: &'static str,
    target: String,
    line: u32,
    start_line: u32,
    end_line: u32,
    code: Cow<'s, str>,
    references: Vec<ReferenceEntry<'s>>,
}

#[derive(Serialize)]
struct ReferenceEntry<'s> {
    file: &'s str,
    line: u32,
    role: &'static str,
    certainty: &'static str,
    caller: Option<String>,
}

#[derive(Serialize)]
struct MissEntry {
    error: String,
    nearest: Vec<String>,
}

pub(super) fn render<'s>(resolver: &Resolver<'s>, found: &[Result<Found, Miss>]) -> Answer<'s> {
    let mut answer = Answer::default();
    for found in found {
        match found {
            Ok(Found::Symbols(symbols)) => answer.symbols.extend(symbols.iter().map(|&symbol| entry(resolver, symbol))),
            Ok(_) => {}
            Err(miss) => answer.misses.push(MissEntry { error: miss.kind.to_string(), nearest: miss.nearest.clone() }),
        }
    }
    answer
}

fn entry<'s>(resolver: &Resolver<'s>, symbol: Symbol) -> SymbolEntry<'s> {
    let snapshot = resolver.snapshot();
    let (facts, place) = (snapshot.facts(symbol.file), place_of(snapshot, symbol));
    let sites = sites_of(snapshot, &resolver.references(symbol));
    SymbolEntry {
        file: snapshot.path(symbol.file),
        name: facts.def_name(symbol.def),
        kind: facts.def(symbol.def).kind.label(),
        target: target_of(resolver, symbol),
        line: place.line,
        start_line: place.first,
        end_line: place.last,
        code: String::from_utf8_lossy(&snapshot.text(symbol.file)[facts.extent(symbol.def).span.range()]),
        references: sites.iter().map(|site| reference(resolver, site)).collect(),
    }
}

fn reference<'s>(resolver: &Resolver<'s>, site: &Site) -> ReferenceEntry<'s> {
    ReferenceEntry {
        file: resolver.snapshot().path(site.file),
        line: site.line,
        role: match site.role {
            Role::Call => "call",
            Role::Import => "import",
            _ => "other",
        },
        certainty: match site.certainty {
            Certainty::Resolved => "resolved",
            Certainty::Possible => "possible",
            Certainty::Mention => "mention",
        },
        caller: site.caller.map(|caller| resolver.qualified_name(caller)),
    }
}
