//! Picks edges by the relations and contexts that a user names, in our words or in Graphify's.

use crate::{Edge, Graph, GraphError, Word};

/// Distinctions that only Graphify makes, each with the word of ours that covers it.
const SYNONYMS: [(Word, &[&str]); 7] = [
    (Word::CALLS, &["indirect_call"]),
    (Word::INHERITS, &["extends", "mixes_in", "embeds"]),
    (Word::REFERENCES, &["uses"]),
    (Word::IMPORTS_FROM, &["re_exports", "dynamic_import", "requires"]),
    (Word::CONTAINS, &["defines"]),
    (Word::IMPORT, &["export", "re-export"]),
    (Word::TYPE, &["field", "parameter_type", "return_type"]),
];

/// With no words, it lets every edge through.
#[derive(Default)]
pub struct Filter(Vec<Word>);

impl Filter {
    /// A name that means nothing is refused, since an empty answer would be believed.
    pub fn new(graph: &Graph, names: &[String]) -> Result<Filter, GraphError> {
        let mut words = Vec::new();
        for name in names {
            let meant = graph.edge_words_named(&name.trim().to_lowercase());
            if meant.is_empty() {
                let known = Word::BUILT_IN[..usize::from(Word::NONE.0)].join(", ");
                return Err(GraphError::UnknownRelation { name: name.clone(), known });
            }
            words.extend(meant);
        }
        Ok(Filter(words))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn allows(&self, edge: &Edge) -> bool {
        self.is_empty() || self.0.contains(&edge.relation) || self.0.contains(&edge.context)
    }
}

impl Graph {
    /// The word itself or ours for it, or else those that it is a part of.
    fn edge_words_named(&self, name: &str) -> Vec<Word> {
        let is_of_edges = |&word: &Word| word < Word::NONE || self.edges().any(|edge| Filter(vec![word]).allows(&edge));
        let matching = |fits: &dyn Fn(&str) -> bool| -> Vec<Word> {
            let words = self.header.words.iter().zip((0..=u16::MAX).map(Word));
            words.filter(|(text, _)| fits(text)).map(|(_, word)| word).filter(is_of_edges).collect()
        };
        let exact = matching(&|text| text == name);
        match SYNONYMS.iter().find(|(_, theirs)| theirs.contains(&name)) {
            _ if !exact.is_empty() => exact,
            Some(&(ours, _)) => vec![ours],
            None => matching(&|text| text.contains(name)),
        }
    }
}
