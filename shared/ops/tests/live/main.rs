//! The live side: providers, stores and export, against servers on loopback and in real processes.
//!
//! The tests that need Valkey or Redis are ignored. To run them, with `valkey-server` or
//! `redis-server` on `PATH`: `cargo test -p reservo-ops --all-features -- --include-ignored`.

#![allow(clippy::unwrap_used, reason = "a helper that cannot do its job should fail its test")]

#[cfg(target_os = "linux")]
mod limits;
mod loose;
mod rig;

mod bookings;
mod breakers;
mod broken_stores;
mod collect;
mod crashes;
#[cfg(feature = "fleet")]
mod export;
#[cfg(feature = "fleet")]
mod export_delivery;
mod failures;
mod fallback;
mod gateways;
#[cfg(all(feature = "mcp", unix))]
mod mcp;
mod providers;
mod responses;
mod run;
mod secrets;
mod streams;
mod wire;
