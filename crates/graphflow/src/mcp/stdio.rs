//! The server over standard input and output.

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use super::ServeError;
use super::lines::Lines;
use super::server::Server;

/// Serves until the host closes the stream or dies.
pub(super) async fn serve(server: Server) -> Result<(), ServeError> {
    tokio::select! {
        biased;
        () = parent_death() => Ok(()),
        served = converse(server) => served,
    }
}

async fn converse(server: Server) -> Result<(), ServeError> {
    match server.serve(Lines::new(rmcp::transport::io::stdio_pipes())).await {
        Ok(running) => Ok(running.waiting().await.map(drop).map_err(std::io::Error::from)?),
        // Some hosts start a server only to probe it.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(ServeError::Handshake(Box::new(error))),
    }
}

/// A killed host may leave our pipe open in another of its children. Its death then shows only as a new parent.
#[cfg(unix)]
async fn parent_death() {
    let parent = std::os::unix::process::parent_id();
    #[cfg(target_os = "linux")]
    exit_of(parent).await;
    while std::os::unix::process::parent_id() == parent {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
}

/// Sleeps without waking. `None`, at once, in a sandbox that hides the process or refuses the call.
#[cfg(target_os = "linux")]
async fn exit_of(process: u32) -> Option<()> {
    use rustix::process::{Pid, PidfdFlags, pidfd_open};

    let handle = pidfd_open(Pid::from_raw(process.cast_signed())?, PidfdFlags::empty()).ok()?;
    // SAFETY: an owned descriptor stays open, and the same, until it is dropped.
    let handle = unsafe { tokio::io::unix::AsyncFd::register(handle) }.ok()?;
    handle.readable().await.ok().map(drop)
}

#[cfg(not(unix))]
async fn parent_death() {
    std::future::pending().await
}
