//! What is said about the places that did not simply follow.

use crate::{Finding, Severity};

/// Why a place is listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remark {
    Call,
    Resent,
    Declaration,
    Attribute,
    Body,
    Effects,
    Value,
    /// As a value, where that may be harmless, or may be another function.
    PossibleValue,
    Overload,
    PassedOn,
    Mention,
}

impl Remark {
    pub(super) fn finding(self, name: &str) -> Finding {
        use Severity::{Note, Refusal, Warning};
        let (severity, code, message) = match self {
            Remark::Call => (Refusal, "cannot-follow", "no exact rewrite for these calls; edit them in the same batch"),
            Remark::Resent => {
                (Refusal, "cannot-follow", "newCode repeats these calls as they were; force if that is meant")
            }
            Remark::Declaration => {
                (Refusal, "cannot-follow", "no exact rewrite for these declarations; edit them in the same batch")
            }
            Remark::Attribute => {
                (Refusal, "cannot-follow", "these attributes may count the parameters; edit them in the same batch")
            }
            Remark::Body => (
                Refusal,
                "cannot-follow",
                "these lines of another `NAME` use the name of a parameter that comes or goes",
            ),
            Remark::Effects => {
                (Refusal, "argument-effects", "these calls would lose or reorder an argument that may have effects")
            }
            Remark::Value => (Refusal, "used-as-value", "`NAME` is used as a value here, and may be called as before"),
            Remark::PossibleValue => (Warning, "used-as-value", "these may pass `NAME` on, to be called as before"),
            Remark::Overload => (Warning, "overload", "these overloads take as many arguments, and may be chosen"),
            Remark::PassedOn => (Note, "passed-on", "these pass their own new parameter on:"),
            Remark::Mention => (Note, "mentions", "calls in comments and other text were left alone:"),
        };
        Finding::new(severity, code, message.replace("NAME", name))
    }
}
