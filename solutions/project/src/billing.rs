//! The HTTP client of Nexo's billing server. It never retries. Its job is to say which of three
//! things a failure was, because everything above decides by that.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use nexo::billing::Route;
use reservo::agent::{Context, IdempotencyKey, ToolError};
use reservo::resilience::{RetryAfter, parse_retry_after};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::http::Response;
use ureq::{Body, Timeout};

#[derive(Clone)]
pub struct Billing {
    http: ureq::Agent,
    url: String,
    timeout: Duration,
    /// p9. Here and not in a tool, because a tool and the policy both look customers up.
    waits: Arc<HashMap<Route, RetryAfter>>,
}

/// The server's `message` is left out: it can quote a card number.
#[derive(Deserialize)]
struct Refusal {
    code: String,
}

impl Billing {
    pub fn new(url: &str, timeout: Duration) -> Self {
        let config = ureq::Agent::config_builder()
            // A 404 then arrives as a response with a body, and not as a bare error.
            .http_status_as_error(false)
            .proxy(None)
            .timeout_global(Some(timeout))
            // Apart, so that a connection that was never made is not taken for a lost reply.
            .timeout_connect(Some(timeout / 2));
        let waits = Route::ALL.map(|route| (route, RetryAfter::new(&format!("{route:?}"))));
        let waits = Arc::new(waits.into());
        Self { http: config.build().into(), url: url.to_owned(), timeout, waits }
    }

    pub fn get<T: DeserializeOwned>(
        &self,
        route: Route,
        path: &str,
        context: &Context,
    ) -> Result<T, ToolError> {
        let timeout = context.time_left().map_or(self.timeout, |left| left.min(self.timeout));
        let request = self.http.get(format!("{}{path}", self.url));
        self.send(route, context, || request.config().timeout_global(Some(timeout)).build().call())
    }

    /// A write cannot be sent without its key.
    pub fn post(
        &self,
        route: Route,
        path: &str,
        body: &impl Serialize,
        key: &IdempotencyKey,
        context: &Context,
    ) -> Result<Value, ToolError> {
        let request = self.http.post(format!("{}{path}", self.url));
        let request = request.header("Idempotency-Key", key.as_str());
        let request = request.content_type("application/json");
        self.send(route, context, || request.send(json!(body).to_string()))
    }

    fn send<T: DeserializeOwned>(
        &self,
        route: Route,
        context: &Context,
        request: impl FnOnce() -> Result<Response<Body>, ureq::Error>,
    ) -> Result<T, ToolError> {
        // p9: a `Retry-After` holds for every run, and whatever status it came with.
        let shared = &self.waits[&route];
        let left = shared.left(context);
        if !left.is_zero() {
            let message = "the server has asked for a pause".to_owned();
            return Err(ToolError::Transient { message, retry_after: Some(left) });
        }
        let response = request().map_err(transport_error)?;
        let header = response.headers().get("Retry-After").and_then(|value| value.to_str().ok());
        let retry_after = header.and_then(|text| parse_retry_after(text, context.clock().now()));
        if let Some(wait) = retry_after {
            shared.set(wait, context);
        }
        read(response, retry_after)
    }
}

fn read<T: DeserializeOwned>(
    mut response: Response<Body>,
    retry_after: Option<Duration>,
) -> Result<T, ToolError> {
    let status = response.status().as_u16();
    match status {
        200..=299 => {
            // The work is done, and only its receipt may be lost.
            let text = response.body_mut().read_to_string().map_err(unknown)?;
            serde_json::from_str(&text).map_err(unknown)
        }
        // This server promises that these did nothing. Read what yours promises.
        429 | 503 => Err(ToolError::Transient { message: format!("HTTP {status}"), retry_after }),
        400..=499 => {
            let refusal = serde_json::from_reader::<_, Refusal>(response.body_mut().as_reader());
            Err(ToolError::Business(refusal.map_or(format!("HTTP {status}"), |r| r.code)))
        }
        _ => Err(unknown(format!("HTTP {status}"))),
    }
}

/// Names the few errors that come before anything is sent. Any other is unknown, the safe default.
fn transport_error(error: ureq::Error) -> ToolError {
    let was_not_sent = match &error {
        ureq::Error::Io(io) => io.kind() == ErrorKind::ConnectionRefused,
        ureq::Error::Timeout(step) => matches!(step, Timeout::Resolve | Timeout::Connect),
        ureq::Error::HostNotFound | ureq::Error::ConnectionFailed => true,
        _ => false,
    };
    if was_not_sent { ToolError::transient(error.to_string()) } else { unknown(error) }
}

fn unknown(why: impl ToString) -> ToolError {
    ToolError::OutcomeUnknown(why.to_string())
}
