//! A model that replays a list of turns, so that a lesson needs no API key.

use serde::Deserialize;
use serde_json::Value;

use super::{Block, Context, Model, ModelError, Reply, Request, StopReason, ToolUse};
use crate::values::{COURSE_MODEL, Usage, estimate};

/// Takes the turns that it was given, in order, whatever the tools answer.
///
/// A turn with no usage of its own gets an [estimate](estimate::of_call), marked as one.
#[derive(Debug, Clone, Default)]
pub struct ScriptedModel {
    turns: Vec<Turn>,
    taken: usize,
    tool_uses: usize,
}

/// A [`Reply`] that may leave out the model and the usage.
#[derive(Debug, Clone, Deserialize)]
struct Turn {
    model: Option<String>,
    content: Vec<Block>,
    stop_reason: StopReason,
    usage: Option<Usage>,
}

/// A script that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error(
    "the script is malformed: {0}. A script is a JSON list of turns, such as \
     [{{\"stop_reason\": \"end_turn\", \"content\": [{{\"type\": \"text\", \"text\": \"Hola\"}}]}}]"
)]
pub struct ScriptError(serde_json::Error);

impl ScriptedModel {
    /// A script with no turns yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a JSON list of turns. A list of serialised [`Reply`] values is such a script.
    ///
    /// ```
    /// use reservo::agent::ScriptedModel;
    ///
    /// let hello = r#"[{"stop_reason": "end_turn", "content": [{"type": "text", "text": "Hola"}]}]"#;
    /// assert!(ScriptedModel::from_json(hello).is_ok());
    ///
    /// let error = ScriptedModel::from_json(r#"[{"content": []}]"#).unwrap_err();
    /// assert!(error.to_string().contains("missing field `stop_reason`"));
    /// ```
    pub fn from_json(json: &str) -> Result<Self, ScriptError> {
        let turns = serde_json::from_str(json).map_err(ScriptError)?;
        Ok(Self { turns, ..Self::default() })
    }

    /// Adds a turn that asks for one tool. Ids count up from `toolu_01`.
    pub fn call(self, tool: &str, input: Value) -> Self {
        self.calls([(tool, input)])
    }

    /// Adds a turn that asks for several tools at once.
    pub fn calls<'a>(mut self, calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let mut content = Vec::new();
        for (tool, input) in calls {
            self.tool_uses += 1;
            let id = format!("toolu_{:02}", self.tool_uses);
            content.push(Block::ToolUse(ToolUse { id, name: tool.to_owned(), input }));
        }
        self.turn(content, StopReason::ToolUse)
    }

    /// Adds a turn that ends the run with this text.
    pub fn say(self, text: impl Into<String>) -> Self {
        self.turn(vec![Block::text(text)], StopReason::EndTurn)
    }

    /// Adds any turn.
    pub fn turn(mut self, content: Vec<Block>, stop_reason: StopReason) -> Self {
        self.turns.push(Turn { model: None, content, stop_reason, usage: None });
        self
    }
}

impl Model for ScriptedModel {
    fn reply(&mut self, request: &Request<'_>, _: &Context) -> Result<Reply, ModelError> {
        let Some(turn) = self.turns.get(self.taken).cloned() else {
            return Err(ModelError::ScriptEnded { turns: self.turns.len() });
        };
        self.taken += 1;
        let usage =
            turn.usage.unwrap_or_else(|| estimate::of_call(request.messages, &turn.content));
        let model = turn.model.as_deref().unwrap_or(COURSE_MODEL);
        Ok(Reply::new(model, turn.content, turn.stop_reason, Some(usage)))
    }

    fn id(&self) -> &str {
        COURSE_MODEL
    }
}
