//! What touches the outside: the `reservo` command, file formats, providers and stores.

#[doc(hidden)]
pub mod cli;
mod http;
pub mod input;
#[cfg(feature = "fleet")]
mod otlp;
pub mod prices;
pub mod providers;
pub mod stores;
mod terminal;
mod views;
