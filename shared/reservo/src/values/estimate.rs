//! Tokens guessed from characters, for when no provider has counted them.
//!
//! Four characters to a token gives the order of magnitude. The system prompt and the tools'
//! schemas are left out.

use super::Usage;
use super::message::{Block, Message, Role};
use crate::notation;

pub(crate) const CHARS_PER_TOKEN: u64 = 4;

/// The tokens in this many characters, rounded down.
pub fn tokens(chars: u64) -> u64 {
    chars / CHARS_PER_TOKEN
}

/// The characters, not bytes, in some blocks. A tool's input counts as its [JSON](notation::dumps).
pub fn chars(blocks: &[Block]) -> u64 {
    let count = |block: &Block| match block {
        Block::Text { text } => text.chars().count(),
        Block::ToolUse(tool_use) => notation::dumps(&tool_use.input).chars().count(),
        Block::ToolResult(result) => result.content.chars().count(),
        Block::Other(_) => 0,
    };
    blocks.iter().map(count).sum::<usize>() as u64
}

/// The first estimate of a run, in which each message counts once: the user's side as input, and
/// the model's as output. A provider bills more: see [`of_call`].
///
/// ```
/// use reservo::cost::estimate;
/// use reservo::rooms::runs;
///
/// let usage = estimate::of_history(&runs::a().run_alone()?.history);
/// assert_eq!((usage.input, usage.output), (64, 56));
/// # Ok::<(), reservo::agent::RunError>(())
/// ```
pub fn of_history(history: &[Message]) -> Usage {
    let side = |role| {
        let messages = history.iter().filter(|message| message.role == role);
        messages.map(|message| chars(&message.content)).sum()
    };
    from_chars(side(Role::User), side(Role::Assistant))
}

/// One model call as it is billed: it reads the whole `history` again, and writes `reply`.
pub fn of_call(history: &[Message], reply: &[Block]) -> Usage {
    let read = history.iter().map(|message| chars(&message.content)).sum();
    from_chars(read, chars(reply))
}

/// The estimate for a call that read and wrote this many characters.
pub fn from_chars(read: u64, written: u64) -> Usage {
    Usage { estimated: true, ..Usage::new(tokens(read), tokens(written)) }
}
