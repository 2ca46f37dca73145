//! The hash of a conversation so far, by which its copies and its earlier states are found.

use super::Raw;
use crate::input::copies::{Fingerprints, Identity, hash};
use crate::wire::message::Message;

pub(super) struct History {
    /// Without the system prompt, which may hold the time, and so change from turn to turn.
    turns: u64,
    prompts: u64,
}

impl History {
    pub fn new(model: Raw, task_id: Raw, system: Raw) -> Self {
        Self { turns: hash((model.id(), task_id.id())), prompts: hash(system.text()) }
    }

    pub fn add(&mut self, message: &Message, fingerprints: &mut Fingerprints) {
        if matches!(message.role.word(), "system" | "developer") {
            self.prompts = hash((self.prompts, hash_of(message)));
        } else {
            fingerprints.add_continued(self.turns);
            self.turns = hash((self.turns, hash_of(message)));
        }
    }

    pub fn identity(&self) -> Identity {
        Identity::Conversation { content: hash((self.turns, self.prompts)), history: self.turns }
    }
}

/// Of what a message says, and not of how it is written: each request moves its cache markers, and
/// may turn a string into a block to hold one.
pub(super) fn hash_of(message: &Message) -> u64 {
    let blocks = message.blocks();
    let calls =
        message.calls(&blocks).into_iter().map(|it| hash((it.id.id(), it.name.id(), it.input())));
    let results = blocks.of_type("tool_result");
    let results =
        results.map(|it| hash((it.tool_use_id.id(), it.is_error.is_true(), it.content.text())));
    let Message { role, content, tool_call_id, call_id, name, arguments, output, is_error, .. } =
        *message;
    let fields =
        [role, content, tool_call_id, call_id, name, arguments, output, is_error].map(Raw::text);
    calls.chain(results).fold(hash(fields), |all, part| hash((all, part)))
}
