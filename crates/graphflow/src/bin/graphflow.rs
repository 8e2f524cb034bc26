//! The terminal command.

fn main() {
    graphflow::run(std::env::args_os())
}
