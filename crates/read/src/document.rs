//! Sections of Markdown: the links that lead to them, and the code that they name.

use graphflow_index::FileId;
use graphflow_resolve::{Resolver, Symbol};
use graphflow_syntax::DefKind;

use crate::lookup::symbols_anywhere;
use crate::target::SymbolName;

/// Each costs a lookup in the whole workspace.
const MAX_NAMES: usize = 30;

/// The sections whose title is `link` but for case and punctuation, as in `README.md#getting-started`.
pub(crate) fn sections_linked_as(resolver: &Resolver, file: FileId, link: &str) -> Vec<Symbol> {
    let facts = resolver.snapshot().facts(file);
    let letters = |text: &str| text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let is_linked =
        |def: &_| facts.def(*def).kind == DefKind::Section && letters(facts.def_name(*def)) == letters(link);
    facts.symbols().iter().copied().filter(is_linked).map(|def| Symbol { file, def }).collect()
}

/// The symbols that a section's inline code names. A name that several unrelated symbols have names none.
pub(crate) fn code_named_in(resolver: &Resolver, section: Symbol) -> Vec<Symbol> {
    let facts = resolver.snapshot().facts(section.file);
    let mut names: Vec<&str> = Vec::new();
    for name in facts.uses_within(facts.extent(section.def).span).map(|(_, token)| facts.name(token.name)) {
        if SymbolName::is_plain(name) && !names.contains(&name) && names.len() < MAX_NAMES {
            names.push(name);
        }
    }
    let the_one = |name| {
        let symbols = symbols_anywhere(resolver, &SymbolName::parse(name));
        let twins = resolver.twins(*symbols.first()?);
        symbols.iter().all(|symbol| twins.contains(symbol)).then(|| symbols[0])
    };
    names.into_iter().filter_map(the_one).collect()
}
