//! The optional tools on the vault, with the Graph Engineering Platform's names and arguments.

use graphflow_engine::memory::{EntityUpdate, Mode, Request, Retrieval, Revision, Search};
use graphflow_engine::{Context, Engine, Reply};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Effect, Tool};
use crate::mcp::arguments::{ArgumentError, Arguments};

pub(crate) const MEMORY: &[Tool] = &[SEARCH, CREATE_ADR, UPDATE_ADR, BACKLINKS, ENTITY];
pub(crate) const CODE_GRAPH: &[Tool] = &[GENERATE];
pub(crate) const RETRIEVAL: &[Tool] = &[PRUNE];
pub(crate) const GOVERNANCE: &[Tool] = &[CHECK];
pub(crate) const HANDOFF: &[Tool] = &[SAVE, RESTORE];
pub(crate) const ALL: &[Tool] =
    &[SEARCH, CREATE_ADR, UPDATE_ADR, BACKLINKS, ENTITY, GENERATE, PRUNE, CHECK, SAVE, RESTORE];

const SEARCH: Tool = Tool {
    name: "search_vault",
    description: "Search the team's notes and decisions, in English or Chinese. prefix: a start of the path, as ADRs/.",
    properties: || json!({"query": string(), "limit": integer(), "prefix": string()}),
    example: r#"{"query": "why no ORM in the domain"}"#,
    effect: Effect::Reads,
    path_arguments: &[],
    call: |engine, arguments, context| {
        let (query, limit) = (arguments.required("query")?, count(arguments, "limit", Search::DEFAULT_LIMIT)?);
        ask(engine, context, Request::Search(Search { query, limit, prefix: prefix(arguments)? }))
    },
};

const CREATE_ADR: Tool = Tool {
    name: "create_adr",
    description: "Record a decision. entities: the notes, symbols, files or folders that it governs. Once it is \
        accepted, gf_edit enforces its policies. supersedes: the decision that it replaces.",
    properties: || {
        let fields = json!({
            "title": string(), "context": string(), "decision": string(), "consequences": string(), "status": status(),
            "entities": strings(), "policies": policies(), "supersedes": string(),
        });
        json!({"record": object(fields, &["title", "context", "decision", "consequences"])})
    },
    example: r#"{"record": {"title": "One HTTP client", "context": "...", "decision": "Use httpx.", "consequences": "..."}}"#,
    effect: Effect::WritesFiles,
    call: |engine, arguments, context| ask(engine, context, Request::Record(one(arguments, "record")?)),
    ..SEARCH
};

const UPDATE_ADR: Tool = Tool {
    name: "update_adr",
    description: "Change a decision's status, supersede it, or add and remove its rules. adr: its path or title.",
    properties: || {
        json!({
            "adr": string(), "status": status(), "superseded_by": string(), "add_policies": policies(),
            "remove_policies": strings(),
        })
    },
    example: r#"{"adr": "One HTTP client", "status": "accepted", "add_policies": [{"id": "no-requests", "kind": "forbidden_import", "value": "requests", "rationale": "Use httpx."}]}"#,
    call: |engine, arguments, context| {
        let revision = Revision {
            adr: arguments.required("adr")?,
            status: arguments.string("status")?.map(|status| status.parse().map_err(ArgumentError)).transpose()?,
            superseded_by: arguments.string("superseded_by")?,
            add_policies: typed(arguments, "add_policies")?,
            remove_policies: arguments.strings("remove_policies")?,
        };
        ask(engine, context, Request::Revise(revision))
    },
    ..CREATE_ADR
};

const BACKLINKS: Tool = Tool {
    name: "query_backlinks",
    description: "The notes that link to one. target: its path, name, title or alias.",
    properties: || json!({"target": string()}),
    example: r#"{"target": "Billing"}"#,
    call: |engine, arguments, context| {
        ask(engine, context, Request::Backlinks { target: arguments.required("target")? })
    },
    ..SEARCH
};

const ENTITY: Tool = Tool {
    name: "update_entity_node",
    description: "Add facts and links to the note on a component, or remove ones that no longer hold.",
    properties: || {
        json!({
            "name": string(), "facts": strings(), "related": strings(), "remove_facts": strings(),
            "remove_related": strings(),
        })
    },
    example: r#"{"name": "Billing", "facts": ["Amounts are whole cents."], "related": ["One HTTP client"]}"#,
    call: |engine, arguments, context| {
        let update = EntityUpdate {
            name: arguments.required("name")?,
            facts: arguments.strings("facts")?,
            related: arguments.strings("related")?,
            remove_facts: arguments.strings("remove_facts")?,
            remove_related: arguments.strings("remove_related")?,
        };
        ask(engine, context, Request::Entity(update))
    },
    ..CREATE_ADR
};

const GENERATE: Tool = Tool {
    name: "generate_code_graph",
    description: "Write a linked note for each file, type and function into the vault. paths: only these folders.",
    properties: || json!({"paths": strings()}),
    example: "{}",
    call: |engine, arguments, context| ask(engine, context, Request::CodeNotes { paths: arguments.strings("paths")? }),
    ..CREATE_ADR
};

const PRUNE: Tool = Tool {
    name: "prune_subgraph",
    description: "The notes within two links of the seeds, the closest first, in max_bytes (12000). seeds: paths, \
        names or titles.",
    properties: || json!({"seeds": strings(), "prefix": string(), "max_bytes": integer(), "max_nodes": integer()}),
    example: r#"{"seeds": ["Billing"]}"#,
    call: |engine, arguments, context| {
        let retrieval = Retrieval {
            seeds: arguments.strings("seeds")?,
            prefix: prefix(arguments)?,
            max_bytes: count(arguments, "max_bytes", Retrieval::DEFAULT_BYTES)?,
            max_nodes: count(arguments, "max_nodes", Retrieval::DEFAULT_NODES)?,
        };
        ask(engine, context, Request::Retrieve(retrieval))
    },
    ..SEARCH
};

const CHECK: Tool = Tool {
    name: "check_adr_governance",
    description: "Check changes against the rules of accepted decisions: the staged ones; with staged false, all that \
        are uncommitted; with base, the commits since that branch. draft_rfc writes up a request for an exception.",
    properties: || json!({"staged": {"type": "boolean"}, "base": string(), "draft_rfc": {"type": "boolean"}}),
    example: r#"{"staged": false}"#,
    call: |engine, arguments, context| {
        let mode = match (arguments.optional_flag("staged")?, arguments.string("base")?) {
            (Some(true), Some(_)) => return Err(ArgumentError("give staged or base, not both".to_owned())),
            (_, Some(base)) => Mode::Base(base),
            (Some(false), None) => Mode::Worktree,
            (_, None) => Mode::Staged,
        };
        ask(engine, context, Request::Check { mode, draft_rfc: arguments.flag("draft_rfc")? })
    },
    ..CREATE_ADR
};

const SAVE: Tool = Tool {
    name: "serialize_context",
    description: "Save the state of your work, with the checkout's, for another agent or a later session.",
    properties: || {
        let status = one_of(&["open", "in_progress", "blocked", "done"]);
        let task = json!({"id": string(), "title": string(), "status": status, "parent_id": string()});
        let fields = json!({
            "session_id": string(), "objective": string(), "summary": string(), "decisions": strings(),
            "tasks": list(object(task, &["id", "title", "status"])), "next_actions": strings(),
        });
        json!({"state": object(fields, &["session_id", "objective", "summary"])})
    },
    example: r#"{"state": {"session_id": "refunds", "objective": "Round refunds", "summary": "...", "next_actions": ["Run the tests"]}}"#,
    call: |engine, arguments, context| ask(engine, context, Request::Save(one(arguments, "state")?)),
    ..CREATE_ADR
};

const RESTORE: Tool = Tool {
    name: "restore_context",
    description: "The latest handoff, or the last in a daily note or of a session, and how the checkout has moved since.",
    properties: || json!({"note": string(), "session_key": string()}),
    example: "{}",
    call: |engine, arguments, context| {
        ask(
            engine,
            context,
            Request::Restore { note: arguments.string("note")?, session: arguments.string("session_key")? },
        )
    },
    ..SEARCH
};

fn ask(engine: &Engine, context: &Context, request: Request) -> Result<Reply, ArgumentError> {
    Ok(engine.memory(&request, context).into_reply(context.format))
}

fn count(arguments: &Arguments, name: &str, default: usize) -> Result<usize, ArgumentError> {
    Ok(arguments.positive(name)?.map_or(default, |number| number as usize))
}

fn prefix(arguments: &Arguments) -> Result<String, ArgumentError> {
    Ok(arguments.string("prefix")?.unwrap_or_default())
}

fn one<T: DeserializeOwned>(arguments: &Arguments, name: &str) -> Result<T, ArgumentError> {
    let only = <[T; 1]>::try_from(typed(arguments, name)?);
    only.map(|[only]| only).map_err(|_| ArgumentError(format!("`{name}` must be one object")))
}

/// Unlike an unknown argument, an unknown field is an error: what it says would be lost from the record.
fn typed<T: DeserializeOwned>(arguments: &Arguments, name: &str) -> Result<Vec<T>, ArgumentError> {
    let read = |object: Arguments| {
        T::deserialize(without_unset(object.0.into())).map_err(|error| ArgumentError(format!("{name}: {error}")))
    };
    arguments.objects(name)?.into_iter().map(read).collect()
}

/// Models send `null` or `""` for a field that they leave out.
fn without_unset(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_unset).collect(),
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, value)| !value.is_null() && value != "");
            set.map(|(name, value)| (name, without_unset(value))).collect()
        }
        other => other,
    }
}

fn policies() -> Value {
    let fields = json!({
        "id": string(), "kind": one_of(&["forbidden_import", "forbidden_text"]), "value": string(),
        "rationale": string(), "paths": strings(), "severity": one_of(&["error", "warning"]),
    });
    list(object(fields, &["id", "kind", "value", "rationale"]))
}

fn status() -> Value {
    one_of(&["proposed", "accepted", "superseded", "rejected"])
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

fn one_of(words: &[&str]) -> Value {
    json!({"type": "string", "enum": words})
}

fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

fn strings() -> Value {
    list(string())
}

fn string() -> Value {
    json!({"type": "string"})
}

fn integer() -> Value {
    json!({"type": "integer"})
}
