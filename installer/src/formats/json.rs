//! Our server's entry and our hooks, in JSON.

use serde_json::Value;

use super::json_splice::{Document, Path};
use super::lists::with_users_items;
use super::{Change, Refusal, Traces, is_our_hook};

pub(crate) struct Server {
    pub(crate) under: &'static [&'static str],
    pub(crate) entry: Value,
}

impl Server {
    fn path(&self) -> Vec<&str> {
        [self.under, &["graphflow"]].concat()
    }
}

impl Change for Server {
    fn add(&self, text: &str, traces: &mut Traces) -> Result<String, Refusal> {
        let (mut document, path) = (Document::parse(text)?, self.path());
        // Cline rewrites an entry with its command under `transport`, and then reads only that.
        if document.get(&path).is_some_and(|entry| entry["transport"].is_object()) {
            let transport = serde_json::json!({"command": self.entry["command"], "args": self.entry["args"]});
            merge(&mut document, &[&path[..], &["transport"]].concat(), &transport, traces)?;
        } else {
            merge(&mut document, &path, &self.entry, traces)?;
        }
        Ok(document.into_text())
    }

    fn remove(&self, text: &str, traces: &mut Traces) -> Result<String, Refusal> {
        let mut document = Document::parse(text)?;
        document.remove(&self.path(), traces);
        Ok(document.into_text())
    }

    fn shadows_fallback(&self, text: &str) -> bool {
        let servers = Document::parse(text).ok().and_then(|document| document.get(self.under));
        servers.is_some_and(|servers| servers.as_object().is_some_and(|servers| !servers.is_empty()))
    }
}

/// Sets our members and keeps those that the user added, such as `env`.
fn merge(document: &mut Document, path: Path, value: &Value, traces: &mut Traces) -> Result<(), Refusal> {
    match (value, document.get(path)) {
        (Value::Object(members), Some(Value::Object(old))) if !old.is_empty() => {
            members.iter().try_for_each(|(key, member)| merge(document, &[path, &[key]].concat(), member, traces))
        }
        (_, old) => {
            document.set(path, &with_users_items(path[path.len() - 1], value, &old.unwrap_or_default()), traces)
        }
    }
}

pub(crate) struct Hooks {
    pub(crate) under: &'static [&'static str],
    /// Each with the path of its list.
    pub(crate) items: Vec<(Vec<&'static str>, Value)>,
    /// A member that the host needs beside its hooks. It is set only where the user has none, whose own it would affect.
    pub(crate) needs: Option<(&'static [&'static str], Value)>,
}

const ADDED_WHAT_IT_NEEDS: &str = "added what hooks need";

impl Change for Hooks {
    fn add(&self, text: &str, traces: &mut Traces) -> Result<String, Refusal> {
        let mut document = Document::parse(text)?;
        if let Some((path, value)) = &self.needs
            && document.get(path).is_none()
            && !has_content(&document, self.under)
        {
            document.set(path, value, traces)?;
            traces.insert(ADDED_WHAT_IT_NEEDS.to_owned(), String::new());
        }
        for (list, item) in &self.items {
            // In place, since Codex ties its trust in a hook to the position.
            match our_handlers(&document, list).first() {
                Some(place) => {
                    let handler = if place.len() > 1 { &item["hooks"][0] } else { item };
                    let handler = if handler.is_null() { item } else { handler };
                    document.set(&path_of(list, place), handler, traces)?;
                }
                None => document.push(list, item, traces)?,
            }
        }
        Ok(document.into_text())
    }

    fn remove(&self, text: &str, traces: &mut Traces) -> Result<String, Refusal> {
        let mut document = Document::parse(text)?;
        for (list, _) in self.items.iter().rev() {
            while let Some(place) = our_handlers(&document, list).pop() {
                let group = document.get(&path_of(list, &place[..1]));
                let is_shared = group.is_some_and(|group| group["hooks"].as_array().is_some_and(|all| all.len() > 1));
                document.remove(&path_of(list, if is_shared { &place } else { &place[..1] }), traces);
            }
        }
        if let Some((path, _)) = &self.needs
            && !has_content(&document, self.under)
            && traces.remove(ADDED_WHAT_IT_NEEDS).is_some()
        {
            document.remove(path, traces);
        }
        Ok(document.into_text())
    }
}

fn has_content(document: &Document, path: Path) -> bool {
    document.get(path).is_some_and(|value| value != serde_json::json!({}) && value != serde_json::json!([]))
}

fn path_of<'a>(list: &[&'a str], place: &'a [String]) -> Vec<&'a str> {
    list.iter().copied().chain(place.iter().map(String::as_str)).collect()
}

/// The way from a list to each handler of ours: an item itself, or one among an item's `hooks`.
fn our_handlers(document: &Document, list: Path) -> Vec<Vec<String>> {
    let is_ours = |handler: &Value| {
        let handler = if handler["action"].is_object() { &handler["action"] } else { handler };
        handler["command"].as_str().is_some_and(|command| is_our_hook(command, handler["args"][0].as_str()))
    };
    let mut places = Vec::new();
    for (position, item) in document.get(list).iter().filter_map(Value::as_array).flatten().enumerate() {
        places.extend(is_ours(item).then(|| vec![position.to_string()]));
        let grouped =
            item["hooks"].as_array().into_iter().flatten().enumerate().filter(|(_, handler)| is_ours(handler));
        places.extend(grouped.map(|(inner, _)| vec![position.to_string(), "hooks".to_owned(), inner.to_string()]));
    }
    places
}
