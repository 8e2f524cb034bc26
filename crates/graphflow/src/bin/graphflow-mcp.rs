//! `graphflow mcp` under a name of its own, for hosts that take a command with no arguments.

fn main() {
    graphflow::run(Some("mcp"))
}
