//! What is the same in every API's reply, read as loosely as compatible servers write it.

use std::collections::HashSet;

use reservo::agent::{Block, StopReason, ToolUse};
use serde_json::{Value, json};

use crate::wire::call::Call;
use crate::wire::stop;

pub(super) fn tool_use(call: Call) -> Result<Block, String> {
    let name = call.name.id().ok_or("missing field `name`")?;
    // Arguments that are not JSON stay a string. No tool's schema takes one, so the model gets an
    // error result and can try again.
    let input = match call.input.parse().unwrap_or_default() {
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        input => input,
    };
    Ok(Block::ToolUse(ToolUse { id: call.id.id().unwrap_or_default(), name, input }))
}

/// Gives an id to each call that has none, or one that an earlier call of this turn has.
pub(super) fn fill_ids(content: &mut [Block], turn: usize) {
    let mut seen = HashSet::new();
    for (index, block) in content.iter_mut().enumerate() {
        if let Block::ToolUse(call) = block
            && (call.id.is_empty() || !seen.insert(call.id.clone()))
        {
            call.id = format!("call_{turn}_{index}");
        }
    }
}

/// Why the model stopped. Where the server does not say, what the model wrote does, unless there is
/// nothing.
pub(super) fn stop_reason(
    said: Option<&str>,
    content: &[Block],
    at_limit: bool,
) -> Option<StopReason> {
    let has_calls = content.iter().any(|block| matches!(block, Block::ToolUse(_)));
    let has_text = content.iter().any(|block| matches!(block, Block::Text { .. }));
    let implied = if at_limit { Some("length") } else { (has_calls || has_text).then_some("stop") };
    Some(stop::meaning(said.or(implied)?, has_calls))
}
