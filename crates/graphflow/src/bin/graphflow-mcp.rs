//! `graphflow mcp` under a name of its own, for hosts that take a command with no arguments.

fn main() {
    let arguments = std::env::args_os().skip(1);
    graphflow::run(["graphflow".into(), "mcp".into()].into_iter().chain(arguments))
}
