//! The front ends: the terminal and the MCP server. Both are thin adapters over the engine.

mod commands;
pub mod mcp;
pub mod terminal;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
