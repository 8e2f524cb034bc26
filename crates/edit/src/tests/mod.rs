//! Whole edits on small projects, through the crate's public interface.

mod files;
mod symbols;
mod syntax;
mod text;
