//! A provider's prompt cache, simulated, to show what a change to a prompt does to the bill.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde_json::json;

use super::{Usage, estimate};
use crate::agent::{Context, Model, ModelError, Reply, Request};
use crate::clock::{Timestamp, later};

const LIFETIME: Duration = Duration::from_secs(5 * 60);

/// What a provider remembers of the prompts that it has read. All runs share one.
///
/// It follows Anthropic's rules. A prompt is its tools, its system prompt and its messages, in that
/// order, and only an exact prefix counts. Each request stores two: up to the end of the system
/// prompt, and the whole. They last five minutes from their last use, and are each model's own.
/// The real cache also looks back no more than 20 blocks, which this one leaves out.
#[derive(Debug)]
pub struct PrefixCache {
    min_tokens: u64,
    expiries: Mutex<HashMap<u64, Timestamp>>,
}

#[derive(Clone, Copy)]
struct Prefix {
    hash: u64,
    tokens: u64,
}

impl PrefixCache {
    /// An empty cache that stores no prefix of under `min_tokens`: 512 to 4,096, by the model.
    pub fn shared(min_tokens: u64) -> Arc<Self> {
        Arc::new(Self { min_tokens, expiries: Mutex::default() })
    }

    /// The [estimated](Request::estimated_tokens) tokens that `model` reads for `request` at `now`,
    /// by the rate that they are billed at.
    pub fn read(&self, model: &str, request: &Request<'_>, now: Timestamp) -> Usage {
        let prefixes = prefixes(model, request);
        let (system, whole) = (prefixes[0], prefixes[prefixes.len() - 1]);
        let usage = Usage { estimated: true, ..Usage::default() };
        if whole.tokens < self.min_tokens {
            return Usage { input: whole.tokens, ..usage };
        }

        let mut expiries = self.expiries.lock().unwrap_or_else(PoisonError::into_inner);
        expiries.retain(|_, expiry| now < *expiry);
        let hit = prefixes.into_iter().rfind(|prefix| expiries.contains_key(&prefix.hash));
        for prefix in [system, whole].into_iter().chain(hit) {
            if prefix.tokens >= self.min_tokens {
                expiries.insert(prefix.hash, later(now, LIFETIME));
            }
        }
        let cache_read = hit.map_or(0, |prefix| prefix.tokens);
        Usage { cache_read, cache_write_5m: whole.tokens - cache_read, ..usage }
    }
}

/// The prefix that ends with the system prompt, and then the one that ends with each message.
fn prefixes(model: &str, request: &Request<'_>) -> Vec<Prefix> {
    let mut hasher = DefaultHasher::new();
    for tool in request.tools {
        (&tool.name, &tool.description, tool.schema.as_json().to_string()).hash(&mut hasher);
    }
    (model, request.system).hash(&mut hasher);
    let mut chars = Request { messages: &[], ..*request }.chars();
    let mut prefixes = vec![Prefix { hash: hasher.finish(), tokens: estimate::tokens(chars) }];
    for message in request.messages {
        json!(message).to_string().hash(&mut hasher);
        chars += estimate::chars(&message.content);
        prefixes.push(Prefix { hash: hasher.finish(), tokens: estimate::tokens(chars) });
    }
    prefixes
}

/// Bills a scripted or simulated model's input as a [`PrefixCache`] would. A real provider reports
/// its own figures, and needs no wrapper.
///
/// ```
/// use reservo::Monitor;
/// use reservo::agent::{Agent, ScriptedModel, Toolbox};
/// use reservo::cost::{Cached, PrefixCache};
///
/// let (monitor, cache) = (Monitor::simulated(), PrefixCache::shared(1024));
/// let agent = Agent::new(Toolbox::new()).system_prompt("Be brief. ".repeat(800));
/// let read_from_cache = ["Hola", "Buenas"].map(|question| {
///     let mut model = Cached::new(ScriptedModel::new().say("Hola"), cache.clone());
///     monitor.run(&agent, question, &mut model).signals.usage().map(|usage| usage.cache_read)
/// });
/// assert_eq!(read_from_cache, [Some(0), Some(2000)]);
/// ```
#[derive(Debug, Clone)]
pub struct Cached<M> {
    model: M,
    cache: Arc<PrefixCache>,
}

impl<M: Model> Cached<M> {
    /// Puts `cache` before `model`.
    pub fn new(model: M, cache: Arc<PrefixCache>) -> Self {
        Self { model, cache }
    }
}

impl<M: Model> Model for Cached<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        let asked_at = context.clock().now();
        let reply = self.model.reply(request, context)?;
        let read = self.cache.read(&reply.model, request, asked_at);
        let written = reply.usage.unwrap_or_else(|| estimate::of_call(&[], &reply.content));
        Ok(Reply { usage: Some(Usage { output: written.output, ..read }), ..reply })
    }

    fn id(&self) -> &str {
        self.model.id()
    }
}
