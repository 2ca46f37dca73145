//! The items of OpenAI's Responses API.

use super::call::Call;
use super::message::Message;
use super::usage::WEB_SEARCHES;

/// The tools that OpenAI defines and the client runs. Their calls have a type, and no name.
const CLIENT_TOOLS: [&str; 4] = ["shell", "local_shell", "apply_patch", "computer"];

/// What an item is.
pub enum Item<'a> {
    Message,
    /// A call for the client to make.
    Call(Call<'a>),
    /// The result of one.
    Output,
    /// The model's reasoning or a tool that the provider ran, and what is billed for it beside tokens.
    Hosted(Option<&'static str>),
    /// Neither a step nor a part of one.
    Bookkeeping,
    Unknown,
}

impl<'a> Message<'a> {
    pub fn item(&self) -> Item<'a> {
        let input = self.input.or(self.arguments).or(self.action).or(self.operation);
        let call = Call { id: self.call_id.or(self.id), name: self.name, input, built_in: None };
        let built_in = |suffix| {
            let tool = self.r#type.word().strip_suffix(suffix)?;
            CLIENT_TOOLS.into_iter().find(|&known| known == tool)
        };
        match self.r#type.word() {
            "" | "message" => Item::Message,
            "function_call" | "custom_tool_call" => Item::Call(call),
            "function_call_output" | "custom_tool_call_output" => Item::Output,
            "tool_search_call" if self.execution.word() == "client" => {
                Item::Call(Call { built_in: Some("tool_search"), ..call })
            }
            "tool_search_output" if self.execution.word() == "client" => Item::Output,
            "web_search_call" => Item::Hosted(Some(WEB_SEARCHES)),
            "file_search_call" => Item::Hosted(Some("file searches")),
            "code_interpreter_call" => Item::Hosted(Some("the code interpreter's containers")),
            "image_generation_call" => Item::Hosted(Some("generated images")),
            "reasoning"
            | "mcp_call"
            | "mcp_list_tools"
            | "mcp_approval_request"
            | "tool_search_call"
            | "tool_search_output" => Item::Hosted(None),
            "compaction" | "item_reference" | "mcp_approval_response" => Item::Bookkeeping,
            _ if built_in("_call").is_some() => {
                Item::Call(Call { built_in: built_in("_call"), ..call })
            }
            _ if built_in("_call_output").is_some() => Item::Output,
            _ => Item::Unknown,
        }
    }
}
