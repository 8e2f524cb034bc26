//! Tells the user from an agent, as far as a process's environment shows it. A hostile shell can hide these marks.

use graphflow_exec::run::JOB_VARIABLE;

/// What agents set for the commands that they run.
const AGENT_VARIABLES: &[&str] = &[
    JOB_VARIABLE,
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLINE_ACTIVE",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_THREAD_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "PI_CODING_AGENT",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Caller {
    User,
    /// A command in a shell that has this variable.
    AgentShell(&'static str),
    #[default]
    Tool,
}

impl Caller {
    /// Whoever started this process as a command.
    pub fn of_terminal() -> Caller {
        let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        AGENT_VARIABLES.iter().copied().find(is_set).map_or(Caller::User, Caller::AgentShell)
    }

    /// What the caller is, if not the user.
    pub fn stranger(self) -> Option<String> {
        match self {
            Caller::User => None,
            Caller::AgentShell(variable) => Some(format!("an agent's shell ({variable} is set)")),
            Caller::Tool => Some("a tool call".to_owned()),
        }
    }
}
