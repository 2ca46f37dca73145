//! A history, printed a step a line.

use crate::agent::{Block, Message, Role};
use crate::notation::{quoted, repr};
use crate::text::escape_controls;

/// Every block of `history` on a line of its own, under the number of its message.
///
/// ```
/// use reservo::rooms::{runs, trace};
///
/// let printed = trace(&runs::a().run_alone()?.history);
/// assert_eq!(printed.lines().nth(1), Some("  [1] assistant tool_use(list_rooms): {}"));
/// # Ok::<(), reservo::agent::RunError>(())
/// ```
pub fn trace(history: &[Message]) -> String {
    let mut lines = Vec::new();
    for (step, message) in history.iter().enumerate() {
        let role = match message.role {
            Role::User => "user",
            Role::Assistant => "assistant",
        };
        for block in &message.content {
            lines.push(format!(
                "  [{step}] {role:<9} {}",
                escape_controls(&describe(block, message))
            ));
        }
    }
    lines.join("\n")
}

fn describe(block: &Block, message: &Message) -> String {
    match block {
        Block::Text { text } if message.role == Role::User => format!("pregunta: {}", quoted(text)),
        Block::Text { text } if message.tool_uses().next().is_some() => {
            format!("texto: {}", quoted(text))
        }
        Block::Text { text } => format!("texto final: {}", quoted(text)),
        Block::ToolUse(request) => format!("tool_use({}): {}", request.name, repr(&request.input)),
        Block::ToolResult(result) if result.is_error => {
            format!("tool_result [is_error]: {}", result.content)
        }
        Block::ToolResult(result) => format!("tool_result: {}", result.content),
        Block::Other(other) => format!("bloque {}", repr(&other["type"])),
    }
}
