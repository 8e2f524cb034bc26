//! What a server's last questions loaded, kept by content so that the next ones need not read and decode it again.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use graphflow_syntax::{Facts, Lines};
use rustc_hash::FxHashMap;

use crate::content::Content;
use crate::lock;
use crate::store::Listing;

/// Of source. With its facts decoded, a file takes a few times its size.
const MAX_BYTES: u64 = 32 << 20;

pub(crate) struct Recent {
    /// The facts point into these, so they are safe to touch only while the store vouches for this listing.
    packs: Arc<Listing>,
    files: Mutex<FxHashMap<u64, Arc<Loaded>>>,
    bytes: AtomicU64,
}

/// The parts of one file that have been asked for.
#[derive(Default)]
pub(super) struct Loaded {
    pub(super) text: OnceLock<Bytes>,
    pub(super) lines: OnceLock<Arc<Lines>>,
    pub(super) facts: OnceLock<Arc<Facts>>,
}

impl Recent {
    /// Goes on with what is `kept` if that is still sound and has room, and else starts anew.
    pub(super) fn resume(kept: &mut Option<Arc<Recent>>, packs: &Arc<Listing>) -> Arc<Recent> {
        kept.take_if(|old| !Arc::ptr_eq(&old.packs, packs) || old.bytes.load(Ordering::Relaxed) > MAX_BYTES);
        let new = || Arc::new(Recent { packs: packs.clone(), files: Mutex::default(), bytes: AtomicU64::new(0) });
        kept.get_or_insert_with(new).clone()
    }

    /// `None` once it is full.
    pub(super) fn of(&self, content: &Content) -> Option<Arc<Loaded>> {
        let mut files = lock(&self.files);
        let has_room = || self.bytes.fetch_add(content.size, Ordering::Relaxed) <= MAX_BYTES;
        (files.contains_key(&content.key()) || has_room()).then(|| files.entry(content.key()).or_default().clone())
    }
}
