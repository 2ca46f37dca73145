//! # 02c · The loop
//!
//! Write the loop of an agent. You get the model and dispatch as two closures:
//! `ask(&history)` gives a `Reply { content: Vec<Block>, stop_reason: StopReason }`, and
//! `dispatch(request)` gives the `ToolResult` of one request.
//!
//! Rules:
//! - The history starts as `Message::user(vec![Block::text(question)])`.
//! - Ask the model with the whole history. Its turn is `Message::assistant(reply.content)`.
//! - `StopReason::EndTurn`: add the turn, and return the history.
//! - `StopReason::ToolUse`: dispatch every request in the turn's `tool_uses()`, in order. Add the
//!   turn, then one `Message::user` that holds a `Block::ToolResult(…)` for each, and ask again.
//!   A result that is an error goes to the model like any other.
//! - Any other stop reason is `Failure::Incomplete`, and nothing in that turn is dispatched.
//! - Ask at most `max_iterations` times. If the last of those turns asks for tools, dispatch them,
//!   and then return `Failure::MaxIterations`.
//!
//! Check it with `cargo xtask grade 02c`.

use reservo::agent::{Block, Message, Reply, StopReason, ToolResult, ToolUse};

/// Why a run ended with no answer.
#[derive(Debug)]
pub enum Failure {
    Incomplete,
    MaxIterations,
}

pub fn run(
    question: &str,
    max_iterations: u32,
    mut ask: impl FnMut(&[Message]) -> Reply,
    mut dispatch: impl FnMut(&ToolUse) -> ToolResult,
) -> Result<Vec<Message>, Failure> {
    let mut history = vec![Message::user(vec![Block::text(question)])];
    // A `for` and not a `loop`: nothing else stops a model that never ends its turn.
    for _ in 0..max_iterations {
        let reply = ask(&history);
        let turn = Message::assistant(reply.content);
        match reply.stop_reason {
            StopReason::EndTurn => {
                history.push(turn);
                return Ok(history);
            }
            StopReason::ToolUse => {
                let results = turn.tool_uses().map(|request| Block::ToolResult(dispatch(request)));
                let results = Message::user(results.collect());
                history.extend([turn, results]);
            }
            // By the stop reason, not by what the turn holds: it may hold half a request.
            _ => return Err(Failure::Incomplete),
        }
    }
    Err(Failure::MaxIterations)
}
