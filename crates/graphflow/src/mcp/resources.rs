//! The graph's overviews as resources, under Graphify's addresses.

use graphflow_engine::graph::Resource;

const SCHEME: &str = "graphify://";

pub(super) fn listing() -> Vec<rmcp::model::Resource> {
    let entry = |(_, name, about)| rmcp::model::Resource::new(format!("{SCHEME}{name}"), name).with_description(about);
    Resource::ALL.into_iter().map(entry).collect()
}

pub(super) fn at(address: &str) -> Option<Resource> {
    Resource::named(address.strip_prefix(SCHEME)?)
}
