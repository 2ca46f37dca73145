//! Why a server does not start.

use std::io;

use reservo::mcp::ListingError;

/// Why a server has no tools to give. No process of it is left.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The command cannot be split into words.
    #[error("the command is blank, or has a quote that is not closed")]
    Words,
    /// The system would not run it.
    #[error("it cannot be started ({0}). Check the program's name: no shell expands it")]
    Spawn(io::Error),
    /// It ran, and did this.
    #[error("it {0}. Check that the command is an MCP server on stdio, by running it alone")]
    Failed(String),
    /// Its tools make no sense.
    #[error("{0}. Tell its author, or use another server")]
    Listing(ListingError),
}
