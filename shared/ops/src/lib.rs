//! What touches the outside: the `reservo` command, file formats, providers and stores.
//!
//! Without default features it is the [model clients](providers) alone.

#[cfg(feature = "cli")]
mod analysis;
// Public only for this package's binary, examples and tests.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the command uses the rest"))]
mod http;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod input;
#[cfg(feature = "mcp")]
pub mod mcp;
#[cfg(feature = "fleet")]
mod otlp;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod prices;
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the command uses the rest"))]
pub mod providers;
#[cfg(feature = "cli")]
mod receiver;
#[cfg(feature = "cli")]
pub mod stores;
#[cfg(feature = "cli")]
mod terminal;
#[cfg(feature = "cli")]
mod views;
#[cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the command uses the rest")
)]
mod wire;
#[cfg(feature = "cli")]
mod words;
