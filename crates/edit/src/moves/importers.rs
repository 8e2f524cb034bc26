//! Points the imports of a moved symbol at its new file.

use graphflow_index::FileId;
use graphflow_resolve::{Certainty, Reference, Symbol};
use graphflow_syntax::{DefKind, Family, Flags, Role, ScopeId};

use super::Splices;
use super::statement::Code;
use super::symbol::Move;
use crate::modules::{self, Model, Specifier};
use crate::text::{self, Splice};

pub(super) fn redirect(moving: &Move, symbol: Symbol, splices: &mut Splices) {
    let references = moving.resolver.references(symbol);
    for import in references.iter().filter(|site| site.role == Role::Import && site.certainty == Certainty::Resolved) {
        splices.add(import.file, redirected(moving, import).into_iter().flatten());
    }
    if moving.family == Family::EcmaScript && moving.facts.def(symbol.def).has(Flags::EXPORTED) {
        let others = modules::candidate_importers(moving.snapshot, symbol.file);
        for barrel in others.into_iter().filter(|&file| Some(file) != moving.destination_file()) {
            splices.add(barrel, passed_on(moving, barrel));
        }
    }
}

/// The way from a file to the destination, written like its specifier. `None` unless that leads to the source.
fn respelled(moving: &Move, file: FileId, specifier: &Specifier) -> Option<String> {
    let (importer, target) = (moving.snapshot.path(file), moving.source.path);
    specifier.path(moving.resolver, file).filter(|path| path == target)?;
    modules::specifier(
        moving.snapshot,
        importer,
        &moving.to,
        Some(Model { specifier: specifier.text, importer, target }),
    )
}

fn redirected(moving: &Move, import: &Reference) -> Option<Vec<Splice>> {
    let specifier = Specifier::behind(moving.snapshot.facts(import.file), import.expr?)?;
    let new = respelled(moving, import.file, &specifier)?;
    let code = Code::new(moving.snapshot.text(import.file), moving.family);
    let statement = code.statement(specifier.span)?;
    let item = statement.item_at(Some(import.token.start))?;
    let added = (Some(import.file) != moving.destination_file()).then(|| statement.with_only(&[item], Some(&new)));
    Some(statement.replace_items(&[item], added.as_slice()))
}

/// A barrel that passes on all of the source must go on passing on the symbol.
fn passed_on(moving: &Move, barrel: FileId) -> Option<Splice> {
    let (facts, source) = (moving.snapshot.facts(barrel), moving.snapshot.text(barrel));
    let globs = || facts.scope(ScopeId::FILE).globs.iter().filter_map(|glob| Specifier::of(facts, glob.source));
    if globs().any(|glob| glob.path(moving.resolver, barrel).as_ref() == Some(&moving.to)) {
        return None;
    }
    let (new, end) = globs().find_map(|glob| Some((respelled(moving, barrel, &glob)?, glob.span.end as usize)))?;
    let is_type =
        moving.parts.iter().all(|&part| matches!(moving.facts.def(part).kind, DefKind::Interface | DefKind::TypeAlias));
    let (quote, line_end) = (char::from(source[end]), text::line_end(source, end));
    let line =
        format!("\nexport {}{{ {} }} from {quote}{new}{quote};", if is_type { "type " } else { "" }, moving.name);
    Some(Splice::of_lines(source, line_end..line_end, &line))
}
