//! The engines of the projects that calls have named. When the server falls idle, each fills its index once, and rests.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use graphflow_engine::memory::VaultOptions;
use graphflow_engine::{Context, Engine};
use tokio::sync::watch;

use crate::allocator;

/// How long no call must have run before the server counts as idle.
const IDLE_AFTER: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Projects {
    engines: Mutex<HashMap<PathBuf, Arc<Engine>>>,
    running_calls: watch::Sender<usize>,
    vault: VaultOptions,
}

/// One call's use of an engine. The server is busy while any exists.
pub(super) struct Visit {
    engine: Arc<Engine>,
    running_calls: watch::Sender<usize>,
}

impl Projects {
    pub(super) fn new(vault: VaultOptions) -> Projects {
        Projects { vault, ..Projects::default() }
    }

    pub(super) fn visit(&self, root: &Path) -> Result<Visit, impl std::error::Error + use<>> {
        let mut engines = self.engines.lock().unwrap_or_else(PoisonError::into_inner);
        let open = || Engine::open_to_serve(root).map(|engine| Arc::new(engine.with_vault(self.vault.clone())));
        let engine = engines.get(root).cloned().map_or_else(open, Ok);
        engine.map(|engine| {
            self.running_calls.send_modify(|count| *count += 1);
            if engines.insert(root.to_owned(), engine.clone()).is_none() {
                tokio::spawn(tend_when_idle(engine.clone(), self.running_calls.subscribe()));
            }
            Visit { engine, running_calls: self.running_calls.clone() }
        })
    }
}

impl Visit {
    pub(super) fn engine(&self) -> &Engine {
        &self.engine
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.running_calls.send_modify(|count| *count -= 1);
    }
}

async fn tend_when_idle(engine: Arc<Engine>, mut running_calls: watch::Receiver<usize>) -> Option<()> {
    let mut is_indexed = false;
    loop {
        running_calls.wait_for(|&count| count == 0).await.ok()?;
        if tokio::time::timeout(IDLE_AFTER, running_calls.changed()).await.is_ok() {
            continue;
        }
        let (engine, is_indexed) = (engine.clone(), std::mem::replace(&mut is_indexed, true));
        let tend = move || {
            if !is_indexed {
                engine.index_aside(&Context::default(), lower_thread_priority);
            }
            engine.rest(allocator::release_free_memory);
        };
        tokio::task::spawn_blocking(tend).await.ok()?;
        running_calls.changed().await.ok()?;
    }
}

/// Only Linux keeps a priority for each thread. Elsewhere the same call would slow the whole server down.
fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(19);
}
