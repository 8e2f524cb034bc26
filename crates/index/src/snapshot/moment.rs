//! What the snapshots of one question share: the caches, and whatever turned out not to be as the catalog said.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use bytes::Bytes;

use super::Recent;
use crate::content::Content;
use crate::shards::Shards;
use crate::store::Cache;

/// Files by path with what they hold, or `None` where they are gone.
pub(crate) type Overlay = BTreeMap<String, Option<(Content, Bytes)>>;

pub(crate) struct Moment {
    pub(crate) cache: Arc<Cache>,
    pub(crate) shards: Shards,
    recent: OnceLock<Arc<Recent>>,
    surprises: Mutex<Option<Overlay>>,
}

impl Moment {
    pub(crate) fn new(cache: Arc<Cache>) -> Moment {
        Moment { shards: Shards::new(&cache), cache, recent: OnceLock::new(), surprises: Mutex::default() }
    }

    /// `None` unless this is a server's question.
    pub(super) fn recent(&self) -> Option<&Recent> {
        let resume = || {
            let packs = self.shards.listing();
            Recent::resume(&mut crate::lock(&self.cache.recent), packs)
        };
        self.cache.keeps_open().then(|| &**self.recent.get_or_init(resume))
    }

    /// A lookup may have missed files.
    pub(crate) fn note_damage(&self) {
        self.surprises().get_or_insert_default();
    }

    pub(crate) fn note_change(&self, path: &str, present: Option<(Content, Bytes)>) {
        self.surprises().get_or_insert_default().insert(path.to_owned(), present);
    }

    pub(crate) fn has_surprises(&self) -> bool {
        self.surprises().is_some()
    }

    /// `Some` if the answer cannot be trusted, with the files that were found changed.
    pub(crate) fn take_surprises(&self) -> Option<Overlay> {
        self.surprises().take()
    }

    fn surprises(&self) -> MutexGuard<'_, Option<Overlay>> {
        crate::lock(&self.surprises)
    }
}
