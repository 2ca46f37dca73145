//! From the options to running servers, and their tools in all their wrappers.

use std::collections::HashMap;
use std::env;
use std::hash::Hasher;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use fnv::FnvHasher;
use reservo::agent::Toolbox;
use reservo::mcp::Trust;
use reservo::permission::Approved;
use reservo::resilience::Resilience;

use super::prompt::Prompt;
use super::{Args, Servers, pin};
use crate::cli::run::progress::Progress;
use crate::mcp::{self, Connection};
use crate::{terminal, words};

/// What a server has to start in, beyond the time of one call.
const START_UP: Duration = Duration::from_secs(10);

struct Server {
    name: String,
    connection: Connection,
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(line) = self.connection.stray_output() {
            let name = &self.name;
            terminal::warn(format_args!(
                "{name} printed lines that are not JSON-RPC and belong on stderr, such as {line:?}. They were skipped"
            ));
        }
    }
}

/// Tells one server from another in the breakers' store, without the secrets in its arguments.
fn fingerprint(command: &str) -> String {
    let mut hasher = FnvHasher::default();
    hasher.write(command.trim().as_bytes());
    format!("{:016x}", hasher.finish())
}

impl Args {
    pub fn start(
        &self,
        resilience: &Resilience,
        timeout: Duration,
        progress: &Progress,
    ) -> anyhow::Result<Servers> {
        mcp::end_servers_on_interrupt()?;
        let untrusted = self.mcp.iter().map(|line| (line, Trust::Untrusted));
        let lines = untrusted.chain(self.trusted_mcp.iter().map(|line| (line, Trust::Trusted)));
        let prompt = Arc::new(Prompt::new(progress.clone()));
        let (mut tools, mut connections, mut owners) = (Toolbox::new(), Vec::new(), HashMap::new());
        for (number, (line, trust)) in (1..).zip(lines) {
            // Its arguments may hold a secret, and so may a `TOKEN=…` that was meant for a shell.
            let program = line.trim_start().split(|c: char| c.is_whitespace() || c == '=').next();
            let server = format!("MCP server {number} ({})", program.unwrap_or_default());
            let connection =
                self.connect(line, timeout.saturating_add(START_UP)).context(server.clone())?;
            let listing = connection.listing();
            listing
                .left_out
                .iter()
                .for_each(|tool| terminal::warn(format_args!("{server}: {tool}")));
            ensure!(
                !listing.tools.is_empty(),
                "{server} has no tool that can be used: leave it out"
            );
            let resilience = resilience.clone().server(fingerprint(line));
            for definition in &listing.tools {
                let name = definition.name().to_owned();
                if let Some(other) = owners.insert(name.clone(), server.clone()) {
                    bail!(
                        "the tool {name:?} is offered twice, by {other} and {server}: leave one of them out"
                    );
                }
                let tool = resilience.wrap_tool(connection.tool(definition, trust));
                tools = if definition.needs_approval(trust) && !self.approve.contains(&name) {
                    tools.with(Approved::new(tool, prompt.clone()))
                } else {
                    tools.with(tool)
                };
            }
            connections.push(Server { name: server, connection });
        }
        if let Some(name) = self.approve.iter().find(|name| !owners.contains_key(*name)) {
            let known = words::list(tools.specs().into_iter().map(|spec| spec.name.clone()), 30);
            bail!("--approve names {name:?}, which no server offers. The tools are {known}");
        }
        if let Some(path) = &self.pin {
            pin::check(path, connections.iter().map(|it| it.connection.listing()))?;
        }
        Ok(Servers { tools, _connections: Box::new(connections) })
    }

    fn connect(&self, line: &str, patience: Duration) -> anyhow::Result<Connection> {
        let mut command = mcp::command(line)?;
        for name in &self.mcp_env {
            let value =
                env::var_os(name).context("--mcp-env takes the name of a variable that is set")?;
            command.env(name, value);
        }
        Ok(Connection::start(command, patience)?)
    }
}
