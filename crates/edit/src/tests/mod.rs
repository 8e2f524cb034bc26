//! Whole edits on small projects, through the crate's public interface.

mod contracts;
mod files;
mod moves;
mod rename;
mod signature;
mod symbols;
mod syntax;
mod text;
