//! Asks the host which folders it has open, in the way that its protocol version allows.

#![expect(deprecated, reason = "the protocol is retiring roots, but for some hosts they alone name the project")]

use std::path::PathBuf;
use std::time::Duration;

use graphflow_engine::root::find_root;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult, ProtocolVersion,
};
use rmcp::service::RequestContext;

const QUESTION: &str = "roots";
const PATIENCE: Duration = Duration::from_secs(3);

/// The projects around the host's roots; none if it has none to give. `Err` is a question to send back as the result.
pub(super) async fn ask(
    call: &CallToolRequestParams,
    request: &RequestContext<RoleServer>,
) -> Result<Vec<PathBuf>, Box<InputRequiredResult>> {
    let has_roots = request.client_capabilities().is_some_and(|capabilities| capabilities.roots.is_some());
    let is_stateless =
        request.protocol_version().is_some_and(|it| it.as_str() >= ProtocolVersion::V_2026_07_28.as_str());
    let listed: Option<ListRootsResult> = match &call.input_responses {
        _ if !has_roots => None,
        Some(answers) => answers.get(QUESTION).and_then(|answer| serde_json::from_value(answer.clone()).ok()),
        None if is_stateless => {
            let questions = [(QUESTION.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()))];
            return Err(Box::new(InputRequiredResult::from_input_requests(questions.into())));
        }
        None => tokio::time::timeout(PATIENCE, request.peer.list_roots()).await.ok().and_then(Result::ok),
    };
    let folders = listed.into_iter().flat_map(|listed| listed.roots).filter_map(|root| path_of(&root.uri));
    Ok(folders.filter_map(|folder| find_root(&folder).ok()).collect())
}

fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file://")?;
    let path =
        percent_encoding::percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest)).decode_utf8().ok()?;
    // A drive letter follows the slash: `file:///C:/shop`.
    let path = PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { &path });
    path.is_absolute().then_some(path)
}
