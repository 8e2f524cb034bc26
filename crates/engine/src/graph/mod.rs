//! The graph's commands and tools, with the names, layouts and exit statuses that Graphify's users know.

mod arrows;
mod export;
mod impact;
mod nodes;
mod overview;
mod pulls;
mod query;
mod settings;
mod view;

use std::path::PathBuf;

use graphflow_base::real_path;
use graphflow_graph::{EXCLUSION_FILE, Graph, GraphError, export as files};
use graphflow_resolve::Resolver;

pub use self::overview::Resource;
pub use self::pulls::Pulls;
pub use self::query::Query;
pub use self::settings::QuerySettings;
use self::view::View;
use crate::wording::counted;
use crate::{Context, Engine, Reply};

pub const DEFAULT_BUDGET: u32 = 2000;
pub const DEFAULT_HOPS: u32 = 8;

#[derive(Clone, Debug)]
pub struct Request {
    pub question: Question,
    /// A `graph.json` to answer from, instead of the code.
    pub graph_file: Option<PathBuf>,
    /// In tokens.
    pub budget: u32,
}

#[derive(Clone, Debug)]
pub enum Question {
    Query(Query),
    Path {
        from: String,
        to: String,
        undirected: bool,
        max_hops: u32,
    },
    Node {
        name: String,
    },
    /// A node and its first `limit` edges.
    Explain {
        name: String,
        limit: usize,
    },
    Neighbours {
        name: String,
        relation: Option<String>,
    },
    Affected {
        name: String,
        relations: Vec<String>,
        depth: u32,
    },
    Community {
        number: u32,
    },
    /// Those above a percentile of all degrees may be left out.
    Hubs {
        count: u32,
        percentile: Option<u32>,
    },
    Status,
    Resource(Resource),
}

impl Request {
    pub fn new(question: Question) -> Request {
        Request { question, graph_file: None, budget: DEFAULT_BUDGET }
    }
}

impl Engine {
    pub fn graph(&self, request: &Request, context: &Context) -> Reply {
        let ask = |view: &View| view.answer(&request.question).unwrap_or_else(|miss| miss);
        let Some(path) = self.foreign_file(request) else {
            return self.with_view(context, request.budget, |view, _| Ok(ask(view)));
        };
        match Graph::read(&path) {
            Ok(graph) => {
                let view = self.view(&graph, None, request.budget, context);
                view.noting(
                    ask(&view),
                    &format!("read from {} as saved; the code may have changed since", path.display()),
                )
            }
            Err(error) => Reply::error(context.format, error),
        }
    }

    /// Answers from the graph of the code as it now is.
    fn with_view(
        &self,
        context: &Context,
        budget: u32,
        answer: impl Fn(&View, &Resolver) -> Result<Reply, GraphError>,
    ) -> Reply {
        let ask = |graph: Graph, resolver: &Resolver| {
            let view = self.view(&graph, Some(resolver), budget, context);
            let reply = answer(&view, resolver)?;
            Ok(match graph.excluded_files() {
                0 => reply,
                count => view.noting(reply, &format!("{EXCLUSION_FILE} leaves out {}", counted(count, "file"))),
            })
        };
        self.after_recovery(context, || {
            self.with_graph(context, ask).flatten().unwrap_or_else(|error| Reply::error(context.format, error))
        })
    }

    /// As with any question of a snapshot, `ask` may run again and must have no effects.
    pub(crate) fn with_graph<T>(
        &self,
        context: &Context,
        ask: impl Fn(Graph, &Resolver) -> T,
    ) -> Result<T, GraphError> {
        let cached = self.workspace.with_snapshot(|snapshot| {
            let resolver = Resolver::new(snapshot);
            snapshot.check_graph_size().map(|()| Graph::cached(&resolver).map(|graph| ask(graph, &resolver)))
        })??;
        if let Some(answer) = cached {
            return Ok(answer);
        }
        // Drawing needs the facts of every file, and is faster with the table of the names that they define.
        if !self.workspace.index_all(|_| {}, || context.cancellation.is_cancelled())?.is_complete {
            return Err(GraphError::Cancelled);
        }
        Ok(self.workspace.with_snapshot(|snapshot| {
            let resolver = Resolver::new(snapshot);
            ask(Graph::of(&resolver), &resolver)
        })?)
    }

    fn view<'a>(
        &'a self,
        graph: &'a Graph,
        resolver: Option<&'a Resolver>,
        budget: u32,
        context: &Context,
    ) -> View<'a> {
        View { graph, resolver, root: self.root(), format: context.format, budget }
    }

    /// This project's own export is never read, since the code has the same answer or a newer one.
    fn foreign_file(&self, request: &Request) -> Option<PathBuf> {
        let configured = || {
            std::env::var_os("GRAPHFLOW_GRAPH_FILE").filter(|path| !path.is_empty()).map(|path| self.root().join(path))
        };
        let own = self.root().join(files::FOLDER).join(files::GRAPH_FILE);
        let is_own = |path: &PathBuf| real_path(path).is_ok_and(|path| path == own) && files::is_ours(path);
        request.graph_file.clone().or_else(configured).filter(|path| !is_own(path))
    }
}

impl View<'_> {
    fn answer(&self, question: &Question) -> view::Answer {
        match question {
            Question::Query(query) => self.query(query),
            Question::Path { from, to, undirected, max_hops } => self.path(from, to, *undirected, *max_hops),
            Question::Node { name } => self.describe(name),
            Question::Explain { name, limit } => self.explain(name, *limit),
            Question::Neighbours { name, relation } => self.neighbours(name, relation.as_slice()),
            Question::Affected { name, relations, depth } => self.affected(name, relations, *depth),
            Question::Community { number } => self.community(*number as usize),
            Question::Hubs { count, percentile } => Ok(self.hubs(*count as usize, *percentile)),
            Question::Status => Ok(self.status()),
            Question::Resource(resource) => Ok(self.resource(*resource)),
        }
    }
}
