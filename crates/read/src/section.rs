//! From a question to the sections of its answer.

use graphflow_index::FileId;
use graphflow_resolve::{Resolver, Symbol};

use crate::lookup::{Found, find};
use crate::miss::Miss;
use crate::search::{Matches, Search};
use crate::survey::Survey;
use crate::target::Target;

/// A name with more definitions than these is answered with a list to choose from.
const MAX_SYMBOLS_IN_ONE_FILE: usize = 12;
pub(crate) const MAX_SYMBOLS_ACROSS_FILES: usize = 3;

#[derive(Clone, Debug)]
pub enum Question {
    Targets(Vec<String>),
    Search(Search),
}

pub enum Section {
    Symbol(Box<Survey>),
    /// Too many symbols of one name to show each in full.
    Choices {
        target: String,
        symbols: Vec<Symbol>,
    },
    File(FileId),
    Lines {
        file: FileId,
        first: u32,
        last: u32,
    },
    /// `folder` is absent for a glob.
    Tree {
        target: String,
        folder: Option<String>,
        files: Vec<FileId>,
    },
    /// A symbol that a search found, shown without its surroundings.
    Hit(Symbol),
    /// The further symbols that it found, the best first.
    OtherHits(Vec<Symbol>),
    Matches(Matches),
    /// A name that was searched for and stands nowhere, so that the hits which follow are guesses.
    Absent(String),
    Miss(Miss),
}

/// Stops early, with a part of the answer, once `is_cancelled`.
pub fn read(resolver: &Resolver, question: &Question, is_cancelled: impl Fn() -> bool) -> Vec<Section> {
    match question {
        Question::Targets(targets) => {
            let unique = targets.iter().enumerate().filter(|(index, target)| !targets[..*index].contains(target));
            unique.take_while(|_| !is_cancelled()).flat_map(|(_, target)| read_target(resolver, target)).collect()
        }
        Question::Search(search) => search.answer(resolver).unwrap_or_else(|miss| vec![Section::Miss(miss)]),
    }
}

fn read_target(resolver: &Resolver, target: &str) -> Vec<Section> {
    let section = match find(resolver, target) {
        Ok(Found::Symbols(symbols)) => return read_symbols(resolver, target, symbols),
        Ok(Found::File(file)) => Section::File(file),
        Ok(Found::Lines { file, first, last }) => Section::Lines { file, first, last },
        Ok(Found::Files { folder, files }) => Section::Tree { target: target.to_owned(), folder, files },
        Err(miss) => return read_several(resolver, target).unwrap_or_else(|| vec![Section::Miss(miss)]),
    };
    vec![section]
}

/// `FILE#a,b`, once no symbol has that very name.
fn read_several(resolver: &Resolver, target: &str) -> Option<Vec<Section>> {
    let first = target.split(',').next().filter(|first| first.len() < target.len())?;
    let Target::Symbol { path: Some(path), .. } = Target::parse(first, |_| false) else { return None };
    let others = target.split(',').skip(1).map(|name| format!("{path}#{name}"));
    Some([first.to_owned()].into_iter().chain(others).flat_map(|one| read_target(resolver, &one)).collect())
}

pub(crate) fn read_symbols(resolver: &Resolver, target: &str, symbols: Vec<Symbol>) -> Vec<Section> {
    let is_one_file = symbols.iter().all(|symbol| symbol.file == symbols[0].file);
    if symbols.len() > if is_one_file { MAX_SYMBOLS_IN_ONE_FILE } else { MAX_SYMBOLS_ACROSS_FILES } {
        return vec![Section::Choices { target: target.to_owned(), symbols }];
    }
    Survey::of_each(resolver, symbols).into_iter().map(|survey| Section::Symbol(Box::new(survey))).collect()
}
