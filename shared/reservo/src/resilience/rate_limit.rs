//! The rules of a rate limit: two token buckets, one for requests and one for a model's tokens.
//!
//! A bucket is kept as the moment at which it will be full again, which is the generic cell rate
//! algorithm (GCRA). To take from it moves that moment on. Nothing has to refill it, and a caller
//! can take what has not yet dripped in, and so learn how long to wait for it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{SettingError, require_nonzero};
use crate::clock::{Timestamp, later};
use crate::values::Usage;

const MINUTE: Duration = Duration::from_secs(60);

/// What a provider allows in a minute.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RateLimit {
    requests: Option<u64>,
    pub(super) tokens: Option<u64>,
    burst: Duration,
    pub(super) longest_wait: Duration,
    counts_cache_reads: bool,
}

impl RateLimit {
    /// So many requests and tokens a minute, read and written; `None` is no limit. A whole minute's
    /// allowance can go at once, and a request waits for a minute at most.
    pub fn per_minute(requests: Option<u64>, tokens: Option<u64>) -> Result<Self, SettingError> {
        if requests == Some(0) || tokens == Some(0) {
            return Err(SettingError::NoAllowance);
        }
        Ok(Self { requests, tokens, burst: MINUTE, longest_wait: MINUTE, counts_cache_reads: true })
    }

    /// Lets only this much time's allowance go at once. A provider may enforce 60 requests a minute
    /// as one a second. A request that needs more than the burst goes when the bucket is full.
    pub fn burst(self, burst: Duration) -> Result<Self, SettingError> {
        Ok(Self { burst: require_nonzero("burst", burst)?, ..self })
    }

    /// Refuses a request that would have to wait longer than this.
    pub fn longest_wait(self, longest_wait: Duration) -> Self {
        Self { longest_wait, ..self }
    }

    /// Leaves out the tokens that are read from the cache, as Anthropic does. OpenAI counts them.
    pub fn without_cache_reads(self) -> Self {
        Self { counts_cache_reads: false, ..self }
    }

    /// The tokens of a call that count against this limit.
    pub(super) fn counted(&self, usage: Usage) -> u64 {
        usage.total().saturating_sub(if self.counts_cache_reads { 0 } else { usage.cache_read })
    }
}

/// All that a limiter remembers. A store keeps it as it serialises; the default is two full buckets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct RateLimitState {
    requests_full_at: Timestamp,
    tokens_full_at: Timestamp,
    /// The latest time that any caller's clock has shown.
    latest: Timestamp,
    /// When the last request in the queue starts.
    last_start: Timestamp,
    /// All that settlements have ever given back.
    refunded: Duration,
}

/// What one request took.
#[derive(Debug, Clone, Copy)]
pub(super) struct Taken {
    pub wait: Duration,
    tokens: u64,
    /// These two as they were just afterwards.
    tokens_full_at: Timestamp,
    refunded: Duration,
}

impl RateLimitState {
    /// Takes a request and `tokens`, and gives the wait until they may be used. If that is over
    /// `patience`, it takes nothing.
    pub(super) fn reserve(
        &mut self,
        limit: &RateLimit,
        tokens: u64,
        patience: Duration,
        now: Timestamp,
    ) -> Result<Taken, Duration> {
        self.follow_clock(now);
        let mut buckets = [
            (&mut self.requests_full_at, refill_time(1, limit.requests)),
            (&mut self.tokens_full_at, refill_time(tokens, limit.tokens)),
        ];
        let waits = buckets.iter().filter_map(|(full_at, cost)| {
            let room = limit.burst.saturating_sub((*cost)?);
            Some(until(**full_at, now).saturating_sub(room))
        });
        let wait = waits.max().unwrap_or_default();
        if wait > patience {
            return Err(wait);
        }
        // Both are charged as of the start, or requests that queued for tokens would leave in a crowd.
        let start = later(now, wait);
        for (full_at, cost) in &mut buckets {
            if let Some(cost) = cost {
                **full_at = later(start.max(**full_at), *cost);
            }
        }
        self.last_start = self.last_start.max(start);
        Ok(Taken { wait, tokens, tokens_full_at: self.tokens_full_at, refunded: self.refunded })
    }

    /// Corrects the tokens from what was `taken` to what was `used`.
    pub(super) fn settle(&mut self, limit: &RateLimit, taken: Taken, used: u64, now: Timestamp) {
        let Some(difference) = refill_time(taken.tokens.abs_diff(used), limit.tokens) else {
            return;
        };
        if used > taken.tokens {
            self.tokens_full_at = later(self.tokens_full_at.max(now), difference);
            return;
        }
        // Time and other refunds may have filled the hole that this request left, and others may
        // have spent that. To give it back again would let more than a full bucket go at once.
        let hole = until(taken.tokens_full_at, now.max(self.last_start))
            .saturating_sub(self.refunded.saturating_sub(taken.refunded));
        let refund = difference.min(hole);
        self.tokens_full_at = earlier(self.tokens_full_at, refund);
        self.refunded = self.refunded.saturating_add(refund);
    }

    /// Machines' clocks differ a little, and the one that is behind only waits longer. A step back
    /// of over a minute moves the buckets too, or a step of an hour would stop all calls for an hour.
    fn follow_clock(&mut self, now: Timestamp) {
        let behind = until(self.latest, now);
        if behind > MINUTE {
            for moment in [
                &mut self.requests_full_at,
                &mut self.tokens_full_at,
                &mut self.latest,
                &mut self.last_start,
            ] {
                *moment = earlier(*moment, behind);
            }
        }
        self.latest = self.latest.max(now);
    }
}

/// How long `amount` takes to drip in, if there is a limit.
fn refill_time(amount: u64, per_minute: Option<u64>) -> Option<Duration> {
    let nanos = u128::from(amount) * MINUTE.as_nanos() / u128::from(per_minute?);
    Some(Duration::from_nanos(u64::try_from(nanos).unwrap_or(u64::MAX)))
}

fn until(moment: Timestamp, now: Timestamp) -> Duration {
    moment.duration_since(now).try_into().unwrap_or_default()
}

fn earlier(moment: Timestamp, duration: Duration) -> Timestamp {
    moment.checked_sub(duration).unwrap_or(Timestamp::MIN)
}
