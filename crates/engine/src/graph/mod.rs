//! The graph's commands and tools, with the names, layouts and exit statuses that Graphify's users know.

mod arrows;
mod export;
mod impact;
mod nodes;
mod overview;
mod pulls;
mod query;
mod view;

use std::path::PathBuf;

use graphflow_base::real_path;
use graphflow_graph::{Graph, export as files};
use graphflow_resolve::Resolver;

pub use self::overview::Resource;
pub use self::pulls::Pulls;
pub use self::query::Query;
use self::view::View;
use crate::{Context, Engine, Format, Reply};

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
        let ask = |graph: &Graph, resolver: Option<&Resolver>| {
            let view = View { graph, resolver, root: self.root(), format: context.format, budget: request.budget };
            view.answer(&request.question).unwrap_or_else(|miss| miss)
        };
        let Some(path) = self.foreign_file(request) else {
            return self.with_graph(context, |graph, resolver| ask(graph, Some(resolver)));
        };
        let mut reply = match Graph::read(&path) {
            Ok(graph) => ask(&graph, None),
            Err(error) => return Reply::error(context.format, error),
        };
        if context.format == Format::Text {
            reply.body +=
                &format!("\n[Notice: read from {} as saved; the code may have changed since]", path.display());
        }
        reply
    }

    fn with_graph(&self, context: &Context, mut answer: impl FnMut(&Graph, &Resolver) -> Reply) -> Reply {
        self.answer(context, |snapshot| {
            let resolver = Resolver::new(snapshot);
            answer(&Graph::of(&resolver), &resolver)
        })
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
            Question::Neighbours { name, relation } => self.neighbours(name, relation.as_deref()),
            Question::Affected { name, relations, depth } => self.affected(name, relations, *depth),
            Question::Community { number } => self.community(*number as usize),
            Question::Hubs { count, percentile } => Ok(self.hubs(*count as usize, *percentile)),
            Question::Status => Ok(self.status()),
            Question::Resource(resource) => Ok(self.resource(*resource)),
        }
    }
}
