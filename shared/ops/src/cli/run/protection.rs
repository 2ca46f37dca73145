//! The options that stand between a run and a model that is busy or down.

use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use reservo::ModelExt;
use reservo::agent::{Context, Model, ModelError, Reply, Request};
use reservo::resilience::{
    Breaker, BreakerPolicy, RateLimit, RateLimiter, RetryAfter, SharedStore,
};

use super::progress::Progress;
use crate::cli::values::time_limit;
use crate::providers::{Client, OpenAiApi, Provider};

#[derive(clap::Args)]
#[command(next_help_heading = "When the model is busy or down")]
#[group(id = "protection")]
#[command(group(clap::ArgGroup::new("rate").multiple(true)))]
pub struct Args {
    /// Pace the model to this many requests, over all runs that share the state or the store
    #[arg(long, value_name = "N", requires = "provider", group = "rate", value_parser = clap::value_parser!(u64).range(1..))]
    requests_per_minute: Option<u64>,
    /// Pace the model to this many tokens, read and written
    #[arg(long, value_name = "N", requires = "provider", group = "rate", value_parser = clap::value_parser!(u64).range(1..))]
    tokens_per_minute: Option<u64>,
    /// How much time's allowance may go at once; 1s paces evenly [default: 1m]
    #[arg(long, value_name = "TIME", requires = "rate", value_parser = time_limit)]
    burst: Option<Duration>,
    /// After 3 failures in a row, leave the model alone for 30 s. A fallback turns this on
    #[arg(long, requires = "provider")]
    model_breaker: bool,
    /// Ask this model when the first is busy or down
    #[arg(long, value_name = "ID", requires = "provider")]
    pub fallback_model: Option<String>,
    /// The fallback's API [default: the first's]
    #[arg(long, value_name = "API", requires = "fallback_model")]
    pub fallback_provider: Option<Provider>,
    /// The fallback's server [default: the first's, or its provider's own]. It is never sent the
    /// first's key: give it one in RESERVO_FALLBACK_KEY
    #[arg(long, value_name = "URL", requires = "fallback_model")]
    pub fallback_base_url: Option<String>,
    /// Which of OpenAI's APIs the fallback speaks
    #[arg(long, value_name = "API", requires = "fallback_model")]
    pub fallback_api: Option<OpenAiApi>,
}

impl Args {
    /// `first` with retries, and with whichever of the other wrappers were asked for.
    pub fn wrap(
        &self,
        first: Client,
        second: Option<Client>,
        store: &SharedStore,
        progress: &Progress,
    ) -> anyhow::Result<Box<dyn Model>> {
        let (id, provider) = (first.id().to_owned(), first.provider());
        let (max_tokens, timeout) = (u64::from(first.max_tokens()), first.timeout());
        let mut model = with_shared_waits(first, store).boxed();
        if let Some(limit) = self.rate_limit(provider, max_tokens)? {
            let limiter = RateLimiter::new(&id, limit).store(store.clone());
            model = model.with_rate_limit(Arc::new(limiter), max_tokens).boxed();
        }
        if self.model_breaker || second.is_some() {
            let policy = BreakerPolicy::default().probe_lease(timeout)?;
            model =
                model.with_breaker(Breaker::for_model(&id, policy).store(store.clone())).boxed();
        }
        let model = model.with_retries(provider.retry_policy());
        let Some(second) = second else { return Ok(model.boxed()) };
        let first = Announced {
            model,
            next: second.id().to_owned(),
            progress: progress.clone(),
            has_warned: false,
        };
        let policy = second.provider().retry_policy();
        Ok(first.with_fallback(with_shared_waits(second, store).with_retries(policy)).boxed())
    }

    fn rate_limit(&self, provider: Provider, max_tokens: u64) -> anyhow::Result<Option<RateLimit>> {
        if self.requests_per_minute.or(self.tokens_per_minute).is_none() {
            return Ok(None);
        }
        ensure!(
            self.tokens_per_minute.is_none_or(|tokens| tokens > max_tokens),
            "each request reserves its input and the {max_tokens} tokens that it may write, which is \
             more than --tokens-per-minute: lower --max-tokens"
        );
        let mut limit = RateLimit::per_minute(self.requests_per_minute, self.tokens_per_minute)?;
        if let Some(burst) = self.burst {
            limit = limit.burst(burst)?;
        }
        Ok(Some(if provider == Provider::Anthropic { limit.without_cache_reads() } else { limit }))
    }
}

fn with_shared_waits(client: Client, store: &SharedStore) -> impl Model + use<> {
    let shared = RetryAfter::new(&client.address()).longest_wait(client.provider().longest_wait());
    client.with_retry_after(shared.store(store.clone()))
}

/// Says once why the first model is passed over. The log has only the kind of its error.
struct Announced<M> {
    model: M,
    next: String,
    progress: Progress,
    has_warned: bool,
}

impl<M: Model> Model for Announced<M> {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        self.model.reply(request, context).inspect_err(|error| {
            if error.is_unavailable() && !context.is_out_of_time() && !self.has_warned {
                self.has_warned = true;
                self.progress.warn(&format!("falling back to {}: {error}", self.next));
            }
        })
    }

    fn id(&self) -> &str {
        self.model.id()
    }
}
