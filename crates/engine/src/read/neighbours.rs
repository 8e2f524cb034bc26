//! The symbols around the one that was read: its kin, members, types and callees.

use std::collections::HashSet;

use graphflow_edit::continuation;
use graphflow_index::word_offsets;
use graphflow_read::skeleton::{Detail, Skeleton, children, signature};
use graphflow_read::snippet::around;
use graphflow_read::{Survey, Tier, place_of, target_of};
use graphflow_resolve::Symbol;
use graphflow_syntax::{DefKind, Flags, Span};

use super::page::{Page, up_to_about};
use super::source::row_text;
use super::text::Writer;
use crate::wording::{counted, first_few, further_lines, line_range};

/// A change of signature has to reach every override, so those get the longer line.
const KIN_AT_A_GLANCE: usize = 24;
const KIN_QUOTED_AT_A_GLANCE: usize = 8;
const MAX_HEAD_BYTES: usize = 200;
const TARGETS_AT_A_GLANCE: usize = 10;
const TYPES_AT_A_GLANCE: usize = 4;
/// A type of up to this size is quoted; a larger one gets a line with its first members.
const QUOTED_TYPE_BYTES: usize = 450;
const TYPE_MEMBERS_NAMED: usize = 12;
const MEMBERS_WITH_SIGNATURES: usize = 40;

impl Writer<'_, '_> {
    /// Those in `shown` are only named.
    pub(super) fn kin(&self, page: &mut Page, survey: &Survey, shown: &[Symbol]) {
        let def = self.snapshot.facts(survey.symbols[0].file).def(survey.symbols[0].def);
        let (bases, overrides) = match def.kind {
            DefKind::Interface => ("Bases", "Implemented by"),
            kind if kind.is_type() => ("Bases", "Subtypes"),
            _ if def.has(Flags::DECLARATION) => ("Overrides", "Implemented by"),
            _ => ("Overrides", "Overridden by"),
        };
        if survey.kin.bases.is_empty() {
            self.outside_base(page, survey);
        }
        let lists = [("Also declared", &survey.twins), (bases, &survey.kin.bases), (overrides, &survey.kin.overrides)];
        let is_few = lists.iter().map(|(_, symbols)| symbols.len()).sum::<usize>() <= KIN_QUOTED_AT_A_GLANCE;
        let is_quoted = def.kind.is_callable() && (is_few || !self.is_first_glance());
        for (label, symbols) in lists.into_iter().filter(|(_, symbols)| !symbols.is_empty()) {
            let heads = || symbols.iter().map(|&symbol| self.head(symbol)).collect::<String>();
            let is_news = symbols.iter().any(|symbol| !shown.contains(symbol));
            if !(is_quoted && is_news && page.offer(format!("{label}:{}", heads()))) {
                self.targets(page, label, symbols, KIN_AT_A_GLANCE);
            }
        }
    }

    /// A function's target, then its lines from the name through the parameters: what a change of signature edits.
    fn head(&self, function: Symbol) -> String {
        let (facts, text) = (self.snapshot.facts(function.file), self.snapshot.text(function.file));
        let at = facts.def(function.def).at.unwrap_or(facts.extent(function.def).head);
        let lines = self.snapshot.lines(function.file);
        let line = lines.line_of(at);
        let code = around(text, lines.span(line, line), Span::new(at, at), MAX_HEAD_BYTES);
        let rest = further_lines(" ", line, continuation(self.snapshot.path(function.file), text, at));
        format!("\n{}\n {line}: {code}{rest}", target_of(self.resolver, function))
    }

    /// A library calls such a member without naming it here, so having no uses does not make it dead.
    fn outside_base(&self, page: &mut Page, survey: &Survey) {
        let Symbol { file, def } = survey.symbols[0];
        let facts = self.snapshot.facts(file);
        let block = facts.extent(def).parent.filter(|&outer| facts.def(outer).kind == DefKind::Impl);
        let has_trait = |&block: &_| facts.def(block).inner.is_some_and(|inner| !facts.scope(inner).bases.is_empty());
        let base = match block.filter(has_trait) {
            Some(block) => format!("In `{}`", signature(self.snapshot, file, block)),
            None if facts.def(def).kind == DefKind::Method
                && survey.radius.tier(Tier::Resolved).is_empty()
                && self.resolver.overrides_library(survey.symbols[0]) =>
            {
                "Overrides a library's member".to_owned()
            }
            None => return,
        };
        page.state(format!("{base}; calls from outside the project are not seen"));
    }

    pub(super) fn callees(&self, page: &mut Page, survey: &Survey) {
        self.targets(page, "Calls", &survey.callees, TARGETS_AT_A_GLANCE);
    }

    pub(super) fn named_code(&self, page: &mut Page, survey: &Survey) {
        self.targets(page, "Names", &survey.named, TARGETS_AT_A_GLANCE);
    }

    /// One line of targets.
    fn targets(&self, page: &mut Page, label: &str, symbols: &[Symbol], at_a_glance: usize) {
        if symbols.is_empty() {
            return;
        }
        let limit = if self.is_first_glance() { at_a_glance } else { usize::MAX };
        let (mut line, mut listed) = (format!("{label}:"), 0);
        for target in up_to_about(symbols, limit).iter().map(|&symbol| target_of(self.resolver, symbol)) {
            if line.len() + target.len() >= page.room() {
                break;
            }
            line = line + " " + &target;
            listed += 1;
        }
        if listed < symbols.len() {
            line += &format!(" +{} (a larger budget lists them)", symbols.len() - listed);
        }
        page.state(line);
    }

    pub(super) fn members(&self, page: &mut Page, survey: &Survey) {
        if survey.members.is_empty() {
            return;
        }
        let is_many = survey.members.len() > MEMBERS_WITH_SIGNATURES && self.is_first_glance();
        let detail = if is_many { Detail::Names } else { Detail::Declarations };
        page.state(format!("{} outside it:", counted(survey.members.len(), "member")));
        for run in survey.members.chunk_by(|left, right| left.file == right.file) {
            let defs: Vec<_> = run.iter().map(|member| member.def).collect();
            let rows = Skeleton::of_symbols(self.snapshot, run[0].file, &defs, detail).rows;
            let path = self.snapshot.path(run[0].file);
            if !(page.offer(path) && rows.iter().all(|row| page.offer(format!(" {}", row_text(row))))) {
                return page.cut("a larger budget lists the other members");
            }
        }
    }

    /// Leaves out the types in `shown`, and adds those that it shows.
    pub(super) fn types(&self, page: &mut Page, survey: &Survey, shown: &mut Vec<Symbol>) {
        let mut types: Vec<_> = survey.types.iter().copied().filter(|ty| !shown.contains(ty)).collect();
        let aside: Vec<_> = types.extract_if(.., |ty| self.is_aside(survey.symbols[0], *ty)).collect();
        let limit = if self.is_first_glance() { TYPES_AT_A_GLANCE } else { usize::MAX };
        let described = types.iter().take(limit).take_while(|&&ty| page.offer(self.type_text(ty))).count();
        shown.extend(&types[..described]);
        let label = if described == 0 { "Types" } else { "Other types" };
        self.targets(page, label, &[&types[described..], &aside].concat(), TARGETS_AT_A_GLANCE);
    }

    /// A large type that only a function's body names. Its first few members would say nothing about that use.
    fn is_aside(&self, subject: Symbol, ty: Symbol) -> bool {
        let name = self.snapshot.facts(ty.file).def_name(ty.def);
        let head =
            || self.resolver.qualified_name(subject) + " " + &signature(self.snapshot, subject.file, subject.def);
        self.is_first_glance()
            && self.snapshot.facts(subject.file).def(subject.def).kind.is_callable()
            && self.declaration(ty).range().len() > QUOTED_TYPE_BYTES
            && word_offsets(head().as_bytes(), name).next().is_none()
    }

    fn declaration(&self, ty: Symbol) -> Span {
        let extent = self.snapshot.facts(ty.file).extent(ty.def);
        Span::new(extent.head, extent.span.end)
    }

    fn type_text(&self, ty: Symbol) -> String {
        let (facts, target) = (self.snapshot.facts(ty.file), target_of(self.resolver, ty));
        let declaration = self.declaration(ty);
        if declaration.range().len() <= QUOTED_TYPE_BYTES {
            let quote = &mut Page::new(usize::MAX);
            self.numbered(quote, ty.file, self.with_rest_of_lines(ty.file, declaration));
            return format!("Type {target}\n{}", quote.take().trim_end());
        }
        let mut seen = HashSet::new();
        let names = children(facts, ty.def).map(|member| facts.def_name(member));
        let mut names: Vec<_> = names.filter(|&name| seen.insert(name)).collect();
        names.sort_by_key(|name| !name.starts_with(char::is_alphabetic));
        let (place, head) = (place_of(self.snapshot, ty), signature(self.snapshot, ty.file, ty.def));
        let members =
            if names.is_empty() { String::new() } else { format!(" {{ {} }}", first_few(&names, TYPE_MEMBERS_NAMED)) };
        format!("Type {target} {} {head}{members}", line_range(place.first, place.last))
    }
}
