//! The names of token counts, after their convention's prefix.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    /// The whole prompt by the conventions, though some frameworks leave the cache out.
    Input,
    /// The prompt without the cache.
    Uncached,
    Output,
    Total,
    CacheRead,
    CacheWrite,
    CacheWrite1h,
    Reasoning,
    /// A part of another count, or no count of tokens.
    Part,
    Unknown,
}

impl Count {
    pub fn named(name: &str) -> Self {
        // `inputTokenDetails.cacheReadTokens` and `prompt_details.cache_read` are breakdowns.
        let part = name.split_once("etails.").map(|(_, part)| part);
        match part.unwrap_or(name) {
            "cache_read.input_tokens"
            | "cache_read_input_tokens"
            | "cache_read_tokens"
            | "cache_read"
            | "cached_tokens"
            | "cached_input_tokens"
            | "input_tokens.cached"
            | "input_cached_tokens"
            | "input_cache_read"
            | "cacheReadTokens"
            | "cachedInputTokens" => Self::CacheRead,
            "cache_creation.input_tokens"
            | "cache_creation_input_tokens"
            | "cache_creation"
            | "cache_write.input_tokens"
            | "cache_write_input_tokens"
            | "cache_write_tokens"
            | "cache_write"
            | "input_tokens.cache_write"
            | "input_cache_creation"
            | "cacheWriteTokens" => Self::CacheWrite,
            "reasoning.output_tokens"
            | "reasoning_tokens"
            | "reasoning"
            | "output_tokens.reasoning"
            | "output_reasoning_tokens"
            | "output_reasoning"
            | "reasoningTokens" => Self::Reasoning,
            "noCacheTokens" => Self::Uncached,
            name if name.contains("_1h") => Self::CacheWrite1h,
            // Audio is a part of the total too, but has a rate of its own.
            name if name.contains("audio") => Self::Unknown,
            _ if part.is_some() => Self::Part,
            "input_tokens" | "prompt_tokens" | "prompt" | "inputTokens" | "promptTokens"
            | "tokens" => Self::Input,
            "input" => Self::Uncached,
            "output_tokens" | "completion_tokens" | "completion" | "output" | "outputTokens"
            | "completionTokens" => Self::Output,
            "total_tokens" | "total" | "totalTokens" => Self::Total,
            name if ["text.", "image.", "_5m", "cost"].iter().any(|it| name.contains(it)) => {
                Self::Part
            }
            _ => Self::Unknown,
        }
    }
}

/// The numbers of a [usage object](super::Field::UsageObject), each under its path.
pub fn numbers_in(object: &str) -> Vec<(String, u64)> {
    fn add(path: &str, value: &Value, numbers: &mut Vec<(String, u64)>) {
        for (key, value) in value.as_object().into_iter().flatten() {
            numbers.extend(value.as_u64().map(|number| (format!("{path}{key}"), number)));
            if value.is_object() {
                add(&format!("{path}{key}."), value, numbers);
            }
        }
    }
    let json = object.replace('\'', "\"").replace("None", "null");
    let mut numbers = Vec::new();
    add("", &serde_json::from_str(&json).unwrap_or_default(), &mut numbers);
    numbers
}
