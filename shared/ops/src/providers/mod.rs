//! Real models: clients for Anthropic's Messages API, and OpenAI's Responses and chat completions.
//!
//! A [`Client`] is a [`Model`](reservo::agent::Model), so it fits any agent. It makes one attempt
//! a turn; retries come from the same wrapper that tools use.
//!
//! ```no_run
//! use reservo::{ModelExt, Monitor};
//! use reservo::agent::{Agent, Toolbox};
//! use reservo::cost::PriceList;
//! use reservo_ops::providers::{Client, Provider};
//!
//! let provider = Provider::OpenAi;
//! let client = Client::builder(provider, "local")
//!     .base_url("http://127.0.0.1:8080/v1")
//!     .key(provider.key_from_env()?)
//!     .build()?;
//! let mut model = client.with_retries(provider.retry_policy());
//!
//! let agent = Agent::new(Toolbox::new());
//! let observed = Monitor::new(PriceList::new("none")).run(&agent, "Hola", &mut model);
//! println!("{}", observed.result?.text());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adapt;
mod anthropic;
mod builder;
mod client;
mod exchange;
mod failure;
mod key;
mod listener;
mod openai;
mod recorder;
mod responses;
mod turn;

use std::env;
use std::time::Duration;

use reservo::resilience::{Backoff, Jitter, RetryPolicy};
use serde_json::{Map, Value};

pub use crate::http::SocksProxy;
pub use builder::ClientBuilder;
pub use client::Client;
pub use key::ApiKey;
pub use recorder::Recorder;

/// The API that a server speaks, whoever runs it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Provider {
    /// Anthropic's Messages API, which llama.cpp serves too
    Anthropic,
    /// OpenAI's, which llama.cpp, gateways and many others serve too
    #[cfg_attr(feature = "cli", value(name = "openai"))]
    OpenAi,
}

/// Which of OpenAI's two APIs to speak.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum OpenAiApi {
    /// Chat completions, which every compatible server has
    Chat,
    /// The Responses API, without which OpenAI's newer models call no tools
    Responses,
}

impl Provider {
    /// The environment variable in which the provider's own SDK looks for a key.
    pub fn key_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::OpenAi => "OPENAI_API_KEY",
        }
    }

    /// The key in [that variable](Self::key_variable), unless it is unset or blank.
    pub fn key_from_env(self) -> Result<Option<ApiKey>, ConfigError> {
        variable(self.key_variable()).map(|key| ApiKey::new(&key)).transpose()
    }

    /// The [bearer token](ClientBuilder::auth_token) in `ANTHROPIC_AUTH_TOKEN`, for that provider.
    pub fn auth_token_from_env(self) -> Result<Option<ApiKey>, ConfigError> {
        let token = variable("ANTHROPIC_AUTH_TOKEN").filter(|_| self == Self::Anthropic);
        token.map(|token| ApiKey::new(&token)).transpose()
    }

    /// The environment variable in which the provider's own SDK looks for a base URL.
    pub fn base_url_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::OpenAi => "OPENAI_BASE_URL",
        }
    }

    /// The rules of the provider's own SDK: 3 attempts, and waits that double from 0.5 s less up to
    /// a quarter. The longest `Retry-After` that is waited for is our own limit: 60 s for Anthropic
    /// and 120 s for OpenAI.
    pub fn retry_policy(self) -> RetryPolicy {
        Backoff::new(Duration::from_millis(500), 2.0, Duration::from_secs(8))
            .and_then(|backoff| RetryPolicy::new(3, backoff.jitter(Jitter::Quarter)))
            .expect("these settings are valid")
            .longest_hint(self.longest_wait())
    }

    pub(crate) fn longest_wait(self) -> Duration {
        match self {
            Self::Anthropic => Duration::from_secs(60),
            Self::OpenAi => Duration::from_secs(120),
        }
    }

    fn hosted_url(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
        }
    }

    fn base_url_rule(self) -> &'static str {
        match self {
            Self::Anthropic => "for Anthropic's API it does not end in /v1",
            Self::OpenAi => "for OpenAI's API it ends in /v1",
        }
    }
}

/// The value of an environment variable, unless it is unset or blank.
fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().into_owned();
    (!value.trim().is_empty()).then_some(value)
}

/// Why there can be no client. Nothing was sent.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The provider's own servers answer nobody without a key.
    #[error("no API key: set {}, or give the base URL of a local server", .0.key_variable())]
    MissingKey(Provider),
    /// The key cannot go in a header.
    #[error("the API key is blank, or holds a space or a character outside ASCII: copy it again")]
    MalformedKey,
    /// The base URL is not one, for this reason.
    #[error("the base URL cannot be used: {0}")]
    BaseUrl(&'static str),
    /// The file of trusted certificates cannot be read.
    #[error("{0}. Name a PEM file of the certificates to trust")]
    Certificates(std::io::Error),
    /// A header cannot be sent. It is not repeated, as it may hold a key.
    #[error("a header has a character that none may have: write it as in `X-Team: bookings`")]
    Header,
    /// The environment names a SOCKS proxy.
    #[error(transparent)]
    Proxy(#[from] SocksProxy),
    /// [`ClientBuilder::api`] was set for a provider that has only one.
    #[error("chat and responses are OpenAI's APIs: choose that provider, or no API")]
    NoSuchApi,
}

/// The shape of requests and replies.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Dialect {
    Messages,
    Chat,
    Responses,
}

impl Dialect {
    fn path(self) -> &'static str {
        match self {
            Self::Messages => "/v1/messages",
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
        }
    }
}

/// What a turn asks of the model, beside the conversation.
#[derive(Debug, Clone)]
struct Settings {
    model: String,
    /// Where messages say that the key comes from.
    key_variable: &'static str,
    max_tokens: u32,
    /// The longest silence in a stream, if the reply is to be one.
    idle_timeout: Option<Duration>,
    /// Fields of the request that are set, or removed if they are `null`.
    params: Map<String, Value>,
}

impl Settings {
    fn new(model: String, key_variable: &'static str) -> Self {
        Self { model, key_variable, max_tokens: 4096, idle_timeout: None, params: Map::new() }
    }
}
