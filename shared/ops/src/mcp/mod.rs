//! MCP over stdio, on the official SDK: other people's servers as tools, and any tools as a server.
//!
//! What the messages mean is in [`reservo::mcp`]. The SDK's runtime stays inside this module.
//!
//! ```no_run
//! use reservo::agent::Toolbox;
//! use reservo::mcp::Trust;
//! use reservo::resilience::Resilience;
//! use reservo_ops::mcp::{Connection, command};
//! use std::time::Duration;
//!
//! let server = Connection::start(command("mcp-server-time --local-timezone UTC")?, Duration::from_secs(20))?;
//! let tools = server.listing().tools.iter().map(|tool| server.tool(tool, Trust::Trusted));
//! let tools = Resilience::new().wrap(tools.fold(Toolbox::new(), Toolbox::with));
//! # Ok::<(), reservo_ops::mcp::StartError>(())
//! ```

mod client;
mod error;
mod process;
mod schema;
mod server;

use std::io;

pub use client::Connection;
pub use error::StartError;
pub use process::command;
pub(crate) use process::end_servers_on_interrupt;
pub use schema::read_listing;
pub use server::{Effect, serve};

fn runtime() -> io::Result<tokio::runtime::Runtime> {
    // A thread of its own, so that a server's output is read between calls too.
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()
}

fn identity() -> rmcp::model::Implementation {
    rmcp::model::Implementation::new("reservo", env!("CARGO_PKG_VERSION"))
}
