//! An API key, kept out of everything that is written.

use std::fmt;

use reservo::log::{Content, REDACTED};

use super::ConfigError;

/// A shorter key is the placeholder that some local servers ask for, such as `ollama` or `x`.
/// To hide that would garble the model's words, and keep no secret.
const SHORTEST_SECRET: usize = 8;

/// A provider's key. It has no `Display`, and its `Debug` shows none of it.
#[derive(Clone)]
pub struct ApiKey(String);

impl ApiKey {
    /// This key, without the space or line end that pasting leaves around it.
    pub fn new(key: &str) -> Result<Self, ConfigError> {
        let key = key.trim();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(ConfigError::MalformedKey);
        }
        Ok(Self(key.to_owned()))
    }

    /// `content`, with this key hidden as well.
    pub fn hidden_from(&self, content: Content) -> Content {
        content.hide_secret(self.secret().unwrap_or_default())
    }

    pub(super) fn expose(&self) -> &str {
        &self.0
    }

    /// Where the end of `text` may be the start of this key, or else its length.
    pub(super) fn may_start_at(&self, text: &str) -> usize {
        let secret = self.secret().unwrap_or_default();
        let longest = (1..secret.len()).rfind(|&length| text.ends_with(&secret[..length]));
        text.len() - longest.unwrap_or(0)
    }

    /// The key, if it is long enough to be one.
    pub(super) fn secret(&self) -> Option<&str> {
        (self.0.len() >= SHORTEST_SECRET).then_some(&self.0)
    }
}

impl fmt::Debug for ApiKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ApiKey({REDACTED})")
    }
}
