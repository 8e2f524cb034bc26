//! Which of several functions a call means: by the count and names of its arguments, then by their types.

use graphflow_index::FileId;
use graphflow_syntax::{Argument, ArgumentKind, DefKind, Expr, ExprId, Flags, Parent};
use smallvec::SmallVec;

use super::Inference;
use crate::Symbol;
use crate::meaning::{Hit, Meaning};
use crate::types::Ty;

/// How well an argument suits a parameter; the earlier, the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cost {
    Exact,
    Generic,
    /// To a base this many steps up.
    Upcast(u8),
    /// By the language's own rules, the lower the nearer: a wider number, a converting constructor.
    Converted(u8),
    /// A library's type is involved, so it may or may not fit.
    Doubtful,
    /// To the type that takes anything.
    Boxed,
    Impossible,
}

pub(crate) struct Choice {
    pub(crate) hits: SmallVec<[Hit; 1]>,
    /// Whether they are different symbols of which the call means just one.
    pub(crate) is_ambiguous: bool,
}

struct Candidate<'h> {
    hit: &'h Hit,
    /// For each argument; `None` where its type is not known.
    costs: SmallVec<[Option<Cost>; 4]>,
    /// What it asks of the arguments whose types are not known.
    asks_of_unknown: Vec<Ty>,
}

impl Candidate<'_> {
    fn beats(&self, other: &Candidate) -> bool {
        let known = || self.costs.iter().zip(&other.costs).filter_map(|(own, other)| own.zip(*other));
        // An argument of unknown type may rule this one out, unless it would rule out the other too.
        let asks_no_more = |(own, other): (&Ty, &Ty)| own == other || matches!(own, Ty::Parameter(_));
        self.asks_of_unknown.iter().zip(&other.asks_of_unknown).all(asks_no_more)
            && known().all(|(own, other)| own <= other)
            && known().any(|(own, other)| own < other)
    }
}

impl Inference<'_> {
    /// What a use means once its call has told the overloads apart, and whether that left several.
    pub(crate) fn exact_meaning(&self, file: FileId, expr: ExprId) -> (Meaning, bool) {
        let facts = self.facts(file);
        let mut meaning = self.meaning(file, expr);
        if let Some(narrowing) = meaning.symbols().find(|&symbol| self.def(symbol).has(Flags::NARROWING)) {
            let original = self.def(narrowing).value;
            if original < expr {
                return self.exact_meaning(file, original);
            }
        }
        if meaning.hits.len() < 2 {
            return (meaning, false);
        }
        if !self.are_callable(&meaning.hits) {
            self.rules.choose_type(self, &mut meaning, file, expr);
            return (meaning, false);
        }
        self.rules.narrow_overloads(self, &mut meaning, file, expr);
        let choice = match facts.expr(expr).token().map(|token| token.parent) {
            Some(Parent::Callee(call)) => self.choose_for_call(meaning.hits.to_vec(), file, call),
            _ => self.choice(meaning.hits.iter()),
        };
        (Meaning { hits: choice.hits, rest: meaning.rest }, choice.is_ambiguous)
    }

    pub(crate) fn choose_for_call(&self, mut hits: Vec<Hit>, file: FileId, call: ExprId) -> Choice {
        let Expr::Call { callee, arguments, .. } = self.facts(file).expr(call) else { return self.choice(hits.iter()) };
        if let Expr::Generic { arguments: given, .. } = self.facts(file).expr(*callee) {
            let takes_them = |hit: &Hit| self.type_parameters(hit.symbol).len() >= given.len();
            if hits.iter().any(takes_them) {
                hits.retain(takes_them);
            }
        }
        self.choose(&hits, file, arguments)
    }

    pub(crate) fn choose(&self, hits: &[Hit], file: FileId, arguments: &[Argument]) -> Choice {
        if hits.len() < 2 {
            return Choice { hits: hits.into(), is_ambiguous: false };
        }
        // Each case of a union has its own overloads.
        if let Some(split) = hits.iter().position(|hit| hit.receiver != hits[0].receiver) {
            let (mut first, rest) =
                (self.choose(&hits[..split], file, arguments), self.choose(&hits[split..], file, arguments));
            first.hits.extend(rest.hits);
            return Choice { hits: first.hits, is_ambiguous: first.is_ambiguous || rest.is_ambiguous };
        }
        let mut fitting: Vec<&Hit> = hits.iter().filter(|hit| self.accepts(hit, file, arguments)).collect();
        if fitting.is_empty() {
            fitting.extend(hits);
        }
        let is_stub = |hit: &&Hit| self.def(hit.symbol).has(Flags::DECLARATION);
        let has_stubs = self.dialect.overloads_are_stubs && fitting.iter().any(is_stub);
        if has_stubs {
            fitting.retain(is_stub);
        }
        if fitting.len() > 1 {
            fitting = self.best_by_type(fitting, file, arguments, has_stubs);
        }
        self.choice(fitting.into_iter())
    }

    fn choice<'h>(&self, hits: impl Iterator<Item = &'h Hit>) -> Choice {
        let hits: SmallVec<[Hit; 1]> = hits.cloned().collect();
        let is_rival = |one: &Hit, other: &Hit| {
            one.symbol != other.symbol
                && !(self.dialect.merges_globs && self.container(one.symbol).is_none())
                && one.receiver == other.receiver
                && !self.twins(one.symbol).contains(&other.symbol)
        };
        let is_ambiguous = !self.dialect.overloads_are_stubs && hits.iter().any(|hit| is_rival(&hits[0], hit));
        Choice { hits, is_ambiguous }
    }

    fn best_by_type<'h>(
        &self,
        hits: Vec<&'h Hit>,
        file: FileId,
        arguments: &[Argument],
        in_order: bool,
    ) -> Vec<&'h Hit> {
        let types: Vec<Ty> = arguments.iter().map(|argument| self.argument_type(file, argument)).collect();
        let candidate = |hit: &&'h Hit| {
            let parameters = self.parameters_as_called(hit);
            let cost = |position: usize| {
                let parameter = self.parameter_for(&parameters, file, arguments, position)?;
                self.cost_of_passing(&types[position], parameter, hit)
            };
            let asked =
                |position| self.parameter_for(&parameters, file, arguments, position).map(|it| self.declared_type(it));
            let unknown = (0..arguments.len()).filter(|&position| types[position].is_unknown());
            let asks_of_unknown = unknown.map(|position| asked(position).unwrap_or_default()).collect();
            Candidate { hit, costs: (0..arguments.len()).map(cost).collect(), asks_of_unknown }
        };
        let is_viable = |candidate: &Candidate| !candidate.costs.contains(&Some(Cost::Impossible));
        let viable: Vec<Candidate> = hits.iter().map(candidate).filter(is_viable).collect();
        let is_settled =
            |candidate: &Candidate| candidate.costs.iter().all(|cost| cost.is_some_and(|cost| cost != Cost::Doubtful));
        if in_order && let Some(first) = viable.iter().position(is_settled) {
            return viable[..=first].iter().map(|candidate| candidate.hit).collect();
        }
        let mut best: Vec<&Candidate> =
            viable.iter().filter(|one| !viable.iter().any(|other| other.beats(one))).collect();
        // An override comes before what it overrides; after that the one with the least left to defaults wins.
        let Some(&first) = best.first() else { return hits };
        best.retain(|other| !self.is_hidden_by(other.hit.symbol, first.hit.symbol));
        if best
            .iter()
            .all(|candidate| self.takes_alike(candidate.hit, first.hit, arguments.len()) || is_settled(candidate))
        {
            let least = best.iter().map(|candidate| self.looseness(candidate.hit)).min();
            best.retain(|candidate| Some(self.looseness(candidate.hit)) == least);
        }
        best.into_iter().map(|candidate| candidate.hit).collect()
    }

    fn is_hidden_by(&self, inherited: Symbol, nearer: Symbol) -> bool {
        self.dialect.inherits_overloads
            && self.container(inherited) != self.container(nearer)
            && self.same_parameters(inherited, nearer)
    }

    fn takes_alike(&self, one: &Hit, other: &Hit, count: usize) -> bool {
        let types = |hit| self.parameters_as_called(hit).into_iter().take(count).map(|one| self.declared_type(one));
        types(one).eq(types(other))
    }

    fn looseness(&self, hit: &Hit) -> (bool, usize, usize) {
        let parameters = self.parameters(hit.symbol);
        let is_variadic = parameters.iter().any(|&parameter| self.def(parameter).has(Flags::REST));
        (is_variadic, self.type_parameters(hit.symbol).len(), parameters.len())
    }

    /// Whether a call with other arguments than a function declares is an error.
    pub(crate) fn has_fixed_arity(&self, function: Symbol) -> bool {
        self.rules.has_fixed_arity(self, function)
    }

    /// Whether a function can be called with this many arguments, under these names.
    pub(crate) fn accepts(&self, hit: &Hit, file: FileId, arguments: &[Argument]) -> bool {
        let parameters = self.parameters_as_called(hit);
        let is_spread = |argument: &Argument| argument.kind == ArgumentKind::Spread;
        let mut given = SmallVec::<[Symbol; 6]>::new();
        for position in (0..arguments.len()).filter(|&position| !is_spread(&arguments[position])) {
            match self.parameter_for(&parameters, file, arguments, position) {
                Some(parameter) => given.push(parameter),
                None if arguments[..position].iter().any(is_spread)
                    && arguments[position].kind == ArgumentKind::Positional => {}
                None => return false,
            }
        }
        let is_required =
            |parameter: &&Symbol| !self.def(**parameter).has(Flags::OPTIONAL | Flags::REST | Flags::KEYWORD_REST);
        arguments.iter().any(is_spread)
            || parameters.iter().filter(is_required).all(|parameter| given.contains(parameter))
            || self.may_spread_results(file, arguments)
    }

    /// Whether the only argument is a call that may have several results.
    fn may_spread_results(&self, file: FileId, arguments: &[Argument]) -> bool {
        matches!(arguments, [only] if self.dialect.spreads_results
            && matches!(self.facts(file).expr(only.value), Expr::Call { .. })
            && !matches!(self.value(file, only.value), Ty::Instance(..)))
    }

    fn cost_of_passing(&self, argument: &Ty, parameter: Symbol, hit: &Hit) -> Option<Cost> {
        let declared = match self.declared_type(parameter) {
            Ty::Parameter(generic) => hit.bindings.get(generic).cloned().unwrap_or(Ty::Parameter(generic)),
            declared => declared,
        };
        let cost = self.cost(argument, &declared);
        match argument {
            // The rest of the arguments may also come as one array.
            Ty::Instance(sequence, items) if self.def(parameter).has(Flags::REST) && !self.is_ours(*sequence) => {
                items.iter().filter_map(|(_, item)| self.cost(item, &declared)).chain(cost).min()
            }
            _ => cost,
        }
    }

    /// What it takes to pass a `from` as a `to`; `None` if either is not known.
    pub(crate) fn cost(&self, from: &Ty, to: &Ty) -> Option<Cost> {
        let best = |costs: &mut dyn Iterator<Item = Option<Cost>>| costs.collect::<Option<Vec<_>>>()?.into_iter().min();
        self.memo.nested(|| match (from, to) {
            (Ty::Unknown | Ty::ForeignName { .. } | Ty::Projection(..), _) | (_, Ty::Unknown | Ty::Projection(..)) => {
                None
            }
            _ if from == to && *from != Ty::foreign() => Some(Cost::Exact),
            (Ty::Foreign(name), _) if name.is_empty() => None,
            (_, Ty::Parameter(_)) => Some(Cost::Generic),
            (Ty::Either(cases), _) => best(&mut cases.iter().map(|case| self.cost(case, to))),
            (_, Ty::Either(cases)) => best(&mut cases.iter().map(|case| self.cost(from, case))),
            _ => self.rules.conversion(self, from, to).or_else(|| Some(self.cost_without_conversion(from, to))),
        })
    }

    fn cost_without_conversion(&self, from: &Ty, to: &Ty) -> Cost {
        let is_library = |ty: &Ty| matches!(ty, Ty::Foreign(_)) || ty.nominal().is_some_and(|ty| !self.is_ours(ty));
        let is_foreign = |ty: &Ty| matches!(ty, Ty::Foreign(_));
        let step = self.ancestors(from).enumerate().find(|(_, ancestor)| match to.nominal() {
            Some(base) => ancestor.nominal().is_some_and(|ty| ty == base || self.twins(base).contains(&ty)),
            None => ancestor == to,
        });
        match (from, to, step) {
            (_, _, Some((steps, ancestor))) => {
                let (given, wanted) = (self.bindings_of_instance(&ancestor), self.bindings_of_instance(to));
                let arguments = wanted.iter().filter_map(|(parameter, ty)| self.cost(given.get(*parameter)?, ty));
                arguments.fold(if steps == 0 { Cost::Exact } else { Cost::Upcast(steps as u8) }, Cost::max)
            }
            _ if to.nominal().is_some() && to.nominal() == self.prelude_type(self.dialect.root) => Cost::Boxed,
            (Ty::Null, ..) => Cost::Converted(0),
            (Ty::Function(hits), Ty::Signature(parameters, _), _) => {
                let takes = |hit: &Hit| self.parameters(hit.symbol).len();
                let fits = |hit: &Hit| {
                    takes(hit) == parameters.len() || (self.dialect.is_duck_typed && takes(hit) < parameters.len())
                };
                if hits.iter().any(fits) { Cost::Exact } else { Cost::Impossible }
            }
            (Ty::Class(from), Ty::Class(to), _) => self.cost(from, to).unwrap_or(Cost::Doubtful),
            (Ty::Instance(..) | Ty::This(_), Ty::Instance(..) | Ty::Foreign(_), _) => {
                let is_literal = from.nominal().is_some_and(|ty| self.def(ty).kind == DefKind::Object);
                let is_interface = to.nominal().is_some_and(|ty| self.def(ty).kind == DefKind::Interface);
                let may_fit = (is_library(to) && self.has_unseen_base(from))
                    || (is_foreign(to) && is_library(from))
                    || (self.dialect.is_duck_typed && (is_literal || is_interface));
                if may_fit { Cost::Doubtful } else { Cost::Impossible }
            }
            (Ty::Foreign(_) | Ty::Function(_), Ty::Instance(..), _)
                if !is_library(to) && !self.dialect.is_duck_typed =>
            {
                Cost::Impossible
            }
            (Ty::Instance(..) | Ty::This(_), Ty::Signature(..), _) if self.dialect.inherits_overloads => {
                Cost::Impossible
            }
            _ => Cost::Doubtful,
        }
    }
}
