//! Moves a top-level symbol to another file, with the imports that it needs, and points its importers there.

use graphflow_index::{FileId, Snapshot, folder_of};
use graphflow_resolve::{Resolver, Symbol};
use graphflow_syntax::{DefId, DefKind, Facts, Family, Flags, ScopeId};

use super::dependencies::Dependencies;
use super::statement::Code;
use super::{Splices, importers};
use crate::modules::family_of;
use crate::plan::source::{self, Source};
use crate::plan::{Draft, symbol as placed};
use crate::{EditError, Finding, Severity, paths, text};

pub(super) struct Move<'a> {
    pub(super) resolver: &'a Resolver<'a>,
    pub(super) snapshot: &'a Snapshot,
    pub(super) source: Source<'a>,
    pub(super) facts: &'a Facts,
    pub(super) family: Family,
    pub(super) name: &'a str,
    /// The symbol's declarations in its file, in order.
    pub(super) parts: Vec<DefId>,
    pub(super) to: String,
    /// `None` if the file is new.
    pub(super) destination: Option<Source<'a>>,
}

/// Why a move cannot be made.
pub(super) type Obstacle = String;

pub(crate) fn apply(resolver: &Resolver, symbol: Symbol, to: &str, draft: &mut Draft) -> Result<(), EditError> {
    let moving = Move::new(resolver, symbol, to)?;
    let Move { source, name, to, .. } = &moving;
    let cannot = |reason| EditError::Unsupported { verb: "move", subject: format!("`{name}`"), reason };
    moving.check().map_err(cannot)?;

    let mut splices = Splices::default();
    for &part in &moving.parts {
        splices.add(source.file, [placed::delete(source, moving.facts, part)?.splice]);
    }
    let dependencies = Dependencies::carry(&moving, &mut splices).map_err(cannot)?;
    importers::redirect(&moving, symbol, &mut splices);
    if dependencies.is_needed_by_source && dependencies.needs_source {
        let severity = if moving.family == Family::Python { Severity::Refusal } else { Severity::Warning };
        let advice = format!("move what `{name}` needs first, in the same batch");
        draft.findings.push(Finding::new(
            severity,
            "import-cycle",
            format!("{} and {to} would import each other; {advice}", source.path),
        ));
    }
    let new = moving.destination_text(&dependencies, &mut splices)?;
    draft.write(to, moving.destination.as_ref().map(|destination| &*destination.text), Some(new))?;
    draft.receivers.push(to.clone());
    splices.write(moving.snapshot, draft)
}

impl<'a> Move<'a> {
    fn new(resolver: &'a Resolver, symbol: Symbol, to: &str) -> Result<Move<'a>, EditError> {
        let snapshot = resolver.snapshot();
        let (source, facts) = (Source::of(snapshot, symbol.file)?, snapshot.facts(symbol.file));
        let destination = match source::vacant_path(snapshot, to) {
            Err(EditError::Exists { path }) => Some(Source::at(snapshot, &path)?),
            vacant => vacant.map(|_| None)?,
        };
        let in_file = resolver.twins(symbol).into_iter().filter(|twin| twin.file == symbol.file);
        let mut parts: Vec<_> = in_file.map(|twin| twin.def).collect();
        parts.sort_by_key(|&def| facts.def(def).at);
        let (name, family) = (facts.def_name(symbol.def), source.family().expect("only code has symbols"));
        Ok(Move {
            resolver,
            snapshot,
            source,
            facts,
            family,
            name,
            parts,
            to: paths::resolve(snapshot.root(), to)?,
            destination,
        })
    }

    pub(super) fn destination_file(&self) -> Option<FileId> {
        self.destination.as_ref().map(|destination| destination.file)
    }

    fn check(&self) -> Result<(), Obstacle> {
        let (facts, text) = (self.facts, &self.source.text[..]);
        let is_top_level = |&def: &DefId| {
            let starts_line = |start: usize| text::line_start(text, start) == start;
            facts
                .def(def)
                .extent
                .as_ref()
                .is_some_and(|extent| extent.parent.is_none() && starts_line(extent.span.start as usize))
        };
        let is_default = |&def: &DefId| text[facts.extent(def).head as usize..].starts_with(b"export default");
        let there = self.destination_file().map(|file| self.snapshot.facts(file));
        let is_free_standing =
            |facts: &Facts, def| facts.def(def).kind != DefKind::Import && !facts.def(def).owner.is_known();
        let is_taken = there.is_some_and(|there| top_level(there, self.name).any(|def| is_free_standing(there, def)));
        let is_other_package = folder_of(&self.to) != folder_of(self.source.path)
            || there.is_some_and(|there| there.package() != facts.package());
        let reason = match self.family {
            Family::Rust | Family::C | Family::CSharp => {
                "its imports cannot be mended in this language; send a delete and an insert in one batch, and the \
                 guards will list what else must change"
            }
            _ if family_of(&self.to) != Some(self.family) => "the destination is in another language",
            _ if self.to == self.source.path => "it is in that file already",
            _ if !self.parts.iter().all(is_top_level) => "only a top-level definition can move",
            _ if is_taken && is_free_standing(facts, self.parts[0]) => "the destination has a definition of that name",
            Family::EcmaScript if self.parts.iter().any(is_default) => "it is its file's default export; move the file",
            Family::EcmaScript if facts.name_id("exports").is_some() => "its file is a CommonJS module",
            Family::Go if is_other_package => "in Go only a move within the package can be mended",
            _ => return Ok(()),
        };
        Err(reason.to_owned())
    }

    /// With the imports added and the symbol at the end.
    fn destination_text(&self, dependencies: &Dependencies, splices: &mut Splices) -> Result<Vec<u8>, EditError> {
        let header = self.new_file_header();
        let current = self.destination.as_ref().map_or(header.as_bytes(), |destination| &destination.text);
        let file = self.destination_file();
        let imports = Code::new(current, self.family)
            .add_imports(file.map(|file| self.snapshot.facts(file)), &dependencies.imports);
        let mut whole =
            super::merged(current, file.map(|file| splices.take(file)).into_iter().flatten().chain(imports).collect());
        whole.truncate(whole.trim_ascii_end().len());

        let gap = if self.family == Family::Python { "\n\n\n" } else { "\n\n" };
        let code: Vec<_> =
            self.parts.iter().map(|&part| self.moved_text(part, dependencies.is_needed_by_source)).collect();
        let mut added = format!("{}{}\n", if text::without_bom(&whole).is_empty() { "" } else { gap }, code.join(gap));
        [&self.source].into_iter().chain(&self.destination).try_for_each(|file| file.admit(added.as_bytes()))?;
        if self.destination.is_none() {
            added.insert_str(0, &String::from_utf8_lossy(&std::mem::take(&mut whole)));
        }
        whole.extend(
            added.replace('\n', text::ending_at(&self.destination.as_ref().unwrap_or(&self.source).text, 0)).bytes(),
        );
        Ok(whole)
    }

    /// What decides how the source is compiled, and so must decide it for a new file too.
    fn new_file_header(&self) -> String {
        let carries_over = |line: &&str| line.starts_with("from __future__ import ") || line.starts_with("//go:build ");
        let lines: String = self
            .source
            .shown(0..self.source.text.len())
            .lines()
            .filter(carries_over)
            .map(|line| format!("{line}\n\n"))
            .collect();
        if self.family == Family::Go { format!("{lines}package {}\n", self.facts.package()) } else { lines }
    }

    fn moved_text(&self, part: DefId, is_imported: bool) -> String {
        let (extent, source) = (self.facts.extent(part), &self.source);
        let needs_export =
            self.family == Family::EcmaScript && is_imported && !self.facts.def(part).has(Flags::EXPORTED);
        let (head, end) = (extent.head as usize, placed::with_trailing_comment(source, extent.span.end as usize));
        format!(
            "{}{}{}",
            source.shown(extent.span.start as usize..head),
            if needs_export { "export " } else { "" },
            source.shown(head..end)
        )
    }
}

pub(super) fn top_level<'f>(facts: &'f Facts, name: &str) -> impl Iterator<Item = DefId> + use<'f> {
    facts.name_id(name).into_iter().flat_map(|name| facts.bindings_in(ScopeId::FILE, name))
}
