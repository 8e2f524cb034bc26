//! Prints how long each stage takes, if `GRAPHFLOW_GRAPH_DEBUG` is set.

use std::time::Instant;

pub(crate) fn timed<T>(stage: &str, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    if std::env::var_os("GRAPHFLOW_GRAPH_DEBUG").is_some_and(|value| !value.is_empty() && value != "0") {
        eprintln!("graph: {stage} {:.1?}", started.elapsed());
    }
    result
}
