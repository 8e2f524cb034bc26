//! A small MCP client that shares no code with the server.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::Project;

pub(crate) struct McpClient {
    pub(crate) server: Child,
    /// What it answers when the server asks for roots.
    pub(crate) roots: Vec<PathBuf>,
    /// Those received so far.
    pub(crate) notifications: Vec<Value>,
    output: BufReader<ChildStdout>,
    last_id: u64,
}

#[derive(Debug)]
pub(crate) struct ToolResult {
    pub(crate) text: String,
    pub(crate) is_error: bool,
}

impl McpClient {
    /// A server started in the project's root, past its handshake.
    pub(crate) fn start(project: &Project) -> McpClient {
        McpClient::start_with(project, |command| command)
    }

    pub(crate) fn start_with(project: &Project, adjust: impl FnOnce(&mut Command) -> &mut Command) -> McpClient {
        let mut client = McpClient::spawn(adjust(&mut project.program(env!("CARGO_BIN_EXE_graphflow-mcp"))));
        client.initialize("2025-11-25");
        client
    }

    /// With no handshake.
    pub(crate) fn spawn(command: &mut Command) -> McpClient {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        McpClient { server, roots: Vec::new(), notifications: Vec::new(), output, last_id: 0 }
    }

    pub(crate) fn initialize(&mut self, version: &str) -> Value {
        let client = json!({"name": "test", "version": "1"});
        let parameters = json!({"protocolVersion": version, "capabilities": {"roots": {}}, "clientInfo": client});
        let response = self.request("initialize", parameters);
        self.notify("notifications/initialized", json!({}));
        response["result"].clone()
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let result = &response["result"];
        let text = result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {response}"));
        assert!(result.get("structuredContent").is_none());
        ToolResult { text: text.to_owned(), is_error: result["isError"] == true }
    }

    /// The whole response, with its `result` or `error`.
    pub(crate) fn request(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.send(method, parameters);
        self.response(id)
    }

    /// Sends a request without waiting, and gives its id.
    pub(crate) fn send(&mut self, method: &str, parameters: Value) -> u64 {
        self.last_id += 1;
        self.write(json!({"id": self.last_id, "method": method, "params": parameters}));
        self.last_id
    }

    pub(crate) fn notify(&mut self, method: &str, parameters: Value) {
        self.write(json!({"method": method, "params": parameters}));
    }

    pub(crate) fn response(&mut self, id: u64) -> Value {
        loop {
            let message = self.receive().expect("the server is still there");
            match message["method"].as_str() {
                Some("roots/list") => self.write(json!({"id": message["id"], "result": self.roots_result()})),
                Some(_) => self.notifications.push(message),
                None if message["id"] == id => return message,
                None => {}
            }
        }
    }

    /// The next message; `None` once the server has closed its output.
    pub(crate) fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        (self.output.read_line(&mut line).unwrap() > 0).then(|| serde_json::from_str(&line).unwrap())
    }

    pub(crate) fn roots_result(&self) -> Value {
        let uri = |root: &PathBuf| json!({"uri": format!("file://{}", root.display()).replace(' ', "%20")});
        json!({"roots": self.roots.iter().map(uri).collect::<Vec<_>>()})
    }

    fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.write_line(&message.to_string());
    }

    pub(crate) fn write_line(&mut self, line: &str) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
