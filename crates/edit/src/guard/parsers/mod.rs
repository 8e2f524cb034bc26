//! The exact parsers: those that accept a language and nothing else.

mod ecmascript;
mod python;

use graphflow_index::name_of;
use graphflow_syntax::{Family, Lines};

use super::syntax::Verdict;
use crate::modules::family_of;
use crate::{Change, text};

/// Takes a path and its text.
pub(super) type Parser = fn(&str, &str) -> Verdict;

pub(super) fn for_change(change: &Change) -> Option<Parser> {
    let path = change.path();
    Some(match (family_of(path), path.rsplit_once('.')?.1) {
        (Some(Family::EcmaScript), _) => ecmascript::parse,
        (Some(Family::Python), _) => python::parse,
        (Some(Family::Rust), _) => rust,
        (_, "json") if !takes_comments(change) => json,
        (_, "json" | "jsonc") => json_with_comments,
        (_, "toml") => toml,
        (_, "yaml" | "yml") => yaml,
        _ => return None,
    })
}

fn rust(_: &str, code: &str) -> Verdict {
    let verdict = syn::parse_file(code).err().map(|error| {
        // An error at the end of the file has no place of its own.
        let line = if error.span().byte_range() != (0..0) {
            error.span().start().line
        } else {
            code.trim_end().lines().count()
        };
        at_line(code, line, error)
    });
    // Spans point into a table for each thread, which would otherwise keep every text.
    proc_macro2::extra::invalidate_current_thread_spans();
    verdict.unwrap_or_default()
}

/// Whether a `.json` file is of a kind whose readers allow comments, or had some already.
fn takes_comments(change: &Change) -> bool {
    let path = change.path();
    let name = name_of(path);
    let old = text::parseable(text::without_bom(change.old_bytes()));
    ["tsconfig", "jsconfig", "devcontainer", ".eslintrc"].iter().any(|start| name.starts_with(start))
        || path.contains(".vscode/")
        || (!old.trim().is_empty() && json(path, &old).stopped && !json_with_comments(path, &old).stopped)
}

fn json(_: &str, code: &str) -> Verdict {
    let error = serde_json::from_str::<serde::de::IgnoredAny>(code).err();
    let cause = |error: &serde_json::Error| error.to_string().split(" at line ").next().unwrap_or_default().to_owned();
    error.map(|error| at_line(code, error.line(), cause(&error))).unwrap_or_default()
}

fn json_with_comments(_: &str, code: &str) -> Verdict {
    let error = jsonc_parser::parse_to_value(code, &graphflow_base::jsonc::OPTIONS).err();
    error.map(|error| Verdict::stopped_at(error.range().start, error.kind())).unwrap_or_default()
}

fn toml(_: &str, code: &str) -> Verdict {
    let error = toml_edit::Document::parse(code).err();
    error
        .map(|error| Verdict::stopped_at(error.span().map_or(0, |span| span.start), error.message()))
        .unwrap_or_default()
}

fn yaml(_: &str, code: &str) -> Verdict {
    let error = saphyr_parser::Parser::new_from_str(code).find_map(Result::err);
    error.map(|error| at_line(code, error.marker().line(), error.info())).unwrap_or_default()
}

fn at_line(code: &str, line: usize, message: impl ToString) -> Verdict {
    Verdict::stopped_at(Lines::new(code.as_bytes()).span(line as u32, line as u32).start as usize, message)
}
