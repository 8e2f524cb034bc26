//! Entity notes: sorted facts and links in a marked block, among whatever else people write there.

use std::collections::BTreeSet;

use serde_json::json;

use crate::adr::{self, MAX_TITLE_CHARACTERS};
use crate::error::{Result, check_count, check_line, check_text};
use crate::note::{Block, Link, MANAGER, Note, without_extension};
use crate::vault::is_note_path;
use crate::{MemoryError, Vault, Written};

pub(crate) const FOLDER: &str = "Entities";
const FACTS: Block = Block("memory");
const MAX_FACTS: usize = 100;
const MAX_LINKS: usize = 50;
const MAX_FACT_CHARACTERS: usize = 2000;
const MAX_LINK_CHARACTERS: usize = 500;

#[derive(Clone, Debug, Default)]
pub struct EntityUpdate {
    pub name: String,
    pub facts: Vec<String>,
    /// Notes to link to, by name or path.
    pub related: Vec<String>,
    pub remove_facts: Vec<String>,
    pub remove_related: Vec<String>,
}

/// A link to a name.
pub(crate) struct Reference {
    /// `[[name]]`.
    pub(crate) plain: String,
    /// With the path of the generated note of that title if there is one, since Obsidian links only to file names.
    pub(crate) written: String,
}

impl Vault {
    /// Merges into what the note has. Removing what it lacks is an error, since the fact may be misquoted.
    pub fn update_entity(&self, update: &EntityUpdate) -> Result<Written> {
        check_line("name", &update.name, MAX_TITLE_CHARACTERS)?;
        check_count("the number of facts", update.facts.len(), 0..=MAX_FACTS)?;
        check_count("the number of related notes", update.related.len(), 0..=MAX_LINKS)?;
        let facts = update.facts.iter().map(|fact| as_item(fact)).collect::<Result<Vec<_>>>()?;
        let writer = self.writer()?;
        let path = self.entity_path(&update.name);
        let before = writer.read(&path)?;
        let fields = json!({"type": "entity", "title": update.name, "managed_by": MANAGER});
        let note = before.clone().unwrap_or_else(|| Note::new(&path, &fields, &format!("# {}\n", update.name)));
        let (remarks, mut items) = lines_of(note.block(FACTS)?.unwrap_or_default());
        let absent = |what: &str| MemoryError::Invalid(format!("{path} does not have `{what}`; nothing was changed"));
        for fact in &update.remove_facts {
            items.take(&as_item(fact)?).ok_or_else(|| absent(fact))?;
        }
        for name in &update.remove_related {
            let Reference { plain, written } = self.reference(name)?;
            items.take(&plain).or(items.take(&written)).ok_or_else(|| absent(name))?;
        }
        for name in &update.related {
            let Reference { plain, written } = self.reference(name)?;
            items.remove(&plain);
            items.insert(written);
        }
        items.extend(facts);
        let content: String = items.iter().map(|item| format!("- {item}\n")).collect();
        writer.save(&note.with_block(FACTS, &(remarks + &content))?, before.as_ref())
    }

    pub(crate) fn reference(&self, name: &str) -> Result<Reference> {
        check_line("the name of a related note", name, MAX_LINK_CHARACTERS)?;
        let target = Link::wiki(name).target;
        if target.is_empty() || target.contains(['[', ']']) || target.contains("<!--") {
            return Err(MemoryError::Invalid(format!("`{name}` cannot be written as a link")));
        }
        let plain = format!("[[{}]]", without_extension(&target));
        let generated = [FOLDER, adr::FOLDER].into_iter().map(|folder| self.path_for(folder, &target));
        let written = generated.into_iter().find(|path| self.holds(path));
        let written =
            written.map_or_else(|| plain.clone(), |path| format!("[[{}|{target}]]", without_extension(&path)));
        Ok(Reference { plain, written })
    }

    /// A note that someone has made under the plain name is used, not doubled.
    fn entity_path(&self, name: &str) -> String {
        let (generated, plain) = (self.path_for(FOLDER, name), format!("{FOLDER}/{name}.md"));
        if !self.holds(&generated) && is_note_path(&plain) && self.holds(&plain) { plain } else { generated }
    }
}

fn as_item(fact: &str) -> Result<String> {
    check_text("a fact", fact, MAX_FACT_CHARACTERS)?;
    if fact.contains("<!--") && fact.contains("graph-engineering:") {
        return Err(MemoryError::Invalid("a fact cannot hold the marker of a block".to_owned()));
    }
    Ok(fact.trim().replace("\r\n", " ").replace(['\n', '\r', '\0'], " "))
}

/// The lines that someone has typed into the block and that are not items, and the items.
fn lines_of(block: &str) -> (String, BTreeSet<String>) {
    let (mut remarks, mut items) = (String::new(), BTreeSet::new());
    for line in block.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        match line.strip_prefix("- ") {
            Some(item) => drop(items.insert(item.to_owned())),
            None => remarks += &format!("{line}\n"),
        }
    }
    (remarks, items)
}
