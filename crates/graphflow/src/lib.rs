//! The front ends: the terminal and the MCP server. Both are thin adapters over the engine.

mod allocator;
mod commands;
mod gauge;
mod mcp;
mod terminal;

pub use terminal::run;
