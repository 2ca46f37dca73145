//! What touches the outside: the `reservo` command, file formats, providers and stores.

#[doc(hidden)]
pub mod cli;
pub mod input;
pub mod prices;
mod terminal;
mod views;
