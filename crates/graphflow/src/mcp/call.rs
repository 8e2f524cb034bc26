//! Runs one tool call on a thread of its own, passing cancellation in and progress out.

use std::time::Duration;

use graphflow_engine::{Context, Format, Progress, Reply};
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::watch;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// The calls that are running. Each holds a receiver of whether the server is ending. Clones share them.
#[derive(Clone, Default)]
pub(super) struct Calls(watch::Sender<bool>);

impl Calls {
    /// Cancels every call, later ones included, and waits until none is left.
    pub(super) async fn end_all(&self) {
        self.0.send_replace(true);
        self.0.closed().await;
    }

    /// A panic in `work` fails this call alone.
    pub(super) async fn run(
        &self,
        request: &RequestContext<RoleServer>,
        mut context: Context,
        work: impl FnOnce(&Context) -> Reply + Send + 'static,
    ) -> Reply {
        let (latest, updates) = watch::channel(None);
        if let Some(token) = request.meta.get_progress_token() {
            context.on_progress = Some(Box::new(move |Progress { done, total, message }| {
                let mut update = ProgressNotificationParam::new(token.clone(), done as f64);
                (update.total, update.message) = (total.map(|total| total as f64), Some(message.to_owned()));
                latest.send_replace(Some(update));
            }));
        }
        let cancellation = context.cancellation.clone();
        let mut is_ending = self.0.subscribe();
        let attend = async {
            tokio::select! {
                () = request.ct.cancelled() => cancellation.cancel(),
                _ = is_ending.wait_for(|&is_ending| is_ending) => cancellation.cancel(),
                () = forward_progress(request, updates) => {}
            }
            std::future::pending().await
        };
        let done = tokio::select! {
            done = tokio::task::spawn_blocking(move || work(&context)) => done,
            never = attend => never,
        };
        done.unwrap_or_else(|panic| Reply::error(Format::Text, format!("this call hit a bug in graphflow: {panic}")))
    }
}

/// Never ends. The protocol wants each figure larger than the last.
async fn forward_progress(
    request: &RequestContext<RoleServer>,
    mut updates: watch::Receiver<Option<ProgressNotificationParam>>,
) {
    let mut sent = -1.0;
    while updates.changed().await.is_ok() {
        let update = updates.borrow_and_update().clone();
        if let Some(update) = update.filter(|update| update.progress > sent) {
            sent = update.progress;
            // If the host is gone, the call is about to be cancelled.
            let _ = request.peer.notify_progress(update).await;
            tokio::time::sleep(PROGRESS_INTERVAL).await;
        }
    }
    std::future::pending().await
}
