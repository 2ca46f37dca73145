//! A small LLM agent, and the instruments to run one in production.
//!
//! | To | See |
//! |---|---|
//! | run an agent with your own tools and model | [`agent`] |
//! | get a run's signals, whether it succeeds or fails | [`Monitor`] |
//! | log a loop of your own, such as an async one | [`Task::begin`] |
//! | keep a record that outlives the process | [`log`] |
//! | count errors, money and time | [`signals`], [`cost`], [`clock`] |
//! | retry, time out, and stop calling a tool that is down | [`resilience`] |
//! | stay within a provider's limits, and fall back to another model | [`ModelExt`] |
//! | resume a run whose process was killed | [`journal`] |
//! | show a turn as it is written | [`Task::on_delta`], [`stream`] |
//! | trim a long history, and stop a loop | [`history`] |
//! | limit what a fooled model can do | [`permission`] |
//! | use an MCP server's tools | [`mcp`] |
//! | know whether the task was done | [`outcome`] |
//! | stop a change that makes it worse | [`gate`] |
//! | estimate what no record can check | [`judge`] |
//! | try a change on a few customers | [`canary`] |
//! | know when to wake someone | [`alerts`] |
//! | break a tool on purpose | [`fault`] |
//!
//! [`rooms`] and [`nexo`] are the course's example businesses, and [`simulation`] is traffic for the
//! first. Nothing above depends on them.
//!
//! # Your own agent
//!
//! ```
//! use reservo::Monitor;
//! use reservo::agent::*;
//! use reservo::cost::{Price, PriceList, TokenRate, Usage};
//! use reservo::log::LogFile;
//! use serde_json::json;
//! use std::sync::Arc;
//!
//! /// Stands where your provider's client would: it asks for the stock, then repeats the result.
//! struct MyModel;
//!
//! impl Model for MyModel {
//!     fn reply(&mut self, request: &Request<'_>, _: &Context) -> Result<Reply, ModelError> {
//!         let result = request.messages.iter().flat_map(Message::tool_results).last();
//!         let (block, stop_reason) = match result {
//!             Some(result) => (Block::text(&result.content), StopReason::EndTurn),
//!             None => {
//!                 let call = ToolUse { id: "1".into(), name: "stock".into(), input: json!({}) };
//!                 (Block::ToolUse(call), StopReason::ToolUse)
//!             }
//!         };
//!         let usage = Some(Usage::new(500, 20));
//!         Ok(Reply::new("my-model", vec![block], stop_reason, usage))
//!     }
//! }
//!
//! let spec = ToolSpec::new("stock", "Counts the bolts in stock.", json!({"type": "object"}))?;
//! let stock = FnTool::new(spec, |_input, _context| Ok(json!({"bolts": 140})));
//! let agent = Agent::new(Toolbox::new().with(stock));
//!
//! let price = Price::new(TokenRate::per_million("1".parse()?), TokenRate::per_million("5".parse()?));
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("RUN_LOG.jsonl");
//! let monitor = Monitor::new(PriceList::new("my contract").with("my-model", price))
//!     .sink(Arc::new(LogFile::append(&path)));
//!
//! let signals = monitor.run(&agent, "How many bolts are left?", &mut MyModel).signals;
//! assert_eq!(signals.run_error_rate().count, 0);
//! assert_eq!(signals.tools()["stock"].failure_rate().to_string(), "0.0% (0/1)");
//! assert_eq!(signals.cost().to_string(), "$0.0012");
//! assert_eq!(signals.run_latencies().count(), 1);
//! assert_eq!(std::fs::read_to_string(&path)?.lines().count(), 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[macro_use]
mod macros;

pub mod agent;
pub mod alerts;
pub mod canary;
pub mod clock;
pub mod cost;
pub mod fault;
pub mod file;
pub mod gate;
pub mod history;
pub mod journal;
pub mod judge;
pub mod log;
pub mod mcp;
mod model_ext;
mod monitor;
pub mod notation;
pub mod outcome;
pub mod permission;
pub mod resilience;
pub mod signals;
pub mod stream;
pub mod text;
mod values;

pub mod nexo;
pub mod rooms;
pub mod simulation;

pub use model_ext::ModelExt;
pub use monitor::{Monitor, Observed, RunGuard, Task};
/// The version of `serde_json` that tools' inputs and outputs are written with.
pub use serde_json;
