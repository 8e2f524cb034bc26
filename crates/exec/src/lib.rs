//! Runs commands, shortens their logs and picks the tests that matter.
//!
//! [`run`] and [`digest`] need no index, and each works without the other.

pub mod affected;
pub mod changes;
pub mod digest;
mod error;
pub mod history;
mod receipt;
pub mod run;
mod words;

pub use error::ExecError;
pub use receipt::Receipt;
pub use words::join;
