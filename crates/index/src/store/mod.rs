//! Where derived data is kept: segments keyed by content, in one area for each kind.
//!
//! Any process may add a segment at any time, and any may remove one. Losing a segment costs work, never an answer.

pub(crate) mod flat;
mod segment;
mod shelf;
mod writer;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Settings;
pub(crate) use segment::{Document, Layout, Segment};
pub(crate) use shelf::Shelf;
pub(crate) use writer::Writer;

/// One kind of derived data.
pub(crate) struct Area {
    pub(crate) name: &'static str,
    /// Raised whenever the same input gives other bytes.
    pub(crate) version: u64,
    pub(crate) is_stored: fn(&Settings) -> bool,
}

/// All that a workspace keeps between questions.
pub(crate) struct Cache {
    /// Empty for a workspace that exists only in memory.
    pub(crate) root: PathBuf,
    pub(crate) settings: Settings,
    /// Present if the root is a folder of notes, not a project.
    pub(crate) notes: Option<Notes>,
    shelves: Mutex<FxHashMap<&'static str, Arc<Shelf>>>,
}

/// A folder of notes lists its Markdown whatever git ignores, and is never written to.
pub(crate) struct Notes {
    /// Where its `.graphflow/` is instead. `None` keeps everything in memory.
    pub(crate) cache_home: Option<PathBuf>,
}

impl Cache {
    pub(crate) fn new(root: PathBuf, settings: Settings) -> Cache {
        Cache { root, settings, notes: None, shelves: Mutex::default() }
    }

    pub(crate) fn of_notes(root: PathBuf, settings: Settings, notes: Notes) -> Cache {
        Cache { notes: Some(notes), ..Cache::new(root, settings) }
    }

    pub(crate) fn is_on_disk(&self) -> bool {
        !self.root.as_os_str().is_empty()
    }

    pub(crate) fn shelf(&self, area: &Area) -> Arc<Shelf> {
        let open = || {
            let home = self.notes.as_ref().map_or(Some(&self.root), |notes| notes.cache_home.as_ref());
            let root = home.filter(|_| self.is_on_disk() && (area.is_stored)(&self.settings)).cloned();
            // Keys depend on the table of languages, so every area shares the version of the facts.
            let release = [env!("CARGO_PKG_VERSION"), graphflow_syntax::FORMAT_VERSION].concat();
            Arc::new(Shelf::new(root, area.name, xxh3_64_with_seed(release.as_bytes(), area.version)))
        };
        self.shelves.lock().expect("nothing panics under this lock").entry(area.name).or_insert_with(open).clone()
    }

    pub(crate) fn store(&self, area: &Area) -> Store {
        Store(self.shelf(area))
    }
}

/// The segments of one area.
#[derive(Clone)]
pub(crate) struct Store(Arc<Shelf>);

impl Store {
    /// The largest first.
    pub(crate) fn segments(&self) -> Vec<Segment> {
        let open = |(name, bytes): (String, _)| {
            Segment::open(name.clone(), bytes).or_else(|| {
                self.0.remove(&name);
                None
            })
        };
        let mut segments: Vec<_> = self.0.all().into_iter().filter_map(open).collect();
        segments.sort_by_key(|segment| std::cmp::Reverse(segment.size()));
        segments
    }

    pub(crate) fn writer<L: Layout>(&self) -> Writer<L> {
        Writer::new(self.clone())
    }

    pub(crate) fn discard(&self, segment: &Segment) {
        self.0.remove(&segment.name);
    }
}
