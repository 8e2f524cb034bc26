//! The edits that work out what to write: renames and moves. Each sees the result of all the edits before it.

use graphflow_index::FileId;
use graphflow_read::{SymbolName, find_symbols};
use graphflow_resolve::{Resolver, Symbol};
use graphflow_syntax::DefKind;

use super::Draft;
use super::source::{self, Source};
use crate::lookup::definition;
use crate::{Edit, EditError, Operation, moves, rename};

pub(super) fn apply(original: &Resolver, edit: &Edit, draft: &mut Draft) -> Result<(), EditError> {
    if !matches!(edit.operation, Operation::Rename { .. } | Operation::MoveSymbol { .. } | Operation::MoveFile { .. }) {
        return Ok(());
    }
    let snapshot = draft.current(original.snapshot());
    let so_far = snapshot.as_deref().map(Resolver::new);
    let current = so_far.as_ref().unwrap_or(original);
    let subject = Subject { original, current, edit };
    match &edit.operation {
        Operation::Rename { symbol, name, include } => {
            rename::apply(current, subject.symbol(symbol, draft)?, name, include, draft)
        }
        Operation::MoveSymbol { symbol, to } => moves::symbol(current, subject.symbol(symbol, draft)?, to, draft),
        Operation::MoveFile { to } => {
            source::refuse_link(original.snapshot(), edit)?;
            moves::file(current, subject.file(draft)?, to, draft)
        }
        _ => Ok(()),
    }
}

/// What an edit names. It names it as the files were, unless the batch itself brings it into being.
struct Subject<'a> {
    original: &'a Resolver<'a>,
    current: &'a Resolver<'a>,
    edit: &'a Edit,
}

impl Subject<'_> {
    fn file(&self, draft: &Draft) -> Result<FileId, EditError> {
        let path = match Source::of_edit(self.original, self.edit) {
            Ok(source) => draft.change_of(source.path).map_or(source.path, |change| change.path()),
            Err(EditError::Miss(_)) => self.edit.file.as_deref().unwrap_or_default(),
            Err(error) => return Err(error),
        };
        Ok(Source::at(self.current.snapshot(), path)?.file)
    }

    /// The name may select several declarations, if they are of one symbol.
    fn symbol(&self, name: &str, draft: &Draft) -> Result<Symbol, EditError> {
        let parsed = SymbolName::parse(name);
        let file = self.edit.file.as_ref().map(|_| self.file(draft)).transpose()?;
        let original_file =
            self.edit.file.as_ref().map(|path| Source::at(self.original.snapshot(), path).map(|source| source.file));
        let known = original_file.transpose().ok().and_then(|file| find_symbols(self.original, file, &parsed).ok());
        let followed: Option<Vec<_>> = known.and_then(|known| {
            known
                .into_iter()
                .map(|symbol| draft.successor(self.original.snapshot(), self.current.snapshot(), symbol))
                .collect()
        });
        let mut symbols = followed.map_or_else(|| find_symbols(self.current, file, &parsed), Ok)?;
        let snapshot = self.current.snapshot();
        // A test or a heading that is titled after the symbol is no rival, since neither can be renamed or moved.
        let is_code = |&symbol: &Symbol| !matches!(definition(snapshot, symbol).kind, DefKind::Test | DefKind::Section);
        if symbols.iter().any(is_code) {
            symbols.retain(is_code);
        }
        if snapshot.language(symbols[0].file).is_none() {
            return Err(EditError::Unsuitable {
                path: snapshot.path(symbols[0].file).to_owned(),
                what: "not code; change its headings with oldCode",
            });
        }
        let twins = self.current.twins(symbols[0]);
        if symbols.iter().all(|symbol| twins.contains(symbol)) {
            Ok(symbols[0])
        } else {
            Err(source::ambiguous(self.current, name, &symbols))
        }
    }
}
