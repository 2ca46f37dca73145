//! The settings of a client.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{HeaderMap, HeaderName, HeaderValue};

use super::{
    ApiKey, Client, ConfigError, Dialect, OpenAiApi, Provider, Settings, anthropic, variable,
};
use crate::http::{Endpoint, Tls, Url};

/// The settings of a [`Client`].
#[derive(Debug, Clone)]
#[must_use = "call `build` to get the client"]
pub struct ClientBuilder {
    provider: Provider,
    settings: Settings,
    key: Option<ApiKey>,
    timeout: Duration,
    auth_token: Option<ApiKey>,
    api: Option<OpenAiApi>,
    /// `None` stands for one that cannot be sent.
    headers: Vec<Option<(HeaderName, HeaderValue)>>,
    base_url: Result<Url, &'static str>,
    certificates: Option<PathBuf>,
}

impl ClientBuilder {
    pub(super) fn new(provider: Provider, model: String) -> Self {
        let from_env = variable(provider.base_url_variable());
        Self {
            provider,
            settings: Settings::new(model, provider.key_variable()),
            key: None,
            timeout: Duration::from_secs(120),
            auth_token: None,
            api: None,
            headers: Vec::new(),
            base_url: from_env.as_deref().unwrap_or(provider.hosted_url()).parse(),
            certificates: None,
        }
    }

    /// Sets the server, written as for the provider's SDK: OpenAI's base URL ends in `/v1`, and
    /// Anthropic's does not. A query is kept. The default is the one in
    /// [the provider's variable](Provider::base_url_variable), or else its own.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: url.into().parse(), ..self }
    }

    /// Sets the key. A local server needs none.
    pub fn key(self, key: impl Into<Option<ApiKey>>) -> Self {
        Self { key: key.into(), ..self }
    }

    pub(crate) fn key_variable(mut self, variable: &'static str) -> Self {
        self.settings.key_variable = variable;
        self
    }

    /// Sets the most tokens that one turn may write. The default is 4,096.
    pub fn max_tokens(mut self, max_tokens: u32) -> Self {
        self.settings.max_tokens = max_tokens;
        self
    }

    /// Sets the temperature. By default none is sent, as some models refuse any.
    pub fn temperature(self, temperature: f64) -> Self {
        self.param("temperature", temperature.into())
    }

    /// Sets how long one request may take in all. The default is 120 s. A run's deadline cuts it
    /// shorter.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Streams each reply to the run's [listener](reservo::agent::Context::on_delta). A stream that
    /// is silent for `idle_timeout`, before its first byte too, has broken.
    pub fn stream(mut self, idle_timeout: Duration) -> Self {
        self.settings.idle_timeout = Some(idle_timeout);
        self
    }

    /// Trusts the certificates in this PEM file, instead of the system's.
    pub fn certificates(self, file: impl Into<PathBuf>) -> Self {
        Self { certificates: Some(file.into()), ..self }
    }

    /// Sets a token that is sent as `Authorization: Bearer`, as gateways to Anthropic's API ask.
    pub fn auth_token(self, token: impl Into<Option<ApiKey>>) -> Self {
        Self { auth_token: token.into(), ..self }
    }

    /// Chooses between OpenAI's APIs. The default is Responses for OpenAI's own host, and chat
    /// completions for any other.
    pub fn api(self, api: impl Into<Option<OpenAiApi>>) -> Self {
        Self { api: api.into(), ..self }
    }

    /// Sets a field of every request, or removes it if `value` is `null`.
    pub fn param(mut self, name: impl Into<String>, value: Value) -> Self {
        self.settings.params.insert(name.into(), value);
        self
    }

    /// Sets a header of every request.
    pub fn header(mut self, name: impl Into<String>, value: impl AsRef<str>) -> Self {
        let name = HeaderName::try_from(name.into().trim()).ok();
        self.headers.push(name.zip(sensitive(value.as_ref().trim())));
        self
    }

    /// Checks the settings. It sends nothing.
    pub fn build(self) -> Result<Client, ConfigError> {
        let provider = self.provider;
        let base_url = self.base_url.clone().map_err(ConfigError::BaseUrl)?;
        let hosted_url: Url = provider.hosted_url().parse().map_err(ConfigError::BaseUrl)?;
        // OpenAI has a host for each region, such as eu.api.openai.com.
        let is_hosted = format!(".{}", base_url.host().to_lowercase())
            .ends_with(&format!(".{}", hosted_url.host()));
        let dialect = match (provider, self.api) {
            (Provider::Anthropic, None) => Dialect::Messages,
            (Provider::Anthropic, Some(_)) => return Err(ConfigError::NoSuchApi),
            (Provider::OpenAi, Some(OpenAiApi::Responses)) => Dialect::Responses,
            (Provider::OpenAi, None) if is_hosted => Dialect::Responses,
            (Provider::OpenAi, _) => Dialect::Chat,
        };
        let headers = self.all_headers()?;
        let secrets = secrets(&headers, &base_url);
        if secrets.is_empty() && is_hosted {
            return Err(ConfigError::MissingKey(provider));
        }
        let tls = match &self.certificates {
            Some(file) => Tls::default().trust(file).map_err(ConfigError::Certificates)?,
            None => Tls::default(),
        };
        let endpoint = Endpoint::new(base_url.join(dialect.path()), headers, tls)?;
        let Self { settings, timeout, .. } = self;
        Ok(Client {
            provider,
            dialect,
            settings,
            secrets,
            timeout,
            endpoint,
            own_ids: HashSet::new(),
        })
    }

    fn all_headers(&self) -> Result<HeaderMap, ConfigError> {
        let mut headers = HeaderMap::new();
        headers.insert("content-type", HeaderValue::from_static("application/json"));
        if self.provider == Provider::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static(anthropic::VERSION));
        }
        let bearer = |key: &ApiKey| ("authorization", format!("Bearer {}", key.expose()));
        let key = self.key.as_ref().map(|key| match self.provider {
            Provider::Anthropic => ("x-api-key", key.expose().to_owned()),
            Provider::OpenAi => bearer(key),
        });
        for (name, value) in key.into_iter().chain(self.auth_token.as_ref().map(bearer)) {
            headers.insert(name, sensitive(&value).ok_or(ConfigError::MalformedKey)?);
        }
        for header in &self.headers {
            let (name, value) = header.clone().ok_or(ConfigError::Header)?;
            headers.insert(name, value);
        }
        Ok(headers)
    }
}

/// A header's value that `Debug` does not show.
fn sensitive(value: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(value).ok()?;
    value.set_sensitive(true);
    Some(value)
}

/// The values of the headers and parameters whose names say that they hold credentials.
fn secrets(headers: &HeaderMap, url: &Url) -> Vec<ApiKey> {
    let is_secret = |name: &str| {
        ["key", "auth", "token", "secret"].iter().any(|it| name.to_lowercase().contains(it))
    };
    let headers =
        headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
    let secret = headers.chain(url.parameters()).filter(|(name, _)| is_secret(name));
    secret.filter_map(|(_, value)| ApiKey::new(value.rsplit(' ').next()?).ok()).collect()
}
