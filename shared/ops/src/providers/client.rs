//! One turn over HTTP.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use reservo::agent::{Block, Context, Model, ModelError, Reply, Request, StopReason};
use reservo::log::ExtraUsage;
use serde_json::Value;
use ureq::http::{HeaderMap, HeaderValue};

use super::failure::Diagnosis;
use super::{ApiKey, ConfigError, Provider, Settings, anthropic, openai, turn};
use crate::http::{Endpoint, Tls, Url};
use crate::wire::billed::Billed;
use crate::wire::body::{Body, Choice};
use crate::wire::error::ApiError;

/// A model behind a provider's API. [The module's example](super) builds one.
///
/// Replies are not streamed, and are read up to 16 MiB. A redirect is never followed. If a server
/// repeats the key, in a reply or in an error, `[redacted]` takes its place.
#[derive(Clone)]
pub struct Client {
    provider: Provider,
    settings: Settings,
    key: Option<ApiKey>,
    timeout: Duration,
    endpoint: Endpoint,
}

/// The settings of a [`Client`].
#[derive(Debug, Clone)]
#[must_use = "call `build` to get the client"]
pub struct ClientBuilder {
    provider: Provider,
    settings: Settings,
    key: Option<ApiKey>,
    timeout: Duration,
    base_url: String,
    certificates: Option<PathBuf>,
}

impl ClientBuilder {
    /// Sets the server, written as for the provider's SDK: OpenAI's base URL ends in `/v1`, and
    /// Anthropic's does not. The default is the provider's own.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: url.into(), ..self }
    }

    /// Sets the key. A local server needs none.
    pub fn key(self, key: impl Into<Option<ApiKey>>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// Sets the most tokens that one turn may write. The default is 4,096.
    pub fn max_tokens(mut self, max_tokens: u32) -> Self {
        self.settings.max_tokens = max_tokens;
        self
    }

    /// Sets the temperature. By default none is sent, as some models refuse any.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.settings.temperature = Some(temperature);
        self
    }

    /// Sets how long one request may take in all. The default is 120 s. A run's deadline cuts it
    /// shorter.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Trusts the certificates in this PEM file, instead of Mozilla's list.
    pub fn certificates(self, file: impl Into<PathBuf>) -> Self {
        Self { certificates: Some(file.into()), ..self }
    }

    /// Checks the settings. It sends nothing.
    pub fn build(self) -> Result<Client, ConfigError> {
        let Self { provider, settings, key, timeout, base_url, certificates } = self;
        let base_url: Url = base_url.parse().map_err(ConfigError::BaseUrl)?;
        let hosted_url: Url = provider.hosted_url().parse().map_err(ConfigError::BaseUrl)?;
        if key.is_none() && base_url.host() == hosted_url.host() {
            return Err(ConfigError::MissingKey(provider));
        }
        let tls = match certificates {
            Some(file) => Tls::default().trust(&file).map_err(ConfigError::Certificates)?,
            None => Tls::default(),
        };
        let headers = headers(provider, key.as_ref())?;
        let endpoint = Endpoint::new(base_url.join(provider.path()), headers, tls);
        Ok(Client { provider, settings, key, timeout, endpoint })
    }
}

fn headers(provider: Provider, key: Option<&ApiKey>) -> Result<HeaderMap, ConfigError> {
    let mut headers = HeaderMap::new();
    headers.insert("content-type", HeaderValue::from_static("application/json"));
    if provider == Provider::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static(anthropic::VERSION));
    }
    if let Some(key) = key {
        let (name, value) = match provider {
            Provider::Anthropic => ("x-api-key", key.expose().to_owned()),
            Provider::OpenAi => ("authorization", format!("Bearer {}", key.expose())),
        };
        let mut value = HeaderValue::try_from(value).map_err(|_| ConfigError::MalformedKey)?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

impl Client {
    /// Begins a client for the model with this id.
    pub fn builder(provider: Provider, model: impl Into<String>) -> ClientBuilder {
        ClientBuilder {
            provider,
            settings: Settings { model: model.into(), max_tokens: 4096, temperature: None },
            key: None,
            timeout: Duration::from_secs(120),
            base_url: provider.hosted_url().to_owned(),
            certificates: None,
        }
    }

    /// Whether its key would cross a network unencrypted.
    pub(crate) fn exposes_key(&self) -> bool {
        self.key.is_some() && self.endpoint.url().is_exposed()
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
        let (mut content, said, field) = match self.provider {
            Provider::Anthropic => {
                (anthropic::content(body, json)?, body.stop_reason.id(), "stop_reason")
            }
            Provider::OpenAi => {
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
        if let Some(key) = &self.key {
            key.hide_in_json(value);
        }
    }
}

impl Model for Client {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        context.note_model(&self.settings.model);
        let url = self.endpoint.url();
        let body = match self.provider {
            Provider::Anthropic => anthropic::request(&self.settings, request),
            Provider::OpenAi => openai::request(&self.settings, request, url.host()),
        };
        let diagnosis = Diagnosis {
            provider: self.provider,
            url,
            model: &self.settings.model,
            key: self.key.as_ref(),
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
