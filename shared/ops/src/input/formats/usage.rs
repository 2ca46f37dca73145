//! The providers' `usage` objects, in which the same words count different things.

use reservo::cost::Usage;
use reservo::log::ExtraUsage;

use super::{Caveat, Json, Rejection};

/// What one reply was billed for.
#[derive(Default)]
pub(super) struct Billed {
    /// The tokens of the call itself, if the reply says.
    pub usage: Option<Usage>,
    /// Those of compactions and advisors, which the call's own figures leave out.
    pub extras: Vec<ExtraUsage>,
    pub caveats: Vec<Caveat>,
}

impl Billed {
    /// From a reply of either provider, made by `model`.
    pub fn of(reply: Json, model: &str) -> Result<Self, Rejection> {
        let json = reply.get("usage");
        let mut billed = Self { usage: tokens(json)?, ..Self::default() };
        for iteration in json.get("iterations").items() {
            let kind = iteration.get("type");
            if (kind.is("compaction") || kind.is("advisor_message"))
                && let Some(usage) = tokens(iteration)?
            {
                let model = iteration.get("model").id().unwrap_or_else(|| model.to_owned());
                billed.extras.push(ExtraUsage::new(model, usage));
            }
        }

        let tier = json.get("service_tier").or(reply.get("service_tier"));
        if ["batch", "priority", "flex"].iter().any(|name| tier.is(name))
            || json.get("speed").is("fast")
            || json.get("inference_geo").is("us")
        {
            billed.caveats.push(Caveat::OtherTariff);
        }
        if json.get("server_tool_use").get("web_search_requests").u64() > Some(0) {
            billed.caveats.push(Caveat::WebSearches);
        }
        Ok(billed)
    }
}

fn tokens(usage: Json) -> Result<Option<Usage>, Rejection> {
    let prompt = usage.get("prompt_tokens");
    let input = prompt.or(usage.get("input_tokens"));
    let output = usage.get("completion_tokens").or(usage.get("output_tokens"));
    // A cache that is not mentioned was not used, but these two are never left out for being zero.
    if !input.exists() || !output.exists() {
        return Ok(None);
    }
    let mut tokens = Usage::new(count(input)?, count(output)?);

    // Gateways such as LiteLLM put Anthropic's cache fields beside OpenAI's.
    let details = usage.get("prompt_tokens_details").or(usage.get("input_tokens_details"));
    let read = details.get("cached_tokens").or(usage.get("cache_read_input_tokens"));
    let written = details.get("cache_write_tokens").or(usage.get("cache_creation_input_tokens"));
    let split = usage.get("cache_creation");
    tokens.cache_read = count(read)?;
    tokens.cache_write_1h = count(split.get("ephemeral_1h_input_tokens"))?;
    // The split is part of the total, not more. What it does not explain has the default lifetime.
    tokens.cache_write_5m = count(written)?
        .saturating_sub(tokens.cache_write_1h)
        .max(count(split.get("ephemeral_5m_input_tokens"))?);

    // OpenAI's input includes the cache, in both of its APIs. Anthropic's does not.
    if prompt.exists() || details.exists() {
        let cached = tokens.cache_read.saturating_add(tokens.cache_write());
        tokens.input = tokens.input.saturating_sub(cached);
    }
    Ok(Some(tokens))
}

fn count(tokens: Json) -> Result<u64, Rejection> {
    match tokens.u64() {
        None if tokens.exists() => {
            Err("a count of tokens must be a whole number, 0 or more".into())
        }
        count => Ok(count.unwrap_or(0)),
    }
}
