//! The one step that makes a request acceptable to its provider.
//!
//! A history may hold another provider's turns, and a tool may come from any MCP server. One name,
//! id or schema that an API refuses fails the whole request. Only what is sent changes: the log and
//! the tools keep the original names, and [`Adapted::restore`] puts those back in a reply.

mod names;
mod schema;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use reservo::agent::{Block, Message, Request, ToolUse};
use serde_json::{Value, json};

use self::names::{Names, short_id};
use super::Dialect;

/// The blocks in which the history carries what only OpenAI's APIs, or a fallback, can read.
const NOT_ANTHROPICS: [&str; 3] = ["openai_fields", "openai_items", "fallback_block"];

/// Who a request is for.
pub(super) struct Target<'a> {
    pub dialect: Dialect,
    pub model: &'a str,
    /// Call ids that the server gave itself. It gets those back whatever they look like, since
    /// some servers keep state in them.
    pub own_ids: &'a HashSet<String>,
}

pub(super) struct Adapted<'a> {
    pub system: &'a str,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    names: Names,
    /// For each tool, by its original name, the names of its parameters.
    parameters: HashMap<&'a str, Names>,
}

pub(super) struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

impl Target<'_> {
    /// Whether its API's documentation allows this call id.
    pub fn allows_id(&self, id: &str) -> bool {
        match self.dialect {
            Dialect::Messages => !id.is_empty() && id.chars().all(names::is_plain),
            // Mistral's models all have these letters in their names.
            Dialect::Chat if self.model.contains("stral") => {
                id.len() == 9 && id.bytes().all(|it| it.is_ascii_alphanumeric())
            }
            Dialect::Chat => (1..=40).contains(&id.len()),
            Dialect::Responses => (1..=64).contains(&id.len()),
        }
    }
}

impl<'a> Adapted<'a> {
    pub fn new(request: &Request<'a>, target: &Target<'_>) -> Self {
        let names = Names::new(request.tools.iter().map(|tool| &*tool.name), names::is_plain);
        let mut parameters = HashMap::new();
        let tools = request.tools.iter().map(|tool| {
            let (mut schema, removed) = schema::adapt(tool.schema.as_json());
            if target.dialect == Dialect::Messages {
                parameters.insert(&*tool.name, schema::rename_parameters(&mut schema));
            }
            // The tool still checks those rules, so the model must know them.
            let rules = removed
                .map(|rules| format!("\n\nThe input must also fit this JSON Schema: {rules}"));
            let description = tool.description.clone() + &rules.unwrap_or_default();
            Tool { name: names.sent(&tool.name), description, schema }
        });
        let tools = tools.collect();
        let system = if request.system.trim().is_empty() { "" } else { request.system };
        let mut adapted = Self { system, messages: Vec::new(), tools, names, parameters };
        adapted.messages = adapted.history(request.messages, target);
        adapted
    }

    fn history(&self, messages: &[Message], target: &Target<'_>) -> Vec<Message> {
        let mut ids = Ids::default();
        let mut messages = messages.to_vec();
        for message in &mut messages {
            message.content.retain_mut(|block| match block {
                Block::Text { text } => !text.trim().is_empty(),
                Block::ToolUse(call) => {
                    call.id = ids.of_call(&call.id, target);
                    self.adapt_call(call);
                    true
                }
                Block::ToolResult(result) => {
                    result.tool_use_id = ids.of_result(&result.tool_use_id);
                    if result.content.trim().is_empty() {
                        result.content = "(no output)".to_owned();
                    }
                    true
                }
                Block::Other(private) => {
                    let is_foreign = NOT_ANTHROPICS.iter().any(|kind| private["type"] == *kind);
                    is_foreign != (target.dialect == Dialect::Messages)
                }
            });
            message.content.sort_by_key(|block| !matches!(block, Block::ToolResult(_)));
        }
        messages.retain(|message| !message.content.is_empty());
        messages
    }

    fn adapt_call(&self, call: &mut ToolUse) {
        // Every API wants an object, so the model's broken text goes back inside one.
        if !call.input.is_object() {
            call.input = json!({"malformed": call.input});
        }
        if let Some(parameters) = self.parameters.get(&*call.name) {
            names::rename_keys(&mut call.input, |key| parameters.sent_if_known(key));
        }
        call.name = self.names.sent(&call.name);
    }

    /// Gives the calls of a reply the names that their tools know.
    pub fn restore(&self, content: &mut [Block]) {
        for block in content {
            let Block::ToolUse(call) = block else { continue };
            call.name = self.names.original(&call.name);
            if let Some(parameters) = self.parameters.get(&*call.name) {
                names::rename_keys(&mut call.input, |key| parameters.original(key));
            }
        }
    }
}

/// The ids under which the calls of one history are sent.
#[derive(Default)]
struct Ids {
    used: HashSet<String>,
    /// By original id, the ids of the calls that have no result yet.
    waiting: HashMap<String, Vec<String>>,
}

impl Ids {
    /// The same history always gets the same ids, which the provider's cache needs.
    fn of_call(&mut self, id: &str, target: &Target<'_>) -> String {
        // A chat server may use one id in every turn. The other APIs want each only once.
        let is_free = target.dialect == Dialect::Chat || !self.used.contains(id);
        let is_fine = target.own_ids.contains(id) || is_free && target.allows_id(id);
        let sent = if is_fine { id.to_owned() } else { short_id((id, self.used.len())) };
        self.used.insert(sent.clone());
        self.waiting.entry(id.to_owned()).or_default().insert(0, sent.clone());
        sent
    }

    fn of_result(&mut self, id: &str) -> String {
        self.waiting.get_mut(id).and_then(Vec::pop).unwrap_or_else(|| id.to_owned())
    }
}
