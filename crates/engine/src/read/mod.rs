//! `gf_read`: symbols with their blast radius, files, lines and folders.

mod json;

use graphflow_read::find;
use graphflow_resolve::Resolver;

use crate::{Context, Engine, Format, Reply, Status};

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub targets: Vec<String>,
}

impl Engine {
    pub fn read(&self, request: &Request, context: &Context) -> Reply {
        self.answer(context, |snapshot| {
            let resolver = Resolver::new(snapshot);
            let found: Vec<_> = request.targets.iter().map(|target| find(&resolver, target)).collect();
            let status = if found.iter().all(Result::is_ok) { Status::Done } else { Status::Failed };
            Reply::new(Format::Json, status, String::new, || json::render(&resolver, &found))
        })
    }
}
