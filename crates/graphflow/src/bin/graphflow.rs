//! The terminal command.

fn main() {
    graphflow::run(None)
}
