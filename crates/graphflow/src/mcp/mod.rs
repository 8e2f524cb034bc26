//! The MCP server.

pub mod arguments;
pub mod tools;
