//! One turn over HTTP.

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use reservo::agent::{Block, Context, Message, Model, ModelError, Reply, Request, StopReason};
use reservo::text::{hide_secrets, map_strings};
use serde_json::{Value, json};

use super::adapt::{Adapted, Target};
use super::exchange::Exchange;
use super::failure::Diagnosis;
use super::{
    ApiKey, ClientBuilder, Dialect, Provider, Settings, anthropic, openai, responses, turn,
};
use crate::http::{Endpoint, Timeouts};
use crate::wire::body::{Body, Choice};
use crate::wire::{REPLY_VALUE_LIMIT, count_values};

/// A model behind a provider's API. [The module's example](super) builds one.
///
/// A reply is read up to 16 MiB, and a [stream](ClientBuilder::stream) up to 64. A redirect is never
/// followed. If a server repeats the key, in a reply or in an error, `[redacted]` takes its place.
#[derive(Clone)]
pub struct Client {
    pub(super) provider: Provider,
    pub(super) dialect: Dialect,
    pub(super) settings: Settings,
    /// The key, and any other credentials in the headers.
    pub(super) secrets: Vec<ApiKey>,
    pub(super) timeout: Duration,
    pub(super) endpoint: Endpoint,
    /// The ids in the current conversation that the server gave against its API's rules.
    pub(super) own_ids: HashSet<String>,
}

impl Client {
    /// Begins a client for the model with this id.
    pub fn builder(provider: Provider, model: impl Into<String>) -> ClientBuilder {
        ClientBuilder::new(provider, model.into())
    }

    pub(crate) fn provider(&self) -> Provider {
        self.provider
    }

    pub(crate) fn max_tokens(&self) -> u32 {
        self.settings.max_tokens
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.timeout
    }

    /// Its server and model, without any key.
    pub(crate) fn address(&self) -> String {
        format!("{} {}", self.endpoint.url(), self.settings.model)
    }

    pub(crate) fn secrets(&self) -> &[ApiKey] {
        &self.secrets
    }

    /// Whether its key would cross a network unencrypted.
    pub(crate) fn exposes_key(&self) -> bool {
        !self.secrets.is_empty() && self.endpoint.url().is_exposed()
    }

    pub(super) fn diagnosis(&self) -> Diagnosis<'_> {
        let (url, key) = (self.endpoint.url(), self.secrets.first());
        Diagnosis {
            provider: self.provider,
            url,
            model: &self.settings.model,
            key,
            key_variable: self.settings.key_variable,
        }
    }

    fn request(&self, request: &Adapted<'_>) -> Value {
        let mut body = match self.dialect {
            Dialect::Messages => anthropic::request(&self.settings, request),
            Dialect::Chat => openai::request(&self.settings, request, self.endpoint.url().host()),
            Dialect::Responses => responses::request(&self.settings, request),
        };
        if self.settings.idle_timeout.is_some() {
            body["stream"] = true.into();
            // Without this, a chat stream counts no tokens.
            if matches!(self.dialect, Dialect::Chat) {
                body["stream_options"] = json!({"include_usage": true});
            }
        }
        if let Value::Object(fields) = &mut body {
            fields.extend(self.settings.params.clone());
            fields.retain(|_, value| !value.is_null());
        }
        body
    }

    /// A body as JSON, or as one string if it is not JSON, with the key hidden.
    pub(super) fn parse(&self, body: &[u8]) -> Value {
        if count_values(body) > REPLY_VALUE_LIMIT {
            return format!("[a body of over {REPLY_VALUE_LIMIT} values, which is the limit]")
                .into();
        }
        let mut value =
            serde_json::from_slice(body).unwrap_or_else(|_| String::from_utf8_lossy(body).into());
        self.hide_key(&mut value);
        value
    }

    /// What the model wrote and why it stopped, or the field that is at fault.
    pub(super) fn turn(
        &self,
        body: &Body,
        json: &Value,
        at_limit: bool,
    ) -> Result<(Vec<Block>, StopReason), String> {
        let (mut content, said, field) = match self.dialect {
            Dialect::Messages => {
                (anthropic::content(body, json)?, body.stop_reason.id(), "stop_reason")
            }
            Dialect::Responses => {
                let (content, said) = responses::content(body, json)?;
                (content, said, "status")
            }
            Dialect::Chat => {
                let said = body.choices.items().next().and_then(Choice::stop_reason);
                (openai::content(body, json)?, said, "finish_reason")
            }
        };
        // OpenAI's arguments were JSON inside a string, which the first pass could not see into.
        for block in &mut content {
            if let Block::ToolUse(call) = block {
                self.hide_key(&mut call.input);
            }
        }
        let stop_reason = turn::stop_reason(said.as_deref(), &content, at_limit);
        Ok((content, stop_reason.ok_or_else(|| format!("it has no `content` and no `{field}`"))?))
    }

    /// On the parsed value, because JSON has many ways to spell one text.
    pub(super) fn hide_key(&self, value: &mut Value) {
        let hide = |text| hide_secrets(text, self.secrets.iter().filter_map(ApiKey::secret));
        *value = map_strings(value.take(), &hide);
    }
}

impl Model for Client {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        let whole = context.time_left().map_or(self.timeout, |left| left.min(self.timeout));
        let timeouts = Timeouts { whole, idle: self.settings.idle_timeout };
        let (dialect, model) = (self.dialect, &*self.settings.model);
        let target = Target { dialect, model, own_ids: &self.own_ids };
        let adapted = Adapted::new(request, &target);
        let exchange = Exchange { client: self, context };
        let mut reply = exchange.send(&self.request(&adapted), timeouts)?;
        adapted.restore(&mut reply.content);
        turn::fill_ids(&mut reply.content, request.messages.len());

        let new = Message::assistant(reply.content.clone());
        let earlier = request.messages.iter().flat_map(Message::tool_uses);
        let calls = earlier.filter(|call| self.own_ids.contains(&call.id)).chain(new.tool_uses());
        self.own_ids =
            calls.map(|call| call.id.clone()).filter(|id| !target.allows_id(id)).collect();
        Ok(reply)
    }

    fn id(&self) -> &str {
        &self.settings.model
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("url", self.endpoint.url())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
