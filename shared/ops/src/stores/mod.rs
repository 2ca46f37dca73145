//! Memory that outlasts a process.
//!
//! | Store | Keeps | For |
//! |---|---|---|
//! | [`SqliteBookings`] | bookings, and the idempotency keys that made them | one machine |
//! | [`SqliteBreakers`] | breakers and rate limits, in the same file or in another | one machine |
//! | `RedisBreakers`, with the feature `fleet` | the same, in Valkey or Redis | many machines |
//!
//! ```
//! use reservo::resilience::{Resilience, SharedStore};
//! use reservo::rooms::{self, Bookings, runs};
//! use reservo_ops::stores::{SqliteBookings, SqliteBreakers};
//! use std::sync::Arc;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("reservo.db");
//! let tools = Resilience::new()
//!     .breaker_store(SharedStore::new(SqliteBreakers::at(&path)))
//!     .wrap(rooms::tools(Arc::new(SqliteBookings::open(&path)?)));
//!
//! let mut run = runs::a();
//! reservo::Monitor::simulated().run(&rooms::agent(tools), &run.question, &mut run.model).result?;
//!
//! assert_eq!(SqliteBookings::open(&path)?.list()?.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod migrations;
#[cfg(feature = "fleet")]
mod redis_breakers;
mod sqlite_bookings;
mod sqlite_breakers;
mod state_file;

#[cfg(feature = "fleet")]
pub use redis_breakers::{RedisBreakers, RedisUrlError};
pub use sqlite_bookings::SqliteBookings;
pub use sqlite_breakers::SqliteBreakers;
pub use state_file::{SCHEMA_VERSION, StateError};
