//! The optional tools on the graph, with Graphify's names and arguments.

use graphflow_engine::graph::{DEFAULT_BUDGET, DEFAULT_HOPS, Pulls, Query, Question, Request, Resource};
use graphflow_engine::{Context, Engine, Reply};
use serde_json::{Map, Value, json};

use super::{Effect, Tool};
use crate::mcp::arguments::{ArgumentError, Arguments};

/// What Graphify's tools call `rootDir`.
pub(crate) const ROOT_ARGUMENT: &str = "project_path";

pub(crate) const FULL: &[Tool] =
    &[QUERY, NODE, NEIGHBOURS, COMMUNITY, GOD_NODES, STATS, PATH, LIST_PULLS, PULL_IMPACT, TRIAGE, STATUS];
/// For small models.
pub(crate) const COMPACT: &[Tool] = &[QUERY, NODE, NEIGHBOURS, PATH, STATUS, RESOURCE];

type Called = Result<Reply, ArgumentError>;

const STATUS: Tool = Tool {
    name: "graphify_status",
    description: "The graph's size and freshness.",
    properties: || schema(&[]),
    example: "{}",
    effect: Effect::Reads,
    path_arguments: &[],
    call: |engine, arguments, context| ask(engine, arguments, context, Question::Status),
};

const QUERY: Tool = Tool {
    name: "query_graph",
    description: "The code around a question's best matches, as nodes and edges. mode: bfs or dfs. depth: 1-6. \
        context_filter: call, import, type.",
    properties: || {
        let mut properties = schema(&[
            ("question", "string"),
            ("mode", "string"),
            ("depth", "integer"),
            ("token_budget", "integer"),
            ("demote_docs", "boolean"),
        ]);
        properties["context_filter"] = json!({"type": "array", "items": {"type": "string"}});
        properties
    },
    example: r#"{"question": "how are refunds rounded"}"#,
    call: |engine, arguments, context| {
        let depth_first = match arguments.string("mode")?.as_deref() {
            None | Some("bfs") => false,
            Some("dfs") => true,
            Some(other) => return Err(ArgumentError(format!("mode must be bfs or dfs, not `{other}`"))),
        };
        let query = Query {
            text: arguments.required("question")?,
            seeds: Vec::new(),
            depth_first,
            depth: arguments.positive("depth")?.unwrap_or(3),
            contexts: arguments.strings("context_filter")?,
            demote_documents: arguments.optional_flag("demote_docs")?.unwrap_or(true),
        };
        ask(engine, arguments, context, Question::Query(query))
    },
    ..STATUS
};

const NODE: Tool = Tool {
    name: "get_node",
    description: "A symbol's or file's place, kind, community and degree. label: a name or file#Class.method.",
    properties: || schema(&[("label", "string"), ("node_id", "string")]),
    example: r#"{"label": "Cart.total"}"#,
    call: |engine, arguments, context| ask(engine, arguments, context, Question::Node { name: node(arguments)? }),
    ..STATUS
};

const NEIGHBOURS: Tool = Tool {
    name: "get_neighbors",
    description: "A node's edges, in and out, each with its place. relation_filter: calls, imports, inherits...",
    properties: || {
        schema(&[
            ("label", "string"),
            ("node_id", "string"),
            ("relation_filter", "string"),
            ("token_budget", "integer"),
        ])
    },
    call: |engine, arguments, context| {
        let question = Question::Neighbours { name: node(arguments)?, relation: arguments.string("relation_filter")? };
        ask(engine, arguments, context, question)
    },
    ..NODE
};

const COMMUNITY: Tool = Tool {
    name: "get_community",
    description: "The nodes of a community. Number 0 is the largest.",
    properties: || schema(&[("community_id", "integer"), ("token_budget", "integer")]),
    example: r#"{"community_id": 0}"#,
    call: |engine, arguments, context| {
        let number = arguments.number("community_id")?.ok_or_else(|| ArgumentError::missing("community_id"))?;
        ask(engine, arguments, context, Question::Community { number })
    },
    ..STATUS
};

const GOD_NODES: Tool = Tool {
    name: "god_nodes",
    description: "The most connected symbols.",
    properties: || schema(&[("top_n", "integer"), ("exclude_hubs_percentile", "integer")]),
    call: |engine, arguments, context| {
        let (count, percentile) =
            (arguments.positive("top_n")?.unwrap_or(10), arguments.positive("exclude_hubs_percentile")?.unwrap_or(100));
        ask(engine, arguments, context, Question::Hubs { count, percentile: Some(percentile) })
    },
    ..STATUS
};

const STATS: Tool = Tool {
    name: "graph_stats",
    description: "Counts of nodes, edges and communities, and how sure the edges are.",
    call: |engine, arguments, context| ask(engine, arguments, context, Question::Resource(Resource::Stats)),
    ..STATUS
};

const PATH: Tool = Tool {
    name: "shortest_path",
    description: "How one symbol or file reaches another.",
    properties: || {
        schema(&[("source", "string"), ("target", "string"), ("max_hops", "integer"), ("undirected", "boolean")])
    },
    example: r#"{"source": "checkout", "target": "src/money.ts#round"}"#,
    call: |engine, arguments, context| {
        let (from, to) = (arguments.required("source")?, arguments.required("target")?);
        let (undirected, max_hops) =
            (arguments.flag("undirected")?, arguments.positive("max_hops")?.unwrap_or(DEFAULT_HOPS));
        ask(engine, arguments, context, Question::Path { from, to, undirected, max_hops })
    },
    ..STATUS
};

const RESOURCE: Tool = Tool {
    name: "graphify_project_resource",
    description: "An overview. resource: report, wiki (communities), stats, god-nodes, surprises, audit or questions.",
    properties: || schema(&[("resource", "string")]),
    example: r#"{"resource": "report"}"#,
    call: |engine, arguments, context| {
        let name = arguments.required("resource")?;
        let resource = Resource::named(&name).ok_or_else(|| ArgumentError(format!("there is no resource `{name}`")))?;
        ask(engine, arguments, context, Question::Resource(resource))
    },
    ..STATUS
};

const LIST_PULLS: Tool = Tool {
    name: "list_prs",
    description: "The open pull requests, with their checks and reviews.",
    properties: || schema(&[("base", "string"), ("repo", "string")]),
    call: |engine, arguments, context| Ok(engine.pulls(&pulls(arguments)?, context)),
    ..STATUS
};

const TRIAGE: Tool = Tool {
    name: "triage_prs",
    description: "The open pull requests, with what each touches and where they overlap.",
    call: |engine, arguments, context| Ok(engine.pulls(&Pulls { with_impact: true, ..pulls(arguments)? }, context)),
    ..LIST_PULLS
};

const PULL_IMPACT: Tool = Tool {
    name: "get_pr_impact",
    description: "A pull request's changed symbols, their dependents and the tests to run. With no pr_number: the \
        working tree's, or with base the branch's.",
    properties: || schema(&[("pr_number", "integer"), ("repo", "string"), ("base", "string")]),
    example: r#"{"pr_number": 42}"#,
    call: |engine, arguments, context| match (arguments.positive("pr_number")?, pulls(arguments)?) {
        (None, request) => Ok(engine.change_impact(request.base.as_deref(), DEFAULT_BUDGET, context)),
        (Some(_), Pulls { base: Some(_), .. }) => Err(ArgumentError("give pr_number or base, not both".to_owned())),
        (number, request) => Ok(engine.pulls(&Pulls { number, ..request }, context)),
    },
    ..STATUS
};

/// Whether either set is among these, under any prefix.
pub(crate) fn is_among(tools: &[&Tool]) -> bool {
    tools.iter().any(|tool| tool.name.ends_with(STATUS.name))
}

fn schema(properties: &[(&str, &str)]) -> Value {
    let all = properties.iter().chain(&[(ROOT_ARGUMENT, "string")]);
    all.map(|&(name, kind)| (name.to_owned(), json!({"type": kind}))).collect::<Map<_, _>>().into()
}

fn ask(engine: &Engine, arguments: &Arguments, context: &Context, question: Question) -> Called {
    let budget = arguments.positive("token_budget")?.unwrap_or(DEFAULT_BUDGET);
    Ok(engine.graph(&Request { budget, ..Request::new(question) }, context))
}

fn pulls(arguments: &Arguments) -> Result<Pulls, ArgumentError> {
    Ok(Pulls { base: arguments.string("base")?, repository: arguments.string("repo")?, ..Pulls::default() })
}

fn node(arguments: &Arguments) -> Result<String, ArgumentError> {
    arguments.either_string("label", "node_id")?.ok_or_else(|| ArgumentError::missing("label"))
}
