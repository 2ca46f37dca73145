//! Tokens, counted by the rate that they are billed at.

use std::ops::Add;

use serde::{Deserialize, Deserializer, Serialize};

/// The tokens of one model call, or of many. Each token is in exactly one field.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Read, and neither from the cache nor into it.
    pub input: u64,
    /// Written by the model.
    pub output: u64,
    /// Read from the cache.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "null_as_default")]
    pub cache_read: u64,
    /// Read, and cached for five minutes.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "null_as_default")]
    pub cache_write_5m: u64,
    /// Read, and cached for an hour, or at OpenAI for twelve.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "null_as_default")]
    pub cache_write_1h: u64,
    /// Whether any of this was estimated from characters, rather than reported by a provider.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "null_as_default")]
    pub estimated: bool,
}

impl Usage {
    /// Reported tokens, with no cache.
    pub fn new(input: u64, output: u64) -> Self {
        Self { input, output, ..Self::default() }
    }

    /// Tokens written to the cache, for either time.
    pub fn cache_write(&self) -> u64 {
        self.cache_write_5m.saturating_add(self.cache_write_1h)
    }

    /// Everything that the model read, cached or not.
    pub fn prompt(&self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write())
    }

    /// Everything read and written.
    pub fn total(&self) -> u64 {
        self.prompt().saturating_add(self.output)
    }

    /// The tokens of `runs` such runs.
    pub fn times(self, runs: u64) -> Self {
        self.combine(self, |tokens, _| tokens.saturating_mul(runs))
    }

    fn combine(self, other: Self, each: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            input: each(self.input, other.input),
            output: each(self.output, other.output),
            cache_read: each(self.cache_read, other.cache_read),
            cache_write_5m: each(self.cache_write_5m, other.cache_write_5m),
            cache_write_1h: each(self.cache_write_1h, other.cache_write_1h),
            estimated: self.estimated || other.estimated,
        }
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, u64::saturating_add)
    }
}

sum_by_adding!(Usage);

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Providers send `null` for a cache that was not used, and other writers pass it on.
fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Deserialize<'de>,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
