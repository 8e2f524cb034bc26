//! What is wrong with a text, as far as a grammar and our own rules can tell.

use super::Language;
use crate::Span;

impl Language {
    /// Each place with what is wrong there, the clearest first.
    pub fn faults(self, source: &[u8]) -> Vec<(Span, String)> {
        self.parse(source).errors().iter().map(|&span| (span, "invalid syntax".to_owned())).collect()
    }
}
