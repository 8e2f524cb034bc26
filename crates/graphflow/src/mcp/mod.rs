//! The MCP server, over standard input and output.
//!
//! Nothing is set up at the handshake, which the newest protocol does not have: a project is opened by its first call.

mod arguments;
mod call;
mod host_roots;
mod projects;
mod resources;
mod server;
#[cfg(test)]
mod tests;
pub(crate) mod tools;

use std::error::Error;
use std::time::Duration;

use graphflow_engine::root::Roots;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::server::Server;
use self::tools::Tool;

/// As much as a terminal command's main thread has.
const CALL_STACK_BYTES: usize = 8 << 20;

pub(crate) struct Options {
    pub(crate) roots: Roots,
    pub(crate) tools: Vec<&'static Tool>,
    /// After how long the host gives up on a call.
    pub(crate) call_timeout: Duration,
}

/// Serves until the host closes the stream or dies.
pub(crate) fn serve(options: Options) -> Result<(), Box<dyn Error>> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(CALL_STACK_BYTES).build()?;
    let served = runtime.block_on(async {
        tokio::select! {
            biased;
            () = parent_death() => Ok(()),
            served = converse(Server::new(options)) => served,
        }
    });
    // A read of standard input cannot be cancelled, so waiting for the runtime's threads could last for ever.
    runtime.shutdown_background();
    served
}

async fn converse(server: Server) -> Result<(), Box<dyn Error>> {
    match server.serve(rmcp::transport::io::stdio_pipes()).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        // Some hosts start a server only to probe it.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// A killed host may leave our pipe open in another of its children. Its death then shows only as a new parent.
#[cfg(unix)]
async fn parent_death() {
    let parent = std::os::unix::process::parent_id();
    while std::os::unix::process::parent_id() == parent {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

#[cfg(not(unix))]
async fn parent_death() {
    std::future::pending().await
}
