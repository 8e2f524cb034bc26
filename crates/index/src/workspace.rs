//! A project folder, which hands out a snapshot of itself for each question.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Once};
use std::time::Instant;

use graphflow_base::IoContext;

use crate::catalog::{Catalog, refresh};
use crate::root::checked_root;
use crate::snapshot::Overlay;
use crate::store::{Cache, Notes};
use crate::{IndexError, Settings, Snapshot};

/// Each further attempt follows a file that changed, or a damaged segment that is now gone.
const MAX_ATTEMPTS: usize = 12;
/// Resolving recurses, and a worker that waits runs other jobs on top of its own. Untouched stack costs nothing.
const WORKER_STACK_BYTES: usize = 64 << 20;

/// It is cheap to open, and a server keeps it between calls. It holds no file open meanwhile.
pub struct Workspace {
    cache: Arc<Cache>,
    /// Only where the settings allow a sweep to be reused.
    last_sweep: Mutex<Option<(Instant, Arc<Catalog>)>>,
}

impl Workspace {
    pub fn open(root: &Path, settings: Settings) -> Result<Workspace, IndexError> {
        let cache = Arc::new(Cache::new(checked_root(root)?, settings));
        Ok(Workspace { cache, last_sweep: Mutex::default() })
    }

    /// A folder of Markdown notes, whose caches are kept in `cache_home`, or else in memory.
    pub fn open_notes(root: &Path, cache_home: Option<PathBuf>, settings: Settings) -> Result<Workspace, IndexError> {
        let cache = Arc::new(Cache::of_notes(checked_root(root)?, settings, Notes { cache_home }));
        Ok(Workspace { cache, last_sweep: Mutex::default() })
    }

    /// With links resolved.
    pub fn root(&self) -> &Path {
        &self.cache.root
    }

    /// Answers a question about the workspace as it is now. If a file changes under `answer`, it is asked again, so
    /// it must not have effects.
    pub fn with_snapshot<T>(&self, mut answer: impl FnMut(&Snapshot) -> T) -> Result<T, IndexError> {
        start_workers();
        let (mut suspects, mut pinned) = (Overlay::new(), Overlay::new());
        for attempt in 0..MAX_ATTEMPTS {
            let snapshot = Snapshot::new(self.cache.clone(), self.catalog(&suspects)?, pinned.clone());
            // What a changed file leads to is thrown away, even if it is a panic.
            let answered = catch_unwind(AssertUnwindSafe(|| answer(&snapshot)));
            let surprises = snapshot.moment.take_surprises();
            snapshot.retire();
            let Some(changed) = surprises else {
                return Ok(answered.unwrap_or_else(|panic| resume_unwind(panic)));
            };
            self.note_write();
            // A log that never stops growing is held as it was read during this call.
            if attempt > 0 {
                pinned.extend(changed.clone());
            }
            suspects = changed;
        }
        Err(IndexError::Unsettled)
    }

    /// Ends the reuse of a sweep, because we have changed files ourselves.
    pub fn note_write(&self) {
        *self.last_sweep() = None;
    }

    fn catalog(&self, suspects: &Overlay) -> Result<Arc<Catalog>, IndexError> {
        let (reuse, started) = (self.cache.settings.sweep_reuse, Instant::now());
        if let Some((_, catalog)) = self.last_sweep().as_ref().filter(|(at, _)| at.elapsed() < reuse) {
            return Ok(catalog.clone());
        }
        // A root that has gone must not pass for an empty workspace.
        self.root().read_dir().at(self.root())?;
        let catalog = Arc::new(refresh(&self.cache, suspects.keys().map(String::as_str))?);
        *self.last_sweep() = (!reuse.is_zero()).then(|| (started, catalog.clone()));
        Ok(catalog)
    }

    fn last_sweep(&self) -> MutexGuard<'_, Option<(Instant, Arc<Catalog>)>> {
        self.last_sweep.lock().expect("nothing panics under this lock")
    }
}

pub(crate) fn start_workers() {
    static STARTED: Once = Once::new();
    // This fails only if the program has set up a pool of its own, which then serves.
    STARTED.call_once(|| drop(rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK_BYTES).build_global()));
}
