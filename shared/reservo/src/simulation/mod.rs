//! Seeded traffic for Reservo: many customers, a model that makes mistakes, and tools that break.
//!
//! The agent loop, the tools, the bookings and the instruments are the real ones. The customers,
//! the model, the latencies and the faults are invented. The same seed gives the same bytes.
//!
//! ```
//! use reservo::simulation::{Profile, Simulation};
//!
//! let before = Simulation::new(200, 7).run()?.signals;
//! let after = Simulation::new(200, 7).profile(Profile::HASTY).run()?.signals;
//!
//! assert!(after.cost().at_least() < before.cost().at_least());
//! assert!(after.outcomes().succeeded < before.outcomes().succeeded);
//! # Ok::<(), reservo::agent::UnknownTool>(())
//! ```

mod customers;
mod model;
mod profile;
mod world;

pub use model::SimulatedModel;
pub use profile::Profile;
pub use world::{Batch, SimulatedRun, Simulation, Traffic};
