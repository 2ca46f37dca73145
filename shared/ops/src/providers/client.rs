//! One turn over HTTP.

use std::fmt;
use std::time::Duration;

use reservo::agent::{Block, Context, Model, ModelError, Reply, Request, StopReason};
use reservo::log::ExtraUsage;
use serde_json::Value;

use super::failure::Diagnosis;
use super::{ApiKey, ClientBuilder, Provider, Settings, anthropic, openai, responses, turn};
use crate::http::Endpoint;
use crate::wire::billed::Billed;
use crate::wire::body::{Body, Choice};
use crate::wire::error::ApiError;

/// A model behind a provider's API. [The module's example](super) builds one.
///
/// Replies are not streamed, and are read up to 16 MiB. A redirect is never followed. If a server
/// repeats the key, in a reply or in an error, `[redacted]` takes its place.
#[derive(Clone)]
pub struct Client {
    pub(super) provider: Provider,
    pub(super) dialect: Dialect,
    pub(super) settings: Settings,
    /// The key, and any other credentials in the headers.
    pub(super) secrets: Vec<ApiKey>,
    pub(super) timeout: Duration,
    pub(super) endpoint: Endpoint,
}

/// The shape of requests and replies.
#[derive(Clone, Copy)]
pub(super) enum Dialect {
    Messages,
    Chat,
    Responses,
}

impl Dialect {
    pub fn path(self) -> &'static str {
        match self {
            Self::Messages => "/v1/messages",
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
        }
    }
}

impl Client {
    /// Begins a client for the model with this id.
    pub fn builder(provider: Provider, model: impl Into<String>) -> ClientBuilder {
        ClientBuilder::new(provider, model.into())
    }

    pub(crate) fn secrets(&self) -> &[ApiKey] {
        &self.secrets
    }

    /// Whether its key would cross a network unencrypted.
    pub(crate) fn exposes_key(&self) -> bool {
        !self.secrets.is_empty() && self.endpoint.url().is_exposed()
    }

    fn request(&self, request: &Request<'_>) -> Value {
        let mut body = match self.dialect {
            Dialect::Messages => anthropic::request(&self.settings, request),
            Dialect::Chat => openai::request(&self.settings, request, self.endpoint.url().host()),
            Dialect::Responses => responses::request(&self.settings, request),
        };
        if let Value::Object(fields) = &mut body {
            fields.extend(self.settings.params.clone());
            fields.retain(|_, value| !value.is_null());
        }
        body
    }

    /// A body as JSON, or as one string if it is not JSON, with the key hidden.
    fn parse(&self, body: &[u8]) -> Value {
        let mut value =
            serde_json::from_slice(body).unwrap_or_else(|_| String::from_utf8_lossy(body).into());
        self.hide_key(&mut value);
        value
    }

    /// What the model wrote and why it stopped, or the field that is at fault.
    fn turn(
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

    fn hide_key(&self, value: &mut Value) {
        self.secrets.iter().for_each(|secret| secret.hide_in_json(value));
    }
}

impl Model for Client {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        context.note_model(&self.settings.model);
        let url = self.endpoint.url();
        let body = self.request(request);
        let diagnosis = Diagnosis {
            provider: self.provider,
            url,
            model: &self.settings.model,
            key: self.secrets.first(),
        };

        let timeout = context.time_left().map_or(self.timeout, |left| left.min(self.timeout));
        let sent = self.endpoint.post(body.to_string().as_bytes(), timeout);
        let response = sent.map_err(|failure| diagnosis.no_reply(&failure))?;
        let body = self.parse(response.body());
        let refusal = |status| diagnosis.refusal(status, &response, &body, context.clock().now());
        if !response.status().is_success() {
            return Err(refusal(response.status().as_u16()));
        }

        let text = body.to_string();
        let shape: Body = body
            .is_object()
            .then(|| serde_json::from_str(&text).ok())
            .flatten()
            .unwrap_or_default();
        // The model that answered sets the price, and need not be the alias that was asked for.
        let model = shape.model.id().unwrap_or_else(|| self.settings.model.clone());
        let billed = shape.billed(&model).unwrap_or_else(Billed::unreadable);
        billed.extra_events(&model, 0).for_each(|extra| context.record(extra));
        if let Some(tier) = &billed.tier {
            context.note_tier(tier);
        }

        let at_limit =
            billed.usage.is_some_and(|usage| usage.output >= self.settings.max_tokens.into());
        let turn = match shape.api_error().and_then(ApiError::status) {
            Some(status) => Err(refusal(status)),
            None => {
                self.turn(&shape, &body, at_limit).map_err(|why| diagnosis.unreadable(&body, &why))
            }
        };
        // A reply that is no turn was paid for all the same.
        if let (Err(_), Some(usage)) = (&turn, billed.usage) {
            context.record(ExtraUsage::new(&model, usage).tier(billed.tier.clone()));
        }
        let (mut content, stop_reason) = turn?;
        turn::fill_ids(&mut content, request.messages.len());
        Ok(Reply { model, content, stop_reason, usage: billed.usage })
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
