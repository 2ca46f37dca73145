//! From events to the four signals: run error rate, failure rate by tool, cost and latency.
//!
//! There is one fold, [`Signals`]. The lessons, the gate and every report read from it.

mod fold;
mod latencies;
mod per_second;
mod rate;
mod run;
mod tool;

pub use fold::{ModelSignals, Signals};
pub use latencies::Latencies;
pub use per_second::PerSecond;
pub use rate::Rate;
pub use run::{Ending, Judgement, RunSignals};
pub use tool::ToolSignals;
