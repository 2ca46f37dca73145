//! What attributes mean: the GenAI conventions old and new, OpenInference's, and OpenLLMetry's.

/// Starts the attributes that `reservo export` adds.
pub const OWN_PREFIX: &str = "reservo.";

/// The attributes of a resource that become labels.
pub const RESOURCE_LABELS: [&str; 6] = [
    "service.name",
    "service.version",
    "deployment.environment.name",
    "deployment.environment",
    "user.id",
    "session.id",
];

/// One thing that a span can say, under any of several names.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    SpanKind,
    Operation,
    RequestModel,
    ResponseModel,
    FinishReason,
    FirstChunkSeconds,
    Tier,
    AgentName,
    ToolName,
    CallId,
    ErrorType,
    ExceptionType,
    HttpStatus,
    UserId,
    SessionId,
    Metadata,
    InputTokens,
    OutputTokens,
    TotalTokens,
    CacheRead,
    CacheWrite,
    ReasoningTokens,
    // Content.
    InputMessages,
    OutputMessages,
    OutputText,
    Input,
    Output,
    ExceptionMessage,
}

impl Field {
    pub fn of(key: &str) -> Option<Self> {
        if let Some(count) = usage_key(key) {
            return Self::of_count(count);
        }
        Some(match key {
            "openinference.span.kind" | "traceloop.span.kind" => Self::SpanKind,
            "gen_ai.operation.name" | "llm.request.type" => Self::Operation,
            "gen_ai.request.model" | "llm.model_name" | "embedding.model_name" => {
                Self::RequestModel
            }
            "gen_ai.response.model" => Self::ResponseModel,
            "gen_ai.response.finish_reasons"
            | "gen_ai.response.finish_reason"
            | "gen_ai.completion.0.finish_reason"
            | "llm.finish_reason" => Self::FinishReason,
            "gen_ai.response.time_to_first_chunk" => Self::FirstChunkSeconds,
            "openai.response.service_tier"
            | "gen_ai.openai.response.service_tier"
            | "reservo.tier" => Self::Tier,
            "gen_ai.agent.name" | "agent.name" | "agent_name" => Self::AgentName,
            "gen_ai.tool.name" | "tool.name" | "ai.toolCall.name" => Self::ToolName,
            "gen_ai.tool.call.id" | "tool.id" | "ai.toolCall.id" => Self::CallId,
            "error.type" => Self::ErrorType,
            "exception.type" => Self::ExceptionType,
            "http.response.status_code" => Self::HttpStatus,
            "user.id" => Self::UserId,
            "session.id" => Self::SessionId,
            "metadata" => Self::Metadata,
            "gen_ai.input.messages" => Self::InputMessages,
            "gen_ai.output.messages" => Self::OutputMessages,
            "llm.output_messages.0.message.content" | "gen_ai.completion.0.content" => {
                Self::OutputText
            }
            "gen_ai.tool.call.arguments"
            | "tool_arguments"
            | "input.value"
            | "traceloop.entity.input" => Self::Input,
            "gen_ai.tool.call.result"
            | "tool_response"
            | "output.value"
            | "traceloop.entity.output" => Self::Output,
            "exception.message" => Self::ExceptionMessage,
            _ => return None,
        })
    }

    fn of_count(count: &str) -> Option<Self> {
        let part = ["details.", "prompt_details.", "completion_details."]
            .into_iter()
            .find_map(|breakdown| count.strip_prefix(breakdown));
        Some(match part.unwrap_or(count) {
            "cache_read.input_tokens"
            | "cache_read_input_tokens"
            | "cache_read_tokens"
            | "cache_read"
            | "cached_tokens"
            | "input_tokens.cached" => Self::CacheRead,
            "cache_creation.input_tokens"
            | "cache_creation_input_tokens"
            | "cache_write.input_tokens"
            | "cache_write_input_tokens"
            | "cache_write_tokens"
            | "cache_write" => Self::CacheWrite,
            "reasoning.output_tokens" | "reasoning_tokens" | "reasoning" => Self::ReasoningTokens,
            // Any other part of a breakdown is already counted.
            _ if part.is_some() => return None,
            "input_tokens" | "prompt_tokens" | "prompt" => Self::InputTokens,
            "output_tokens" | "completion_tokens" | "completion" => Self::OutputTokens,
            "total_tokens" | "total" => Self::TotalTokens,
            _ => return None,
        })
    }

    fn is_content(self) -> bool {
        use Field::*;
        matches!(
            self,
            InputMessages | OutputMessages | OutputText | Input | Output | ExceptionMessage
        )
    }
}

fn usage_key(key: &str) -> Option<&str> {
    ["gen_ai.usage.", "llm.token_count.", "llm.usage."]
        .into_iter()
        .find_map(|it| key.strip_prefix(it))
}

/// Whether `key` counts what a model call was billed for, and is no breakdown of another count.
pub fn is_usage(key: &str) -> bool {
    usage_key(key).is_some_and(|count| !count.contains("details.") && !count.contains("cost"))
}

/// Whether an attribute is known to hold no prompt, argument, result or stack trace.
pub fn is_structure(key: &str) -> bool {
    const OTHERS: [&str; 4] =
        ["gen_ai.provider.name", "gen_ai.system", "gen_ai.conversation.id", "gen_ai.response.id"];
    Field::of(key).is_some_and(|field| !field.is_content())
        || usage_key(key).is_some()
        || key.starts_with(OWN_PREFIX)
        || RESOURCE_LABELS.contains(&key)
        || OTHERS.contains(&key)
}
