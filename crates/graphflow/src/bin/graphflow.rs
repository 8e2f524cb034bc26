//! The terminal command.

fn main() {
    graphflow::terminal::run(std::env::args_os())
}
