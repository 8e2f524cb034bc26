//! One call: which parameter each of its arguments goes to, and its arguments once the parameters have changed.

use std::ops::Range;

use graphflow_index::word_offsets;
use graphflow_resolve::{Reference, Resolver};
use graphflow_syntax::{Access, Argument, ArgumentKind, Expr, Family, Parent, Role};

use super::declaration::{Kind, Parameter};
use super::reshaping::{Reshaping, Slot};
use super::{effects, takes_names};
use crate::lexical;
use crate::lists::{self, Entry, List, Piece};

pub(super) struct Call<'s> {
    text: &'s [u8],
    family: Family,
    pub(super) list: List,
    /// One for each item of the list.
    forms: Vec<Form<'s>>,
    passes_receiver: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form<'s> {
    Positional,
    /// `*items`, `...items`.
    Spread,
    Named(&'s str),
    /// `**options`.
    NamedSpread,
}

/// A call's items by the old parameters that they go to.
struct Binding {
    /// The items that are passed by position, for each parameter.
    items: Vec<Range<usize>>,
    /// The parameter at which a spread starts. It may fill any that follow, so all further items count as its own.
    spread_from: Option<usize>,
}

/// The new arguments so far.
#[derive(Default)]
struct Arguments {
    by_position: Vec<Entry>,
    by_name: Vec<Entry>,
    /// How many positions have been left empty since the last that was filled.
    skipped: usize,
    /// No later position can be told.
    is_after_spread: bool,
}

impl<'s> Call<'s> {
    /// `None` unless the use is followed by a list of arguments that we can be sure of.
    pub(super) fn at(resolver: &Resolver<'s>, reference: &Reference, has_receiver: bool) -> Option<Call<'s>> {
        let (snapshot, file) = (resolver.snapshot(), reference.file);
        let (facts, text, family) = (snapshot.facts(file), snapshot.text(file), snapshot.language(file)?.family());
        let callee = reference.expr.map(|expr| facts.expr(expr));
        let call = match callee.and_then(Expr::token).map(|token| token.parent) {
            Some(Parent::Callee(call)) => Some(call),
            _ if reference.role == Role::Unparsed => None,
            _ => return None,
        };
        let parsed = call.and_then(|call| match facts.expr(call) {
            // Among the tokens of a Rust macro, the parser leaves them uncounted.
            Expr::Call { arguments, .. } if family == Family::Rust && arguments.iter().any(is_spread) => None,
            Expr::Call { arguments, .. } => Some(arguments),
            _ => None,
        });
        let mut readings =
            List::readings(text, family, lists::list_after(text, family, reference.token.start as usize)?);
        let list = match parsed {
            Some(arguments) => readings.into_iter().find(|list| list.items.len() == arguments.len())?,
            None => readings.pop().filter(|list| memchr::memmem::find(&text[list.range.clone()], b"$(").is_none())?,
        };
        let form = |index: usize| match parsed.map_or(ArgumentKind::Positional, |arguments| arguments[index].kind) {
            ArgumentKind::Positional | ArgumentKind::Reference => Form::Positional,
            // C# lets a name stand before an argument that is in its own position.
            ArgumentKind::Named(_) if parsed.is_some_and(|all| all[index..].iter().any(is_positional)) => {
                Form::Positional
            }
            ArgumentKind::Named(name) => Form::Named(facts.name(name)),
            ArgumentKind::Spread if text[list.items[index].code.clone()].starts_with(b"**") => Form::NamedSpread,
            ArgumentKind::Spread => Form::Spread,
        };
        let passes_receiver = has_receiver
            && match (family, callee) {
                (Family::Rust, Some(Expr::Member { access, .. })) => matches!(access, Access::Path(_)),
                (Family::Rust | Family::CSharp, Some(Expr::Name { .. })) => true,
                _ => call.is_some_and(|call| resolver.passes_receiver(file, call)),
            };
        Some(Call { text, family, forms: (0..list.items.len()).map(form).collect(), list, passes_receiver })
    }

    /// What reads like a call in a comment or a document.
    pub(super) fn in_text(text: &'s [u8], family: Family, name_at: usize) -> Option<Call<'s>> {
        let list = List::readings(text, family, lists::list_after(text, family, name_at)?).pop()?;
        Some(Call { text, family, forms: vec![Form::Positional; list.items.len()], list, passes_receiver: false })
    }

    pub(super) fn has_spread(&self) -> bool {
        self.forms.contains(&Form::Spread)
    }

    /// `None` if the arguments do not fit the old parameters, or cannot be made to fit the new ones.
    /// `passed_on` gives the code for a new parameter that the caller has too.
    pub(super) fn entries(
        &self,
        reshaping: &Reshaping,
        passed_on: impl Fn(&Slot) -> Option<String>,
    ) -> Option<Vec<Entry>> {
        let binding = self.bind(reshaping)?;
        self.keeps_spreads(reshaping, &binding).then_some(())?;
        let mut new = Arguments::default();
        new.by_position.extend(self.passes_receiver.then(|| self.list.entry(0)));
        let mut added = Vec::new();
        for (position, slot) in reshaping.slots.iter().enumerate() {
            let (name, kind) = (&slot.parameter.name, slot.parameter.kind);
            let later = &reshaping.slots[position + 1..];
            let may_name = takes_names(self.family)
                && kind.is_single()
                && later.iter().all(|slot| slot.parameter.kind != Kind::EndOfPositionalOnly);
            let must_name = kind == Kind::KeywordOnly || (may_name && (new.skipped > 0 || new.is_after_spread));
            let items = slot.from.map_or(0..0, |from| binding.items[from].clone());
            let old_name = slot.from.map_or(name, |from| &reshaping.old[from].name);
            let is_in_spread = slot.from.zip(binding.spread_from).is_some_and(|(from, start)| from >= start);
            if !items.is_empty() && must_name && !is_in_spread {
                new.by_name.push(self.named(name, self.list.entry(items.start)));
            } else if !items.is_empty() {
                new.push(self.family, items.map(|item| self.list.entry(item)))?;
                new.is_after_spread = is_in_spread;
            } else if let Some(value) = (slot.value.as_ref()).filter(|_| !is_in_spread && !self.names(old_name)) {
                let entry = Entry::new(passed_on(slot).unwrap_or_else(|| value.code.clone()));
                let is_last = || later.iter().filter_map(|slot| slot.from).all(|from| binding.items[from].is_empty());
                if must_name || (may_name && value.is_named && is_last()) {
                    added.push(self.named(name, entry));
                    new.skipped += 1;
                } else {
                    new.push(self.family, [entry])?;
                }
            } else {
                new.skipped += usize::from(kind == Kind::Positional);
            }
        }
        let mut entries: Vec<_> = new.by_position.into_iter().chain(new.by_name).collect();
        for (item, form) in self.forms.iter().enumerate() {
            match *form {
                Form::Named(name) => entries.extend(self.renamed(reshaping, item, name)),
                Form::NamedSpread => entries.extend(added.drain(..).chain([self.list.entry(item)])),
                Form::Positional | Form::Spread => {}
            }
        }
        entries.extend(added);
        self.enclose_generator(&mut entries);
        Some(entries)
    }

    /// Whether the new arguments leave out one that may do something, or work it out at another time.
    pub(super) fn changes_effects(&self, entries: &[Entry]) -> bool {
        let kept: Vec<usize> = entries.iter().filter_map(|entry| entry.from).collect();
        let code = |item: usize| &self.text[self.list.items[item].code.clone()];
        let acts = |item: usize| effects::may_act(self.value_of(item), self.family);
        let is_constant = |item: usize| effects::is_literal(code(item), self.family);
        let is_reordered = |(position, &item): (usize, &usize)| {
            let is_overtaken =
                |&other: &usize| (acts(item) && !is_constant(other)) || (acts(other) && !is_constant(item));
            kept[position..].iter().filter(|&&other| other < item).any(is_overtaken)
        };
        (0..self.forms.len()).any(|item| !kept.contains(&item) && acts(item))
            || kept.iter().enumerate().any(is_reordered)
    }

    fn bind(&self, reshaping: &Reshaping) -> Option<Binding> {
        let is_by_position = |form: &&Form| matches!(form, Form::Positional | Form::Spread);
        let end = self.forms.iter().take_while(is_by_position).count();
        let mut next = usize::from(self.passes_receiver);
        let has_receiver = !self.passes_receiver || self.forms.first() == Some(&Form::Positional);
        (has_receiver && self.forms[end..].iter().find(is_by_position).is_none()).then_some(())?;
        let mut binding = Binding { items: Vec::new(), spread_from: None };
        for (index, parameter) in reshaping.old.iter().enumerate() {
            let is_spread = next < end && self.forms[next] == Form::Spread;
            let taken = match parameter.kind {
                Kind::Positional if is_spread => {
                    binding.spread_from = Some(index);
                    end
                }
                // With no defaults in these languages, a missing argument is among the results of another.
                Kind::Positional if next == end && matches!(self.family, Family::Go | Family::Rust) => return None,
                Kind::Positional => end.min(next + 1),
                Kind::Rest => end,
                _ => next,
            };
            binding.items.push(next..taken);
            next = taken;
        }
        (next == end).then_some(binding)
    }

    /// Whether each parameter that a spread may fill is still reached by it.
    fn keeps_spreads(&self, reshaping: &Reshaping, binding: &Binding) -> bool {
        let (old, slots) = (&reshaping.old, &reshaping.slots);
        let is_by_position = |kind| matches!(kind, Kind::Positional | Kind::Rest);
        let keeps_order = binding.spread_from.is_none_or(|start| {
            let filled: Vec<_> =
                (start..old.len()).filter(|&index| is_by_position(old[index].kind)).map(Some).collect();
            let places = slots.iter().filter(|slot| is_by_position(slot.parameter.kind)).map(|slot| slot.from);
            places.skip_while(|&from| from != Some(start)).take(filled.len()).eq(filled)
        });
        let keeps_name = |(index, parameter): (usize, &Parameter)| {
            let is_passed = !binding.items[index].is_empty() || self.names(&parameter.name);
            let is_kept = |slot: &Slot| {
                slot.from == Some(index) && (slot.parameter.name == parameter.name || !parameter.kind.is_single())
            };
            is_passed
                || !(parameter.kind.is_single() || parameter.kind == Kind::KeywordRest)
                || slots.iter().any(is_kept)
        };
        keeps_order && (!self.forms.contains(&Form::NamedSpread) || old.iter().enumerate().all(keeps_name))
    }

    fn names(&self, name: &str) -> bool {
        self.forms.contains(&Form::Named(name))
    }

    fn named(&self, name: &str, mut entry: Entry) -> Entry {
        entry.code.insert(0, Piece::New(format!("{name}{}", if self.family == Family::Python { "=" } else { ": " })));
        entry
    }

    /// A named argument under its parameter's new name. `None` if that is removed.
    fn renamed(&self, reshaping: &Reshaping, item: usize, name: &str) -> Option<Entry> {
        let from = reshaping.old.iter().position(|parameter| parameter.kind.is_single() && parameter.name == name);
        let Some(from) = from else { return Some(self.list.entry(item)) };
        let new = &reshaping.slots.iter().find(|slot| slot.from == Some(from))?.parameter.name;
        let code = &self.list.items[item].code;
        let respelled = vec![Piece::New(new.clone()), Piece::Old(code.start + name.len()..code.end)];
        Some(if new == name { self.list.entry(item) } else { Entry { from: Some(item), code: respelled } })
    }

    /// An argument without its name.
    fn value_of(&self, item: usize) -> &[u8] {
        let code = &self.text[self.list.items[item].code.clone()];
        match self.forms[item] {
            Form::Named(name) => &code[name.len()..].trim_ascii_start()[1..],
            _ => code,
        }
    }

    /// Python lets a generator do without parentheses of its own only as the sole argument.
    fn enclose_generator(&self, entries: &mut [Entry]) {
        if self.family != Family::Python || self.forms != [Form::Positional] || self.list.is_same_as(entries) {
            return;
        }
        let code = lexical::masked(self.value_of(0), self.family);
        let is_bare = word_offsets(&code, "for").any(|at| lists::is_outside_brackets(&code, at as usize));
        if let Some(entry) = entries.iter_mut().find(|entry| is_bare && entry.from.is_some()) {
            entry.code.insert(entry.code.len() - 1, Piece::New("(".to_owned()));
            entry.code.push(Piece::New(")".to_owned()));
        }
    }
}

impl Arguments {
    /// `None` if the next position cannot be reached.
    fn push(&mut self, family: Family, entries: impl IntoIterator<Item = Entry>) -> Option<()> {
        (!self.is_after_spread && (self.skipped == 0 || family == Family::EcmaScript)).then_some(())?;
        let fillers = (0..std::mem::take(&mut self.skipped)).map(|_| Entry::new("undefined".to_owned()));
        self.by_position.extend(fillers.chain(entries));
        Some(())
    }
}

fn is_spread(argument: &Argument) -> bool {
    argument.kind == ArgumentKind::Spread
}

fn is_positional(argument: &Argument) -> bool {
    matches!(argument.kind, ArgumentKind::Positional | ArgumentKind::Reference)
}
