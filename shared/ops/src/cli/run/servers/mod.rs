//! The options that give the agent other programs' tools.

#[cfg(feature = "mcp")]
mod pin;
#[cfg(feature = "mcp")]
mod prompt;
#[cfg(feature = "mcp")]
mod start;

use std::any::Any;
use std::path::PathBuf;

use reservo::agent::{Agent, Toolbox, Wording};

const SYSTEM_PROMPT: &str = "Use the tools to do what the user asks. Say that something was done \
    only if a tool's result shows it; if a call fails or is refused, say so. Answer briefly, in the \
    user's language.";

#[derive(clap::Args)]
#[command(next_help_heading = "MCP servers (these need the feature `mcp`)")]
#[group(id = "mcp_options")]
#[command(group(clap::ArgGroup::new("servers").multiple(true).conflicts_with("request_id")))]
pub struct Args {
    /// Start this server, and use its tools in place of the rooms'. Can be repeated
    #[arg(long, value_name = "COMMAND", group = "servers")]
    mcp: Vec<String>,
    /// Start this server, and believe its annotations: its reads need no approval, and what it calls
    /// idempotent is retried
    #[arg(long, value_name = "COMMAND", group = "servers")]
    trusted_mcp: Vec<String>,
    /// Let this tool run without asking. Can be repeated
    #[arg(long, value_name = "TOOL", requires = "servers")]
    approve: Vec<String>,
    /// Pass this variable on to the servers, which inherit no keys. Can be repeated
    #[arg(long, value_name = "NAME", requires = "servers")]
    mcp_env: Vec<String>,
    /// Save the tools' definitions to this file or, if it is there, refuse to run when they differ
    #[arg(long, value_name = "FILE", requires = "servers")]
    pin: Option<PathBuf>,
}

/// The servers' tools, for as long as this lives.
pub struct Servers {
    tools: Toolbox,
    _connections: Box<dyn Any>,
}

impl Args {
    pub fn are_given(&self) -> bool {
        !self.mcp.is_empty() || !self.trusted_mcp.is_empty()
    }

    #[cfg(not(feature = "mcp"))]
    pub fn start(
        &self,
        _: &reservo::resilience::Resilience,
        _: std::time::Duration,
        _: &super::progress::Progress,
    ) -> anyhow::Result<Servers> {
        Err(crate::cli::needs_feature("mcp", "--mcp"))
    }
}

impl Servers {
    pub fn agent(&self) -> Agent {
        // Most servers answer in text, which reads better without JSON's quotes and escapes.
        let output = |output: &serde_json::Value| {
            output.as_str().map_or_else(|| output.to_string(), str::to_owned)
        };
        let wording = Wording { output, ..Wording::default() };
        Agent::new(self.tools.clone()).system_prompt(SYSTEM_PROMPT).wording(wording)
    }
}
