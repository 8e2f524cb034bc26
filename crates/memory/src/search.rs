//! Search of the notes, by the ranking that searches code: word forms, synonyms, and English and Chinese alike.

use graphflow_index::FileId;
use graphflow_read::DocumentRanking;
use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Result, check_count, check_text};
use crate::links::{NoteKind, Web};
use crate::note::{Note, one_line};
use crate::{Found, Status, Vault};

const MAX_LIMIT: usize = 50;
const MAX_QUERY_CHARACTERS: usize = 1000;
/// How many of the likeliest notes are read and scored in full.
const NOTES_READ: usize = 200;
const EXCERPT_CHARACTERS: usize = 320;
const LEAD_CHARACTERS: usize = 60;
/// Generated notes outnumber the written ones, and say less.
const CODE_WEIGHT: f32 = 0.5;
/// Of a decision that is no longer in force, or never was.
const LAPSED_WEIGHT: f32 = 0.7;

#[derive(Clone, Debug)]
pub struct Search {
    pub query: String,
    pub limit: usize,
    /// Only notes whose path starts with this.
    pub prefix: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    pub path: String,
    pub title: String,
    /// From 1 to 1000, and comparable only within one search.
    pub score: u32,
    pub excerpt: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
}

impl Search {
    pub const DEFAULT_LIMIT: usize = 10;
}

impl Vault {
    /// The best first.
    pub fn search(&self, search: &Search) -> Result<Found<Vec<Hit>>> {
        check_text("the query", &search.query, MAX_QUERY_CHARACTERS)?;
        check_count("limit", search.limit, 1..=MAX_LIMIT)?;
        self.with_web(|web| {
            let ranking = DocumentRanking::new(web.snapshot, &search.query);
            let mut named = web.bearers(&search.query);
            named.retain(|&note| web.offers(note, &search.prefix));
            let named: Vec<_> = named.into_iter().take(NOTES_READ).map(|note| web.files[note as usize]).collect();
            let mut files = likeliest(web, &ranking, &search.prefix);
            files.retain(|file| !named.contains(file));
            let files = named.par_iter().chain(&files);
            let mut hits: Vec<_> = files.filter_map(|&file| hit(web, &ranking, file, named.contains(&file))).collect();
            hits.sort_by(|(one, hit), (other, next)| other.total_cmp(one).then_with(|| hit.path.cmp(&next.path)));
            Ok(hits.into_iter().take(search.limit).map(|(_, hit)| hit).collect())
        })
    }
}

fn likeliest(web: &Web, ranking: &DocumentRanking, prefix: &str) -> Vec<FileId> {
    let scope: Vec<_> = web.files.iter().copied().filter(|file| web.offers(file.index() as u32, prefix)).collect();
    let mut estimates = ranking.estimates(&scope);
    estimates.iter_mut().for_each(|(file, estimate)| *estimate *= weight_of_kind(web, *file));
    if estimates.len() > NOTES_READ {
        estimates.select_nth_unstable_by(NOTES_READ, |one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        estimates.truncate(NOTES_READ);
    }
    estimates.into_iter().map(|(file, _)| file).collect()
}

fn weight_of_kind(web: &Web, file: FileId) -> f32 {
    if web.kind(file.index() as u32) == NoteKind::Code { CODE_WEIGHT } else { 1.0 }
}

/// A note whose very name is the query `is_named`, and gains half of what it lacks of a full score.
fn hit(web: &Web, ranking: &DocumentRanking, file: FileId, is_named: bool) -> Option<(f32, Hit)> {
    let note = Note::parse(web.snapshot.path(file), web.snapshot.text(file));
    let (title, prose, status) = (note.title(), note.prose(), web.status(&note));
    let file_name = graphflow_index::name_of(crate::note::without_extension(&note.path));
    let is_named_apart = note.string("managed_by").is_none() && file_name != title;
    let names = [title.as_str()].into_iter().chain(is_named_apart.then_some(file_name));
    let names: Vec<_> = names.chain(note.aliases()).chain(note.strings("tags")).collect();
    let found = ranking.score(&names.join("\n"), &[prose.as_str(), &properties(&note)].join("\n"));
    let lapse = if matches!(status, Some(Status::Superseded | Status::Rejected)) { LAPSED_WEIGHT } else { 1.0 };
    let relevance = if is_named { found.score.midpoint(1.0) } else { found.score };
    let score = Some(relevance * weight_of_kind(web, file) * lapse).filter(|&score| score > 0.0)?;
    let excerpt = excerpt(&prose, found.passage.filter(|&at| at < prose.len()).unwrap_or(0));
    Some((score, Hit { path: note.path, title, score: (score * 1000.0).ceil() as u32, excerpt, status }))
}

/// The values of the front matter that say something of the subject, such as a rule's rationale.
fn properties(note: &Note) -> String {
    let is_telling = |key: &str| !["title", "managed_by", "aliases", "tags"].contains(&key);
    note.fields().iter().filter(|(key, _)| is_telling(key)).map(|(_, value)| format!("{value}\n")).collect()
}

fn excerpt(prose: &str, at: usize) -> String {
    let line_start = prose[..at].rfind('\n').map_or(0, |end| end + 1);
    let lead = prose[line_start..at].char_indices().nth_back(LEAD_CHARACTERS).map(|(offset, _)| line_start + offset);
    let word_start = |cut: usize| prose[cut..at].find(' ').map_or(cut, |space| cut + space);
    let rest = &prose[lead.map_or(line_start, word_start)..];
    let text =
        format!("{}{}", if lead.is_some() { "…" } else { "" }, one_line(&shortened(rest, 4 * EXCERPT_CHARACTERS)));
    shortened(&text, EXCERPT_CHARACTERS)
}

/// At most `limit` characters, the last of them an ellipsis if there were more.
pub(crate) fn shortened(text: &str, limit: usize) -> String {
    match text.chars().nth(limit) {
        Some(_) => text.chars().take(limit.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}
