//! Messages as lines of JSON. A request that cannot be read gets an error with its id, where rmcp's own reader would
//! leave the host waiting.

use std::io;

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader, Empty};

use crate::gauge::{Excess, Gauge, MAX_BYTES, without_bom};

pub(super) struct Lines<Input, Output: AsyncWrite> {
    input: BufReader<Input>,
    /// It is kept here because the service drops a read that is under way whenever it has something else to do.
    line: Line,
    output: AsyncRwTransport<RoleServer, Empty, Output>,
}

#[derive(Default)]
struct Line {
    /// It stops growing once it is past the limit.
    text: Vec<u8>,
    gauge: Gauge,
}

impl<Input: AsyncRead + Unpin, Output: AsyncWrite + Send + Unpin + 'static> Lines<Input, Output> {
    pub(super) fn new((input, output): (Input, Output)) -> Self {
        let output = AsyncRwTransport::new(tokio::io::empty(), output);
        Lines { input: BufReader::new(input), line: Line::default(), output }
    }

    async fn next_line(&mut self) -> Option<Line> {
        loop {
            let available = self.input.fill_buf().await.ok().filter(|bytes| !bytes.is_empty())?;
            let end = available.iter().position(|&byte| byte == b'\n');
            let piece = &available[..end.unwrap_or(available.len())];
            self.line.gauge.feed(piece);
            if self.line.text.len() <= MAX_BYTES {
                self.line.text.extend_from_slice(piece);
            }
            let taken = end.map_or(piece.len(), |end| end + 1);
            self.input.consume(taken);
            if end.is_some() {
                return Some(std::mem::take(&mut self.line));
            }
        }
    }
}

impl<Input, Output> Transport<RoleServer> for Lines<Input, Output>
where
    Input: AsyncRead + Send + Unpin,
    Output: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let line = self.next_line().await?;
            let refusal = match line.message() {
                Ok(message) => return Some(message),
                Err(cause) => line.refusal(&cause),
            };
            if let Some(refusal) = refusal {
                // As a task, it is sent even if this read is dropped.
                tokio::spawn(self.output.send(refusal)).await.ok()?.ok()?;
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

impl Line {
    fn message(&self) -> Result<ClientJsonRpcMessage, String> {
        let measured = if self.text.len() > MAX_BYTES { Err(Excess::Bytes) } else { self.gauge.check() };
        measured.map_err(|excess| excess.to_string())?;
        serde_json::from_slice(without_bom(&self.text)).map_err(|error| match error.is_data() {
            true => "it is not one JSON-RPC message of the protocol".to_owned(),
            false => format!("its JSON is malformed: {error}"),
        })
    }

    /// `None` unless someone waits for an answer. To answer anything else could start an endless exchange of errors.
    fn refusal(&self, cause: &str) -> Option<ServerJsonRpcMessage> {
        let outline = self.gauge.outline()?;
        let is_request = outline.is_array() || ["id", "method"].iter().all(|key| outline.get(key).is_some());
        let error = ErrorData::invalid_request(format!("the request was not read: {cause}"), None);
        is_request.then(|| ServerJsonRpcMessage::error(error, RequestId::deserialize(&outline["id"]).ok()))
    }
}
