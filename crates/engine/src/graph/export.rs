//! `update` and `graph`: the graph as files.

use std::path::Path;

use graphflow_graph::export::{self, Exported};
use graphflow_graph::{Graph, GraphError};
use graphflow_resolve::Resolver;
use serde_json::json;

use super::{DEFAULT_BUDGET, View};
use crate::{Context, Engine, Reply};

impl Engine {
    /// Writes `graphify-out/` in the root, unless it is up to date and `force` is off.
    pub fn export_graph(&self, force: bool, context: &Context) -> Reply {
        let folder = self.root().join(export::FOLDER);
        self.writing(context, |view| {
            let exported = view.graph.export(&folder, &view.title(), force, || view.report())?;
            let outcome = match &exported {
                Exported::Unchanged => "is up to date".to_owned(),
                Exported::Written { backup: None } => "written".to_owned(),
                Exported::Written { backup: Some(backup) } => format!("written, and the files that another program wrote moved to {}", backup.display()),
            };
            let json = || {
                let (nodes, edges, communities) = (view.graph.nodes().len(), view.graph.edges().len(), view.graph.community_names().len());
                let written = !matches!(exported, Exported::Unchanged);
                json!({"folder": folder.to_string_lossy(), "written": written, "nodes": nodes, "edges": edges, "communities": communities})
            };
            Ok(view.reply(|| format!("OK {} {outcome}: {}", folder.display(), view.size()), json))
        })
    }

    /// Writes the page alone, by default in `graphify-out/`.
    pub fn export_graph_page(&self, path: Option<&Path>, context: &Context) -> Reply {
        let folder = self.root().join(export::FOLDER);
        self.writing(context, |view| {
            let path = match path {
                Some(path) => std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
                None => export::prepare(&folder).map(|()| folder.join(export::PAGE_FILE))?,
            };
            view.graph.export_page(&path, &view.title())?;
            Ok(view.reply(
                || format!("OK {} written: {}", path.display(), view.size()),
                || json!({"file": path.to_string_lossy()}),
            ))
        })
    }

    /// A snapshot's question may be asked again, so the graph is taken out of it before anything is written.
    fn writing(&self, context: &Context, write: impl FnOnce(&View) -> Result<Reply, GraphError>) -> Reply {
        self.after_recovery(context, || {
            let graph = self.workspace.with_snapshot(|snapshot| Graph::of(&Resolver::new(snapshot)));
            let with_graph = |graph: Graph| {
                write(&View {
                    graph: &graph,
                    resolver: None,
                    root: self.root(),
                    format: context.format,
                    budget: DEFAULT_BUDGET,
                })
            };
            graph
                .map_err(GraphError::from)
                .and_then(with_graph)
                .unwrap_or_else(|error| Reply::error(context.format, error))
        })
    }
}
