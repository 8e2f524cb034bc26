//! The workspace at one moment, which is all that the rest of graphflow reads.
//!
//! Texts and facts are loaded on first use. A file that no longer holds what the catalog says is noted, and the
//! question is asked again; so no accessor fails, and new bytes are never cut with old offsets.

mod derived;
mod ignored;
mod lookup;
mod moment;
mod recent;
mod sifting;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use graphflow_syntax::{Facts, Language, Lines};
use rustc_hash::FxHashMap;

use crate::catalog::Catalog;
use crate::content::{Content, Kind};
use crate::store::Cache;
use crate::terms::{TermTable, Terms};
use crate::workspace::start_workers;
use crate::{FileId, Settings, words};
pub use derived::Derived;
pub(crate) use moment::{Moment, Overlay};
use recent::Loaded;
pub(crate) use recent::Recent;

/// Paths are relative to the root, with `/`; the root folder is `""`.
///
/// No accessor uses the thread pool unless it says so, which makes them safe to call under a lock.
pub struct Snapshot {
    pub(crate) moment: Arc<Moment>,
    pub(crate) catalog: Arc<Catalog>,
    /// How it differs from the disk.
    overlay: Overlay,
    /// By listed file.
    slots: Box<[OnceLock<Arc<Slot>>]>,
    unlisted: boxcar::Vec<(String, Content, Slot)>,
    unlisted_ids: Mutex<FxHashMap<String, FileId>>,
    words: OnceLock<Terms>,
    /// The table of defined names, which only a full index writes.
    symbols: OnceLock<Terms>,
}

#[derive(Default)]
struct Slot {
    loaded: Loaded,
    /// What other questions share, if this is a server's and the file is as the catalog says.
    shared: OnceLock<Option<Arc<Loaded>>>,
    /// Whether some thread has set about parsing it.
    is_begun: AtomicBool,
}

impl Slot {
    fn holding(text: Bytes) -> Slot {
        Slot { loaded: Loaded { text: text.into(), ..Loaded::default() }, ..Slot::default() }
    }
}

impl Snapshot {
    /// A workspace that exists only in memory.
    pub fn in_memory(files: Vec<(String, Vec<u8>)>) -> Snapshot {
        start_workers();
        let cache = Arc::new(Cache::new(PathBuf::new(), Settings::default()));
        let overlay = overlay_of(files.into_iter().map(|(path, text)| (path, Some(text))));
        Snapshot::new(cache, Arc::new(Catalog::empty()), overlay)
    }

    /// The same moment with some files replaced, added or (`None`) deleted. Its ids are its own. Like its parent it is
    /// checked only until [`crate::Workspace::with_snapshot`] returns. Uses the thread pool.
    pub fn with_changes(&self, changes: Vec<(String, Option<Vec<u8>>)>) -> Snapshot {
        let mut overlay = self.overlay.clone();
        overlay.extend(overlay_of(changes));
        let changed = Snapshot::assemble(self.moment.clone(), &self.catalog, overlay);
        for (file, slot) in self.files().filter_map(|file| Some((file, self.slots[file.index()].get()?))) {
            if let Some(same) = changed.file(self.path(file)) {
                changed.slots[same.index()].get_or_init(|| slot.clone());
            }
        }
        changed
    }

    pub(crate) fn new(cache: Arc<Cache>, catalog: Arc<Catalog>, overlay: Overlay) -> Snapshot {
        Snapshot::assemble(Arc::new(Moment::new(cache)), &catalog, overlay)
    }

    fn assemble(moment: Arc<Moment>, base: &Arc<Catalog>, overlay: Overlay) -> Snapshot {
        let changes = overlay.iter().map(|(path, present)| (path.as_str(), present.as_ref().map(|file| file.0)));
        let catalog = if overlay.is_empty() { base.clone() } else { Arc::new(base.with_changes(changes)) };
        let mut slots: Box<[_]> = (0..catalog.files.len()).map(|_| OnceLock::new()).collect();
        for (path, present) in &overlay {
            if let (Some(index), Some((_, text))) = (catalog.files.find(path), present) {
                slots[index] = Arc::new(Slot::holding(text.clone())).into();
            }
        }
        let (unlisted, unlisted_ids, words, symbols) = Default::default();
        let mut snapshot = Snapshot { moment, catalog, overlay, slots, unlisted, unlisted_ids, words, symbols };
        snapshot.words = snapshot.terms(&words::TABLE).into();
        snapshot
    }

    /// Stores the facts that were parsed for it. Freeing what a wide question decoded takes milliseconds, which the
    /// answer need not wait for.
    pub(crate) fn retire(self) {
        self.moment.shards.publish(&self.catalog);
        if !self.shares_what_it_loads() {
            rayon::spawn(move || drop(self));
        }
    }

    /// Whether most files are decoded already, as in a server. A few of them then take less time than waking a thread.
    pub fn shares_what_it_loads(&self) -> bool {
        self.moment.cache.keeps_open()
    }

    /// The fewest files that are worth a job of their own.
    pub fn files_per_job(&self) -> usize {
        if self.shares_what_it_loads() { 8 } else { 1 }
    }

    pub fn root(&self) -> &Path {
        &self.moment.cache.root
    }

    /// A table over all the listed text files, brought up to date. Uses the thread pool; keep the result.
    pub fn terms(&self, table: &TermTable) -> Terms {
        Terms::complete(self, table)
    }

    /// A file whether or not it is listed: an ignored one, or by absolute path a dependency's source.
    pub fn any_file(&self, path: &str) -> Option<FileId> {
        let is_on_disk = self.moment.cache.is_on_disk();
        let inside = Path::new(path).strip_prefix(self.root()).ok().and_then(graphflow_base::with_slashes);
        let path = inside.as_deref().filter(|_| is_on_disk).unwrap_or(path);
        let read = || {
            let mut text = Vec::new();
            let exists = is_on_disk && !self.overlay.contains_key(path) && self.root().join(path).is_file();
            exists.then(|| Some((Content::read(self.root(), path, &mut text).ok()?, text)))?
        };
        self.file(path).or_else(|| self.add_unlisted(path, read))
    }

    /// Source that is part of graphflow, such as a prelude. Its facts are cached like any other file's.
    pub fn embedded(&self, path: &'static str, text: &'static str) -> FileId {
        let load = || {
            let mut text = Vec::from(text);
            Some((Content::of(path, &mut text), text))
        };
        self.add_unlisted(path, load).expect("the text is at hand")
    }

    fn add_unlisted(&self, path: &str, load: impl FnOnce() -> Option<(Content, Vec<u8>)>) -> Option<FileId> {
        let ids = || crate::lock(&self.unlisted_ids);
        if let Some(&known) = ids().get(path) {
            return Some(known);
        }
        let (content, text) = load()?;
        let push = || self.unlisted.push((path.to_owned(), content, Slot::holding(text.into())));
        Some(*ids().entry(path.to_owned()).or_insert_with(|| FileId::new(self.slots.len() + push())))
    }

    pub fn is_listed(&self, file: FileId) -> bool {
        file.index() < self.slots.len()
    }

    pub fn path(&self, file: FileId) -> &str {
        self.unlisted(file).map_or_else(|| self.catalog.files.path(file.index()), |unlisted| &unlisted.0)
    }

    pub fn kind(&self, file: FileId) -> Kind {
        self.content(file).kind()
    }

    /// In bytes, known without reading the file.
    pub fn size(&self, file: FileId) -> u64 {
        self.content(file).size
    }

    /// `None` for a file that is read as plain text, or not at all.
    pub fn language(&self, file: FileId) -> Option<Language> {
        self.content(file).language().filter(|_| self.moment.cache.settings.tree_sitter)
    }

    /// A digest of the file's bytes; for a large file that is not text, of its start, size and time.
    pub fn content_hash(&self, file: FileId) -> u64 {
        self.content(file).hash
    }

    /// The bytes that the facts describe. Empty for a file that is binary or too large.
    pub fn text(&self, file: FileId) -> &[u8] {
        // An answer that saw the blanks is thrown away; they only keep its offsets in range until then.
        let blanks = || vec![b' '; self.size(file) as usize].into();
        self.load::<Bytes>(file, |loaded| &loaded.text, || self.read(file).unwrap_or_else(blanks))
    }

    pub fn lines(&self, file: FileId) -> &Lines {
        self.load::<Arc<Lines>>(file, |loaded| &loaded.lines, || Arc::new(Lines::new(self.text(file))))
    }

    /// Whether it is source or Markdown that can be parsed.
    pub fn has_symbols(&self, file: FileId) -> bool {
        let is_parsed = || self.size(file) <= crate::MAX_PARSE_BYTES && self.moment.cache.settings.tree_sitter;
        self.language(file).is_some() || (graphflow_syntax::is_markdown(self.path(file)) && is_parsed())
    }

    /// Empty for a file that has no symbols.
    pub fn facts(&self, file: FileId) -> &Facts {
        static EMPTY: OnceLock<Facts> = OnceLock::new();
        let load = |language: Language| {
            let (shards, content) = (&self.moment.shards, self.content(file));
            // A write through a memory map or a new hard link raises no event, but reading the text notices it.
            if self.moment.cache.settings.watch && self.shared(file).is_none() && !self.has_its_stamp(file) {
                self.text(file);
            }
            shards.get(content.key()).unwrap_or_else(|| {
                let text = self.text(file);
                let facts = language.parse(text);
                if content.describes(text) {
                    shards.remember(content.key(), &facts);
                }
                facts
            })
        };
        let open = || Arc::new(self.language(file).map_or_else(|| Facts::of_markdown(self.text(file)), load));
        match self.slot(file).loaded.facts.get() {
            Some(facts) => facts,
            None if self.has_symbols(file) => self.load::<Arc<Facts>>(file, |loaded| &loaded.facts, open),
            None => EMPTY.get_or_init(Facts::empty),
        }
    }

    /// The listed files that look like source or text but were not searched or not parsed: too large, unreadable, or
    /// binary under the name of a source file.
    pub fn skipped(&self) -> Vec<FileId> {
        self.catalog.skipped().to_vec()
    }

    /// The text without keeping it, for a pass over many files. `None` if the file has changed.
    pub fn text_in_passing(&self, file: FileId) -> Option<Bytes> {
        let slot = self.unlisted(file).map(|unlisted| &unlisted.2);
        match slot.or_else(|| self.slots[file.index()].get().map(Arc::as_ref)).and_then(|slot| slot.loaded.text.get()) {
            Some(text) => self.content(file).describes(text).then(|| text.clone()),
            None => self.read(file),
        }
    }

    pub(crate) fn content(&self, file: FileId) -> Content {
        self.unlisted(file).map_or_else(|| self.catalog.files.record(file.index()), |unlisted| unlisted.1)
    }

    /// One part of a file: this snapshot's own, or else an earlier question's, or else a new one.
    fn load<T: Clone>(&self, file: FileId, part: impl Fn(&Loaded) -> &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
        part(&self.slot(file).loaded).get_or_init(|| {
            let Some(shared) = self.shared(file).map(&part) else { return make() };
            shared.get().cloned().unwrap_or_else(|| {
                let made = make();
                if self.moment.has_surprises() { made } else { shared.get_or_init(|| made).clone() }
            })
        })
    }

    fn shared(&self, file: FileId) -> Option<&Loaded> {
        let find = || {
            self.moment.recent().filter(|_| !self.is_listed(file) || self.has_its_stamp(file))?.of(&self.content(file))
        };
        self.slot(file).shared.get_or_init(find).as_deref()
    }

    fn has_its_stamp(&self, file: FileId) -> bool {
        self.content(file).stamp.holds_for(&self.root().join(self.path(file)))
    }

    fn read(&self, file: FileId) -> Option<Bytes> {
        let (path, expected) = (self.path(file), self.content(file));
        if expected.kind() != Kind::Text {
            return Some(Bytes::new());
        }
        let mut text = Vec::new();
        let present = match Content::read(self.root(), path, &mut text) {
            Ok(content) if content.hash == expected.hash => return Some(text.into()),
            Ok(content) => Some((content, text.into())),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
            Err(_) => Some((Content::UNREADABLE, Bytes::new())),
        };
        self.moment.note_change(path, present);
        None
    }

    fn slot(&self, file: FileId) -> &Slot {
        self.unlisted(file)
            .map_or_else(|| &**self.slots[file.index()].get_or_init(Arc::default), |unlisted| &unlisted.2)
    }

    fn unlisted(&self, file: FileId) -> Option<&(String, Content, Slot)> {
        file.index().checked_sub(self.slots.len()).map(|index| &self.unlisted[index])
    }
}

fn overlay_of(changes: impl IntoIterator<Item = (String, Option<Vec<u8>>)>) -> Overlay {
    let describe = |(path, text): (String, Option<Vec<u8>>)| {
        let present = text.map(|mut text| (Content::of(&path, &mut text), text.into()));
        (path, present)
    };
    changes.into_iter().map(describe).collect()
}
