//! One POST, with the limits that every request of ours has.

mod proxy;
mod tls;
mod url;

use std::io;
use std::time::Duration;

use ureq::http::{HeaderMap, Response};

pub use self::proxy::ProxyError;
pub use self::tls::Tls;
pub use self::url::Url;

/// The most of a reply that is read. A long turn of a model is a few hundred kilobytes.
const REPLY_LIMIT: u64 = 16 << 20;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// A longer wait is cut to this, so that adding it to the time cannot overflow.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

/// Where requests go, with the headers that each carries.
#[derive(Clone)]
pub struct Endpoint {
    url: Url,
    headers: HeaderMap,
    agent: ureq::Agent,
}

/// Why no whole reply came.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("cannot be reached ({0})")]
    Unreachable(String),
    #[error("did not answer within {0:.1?}")]
    TimedOut(Duration),
    #[error("closed the connection before its reply was complete")]
    Cut,
    #[error("could not be spoken to over TLS ({0})")]
    Tls(String),
    #[error("sent a reply of over {} MiB", REPLY_LIMIT >> 20)]
    TooLarge,
    #[error("did not answer in HTTP ({0})")]
    NotHttp(String),
}

impl Failure {
    /// Whether the same request might work later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::TimedOut(_) | Self::Cut)
    }

    fn new(error: ureq::Error, timeout: Duration) -> Self {
        use io::ErrorKind::*;
        use ureq::{Error, Timeout};
        match error {
            Error::Timeout(Timeout::Connect | Timeout::Resolve) => {
                Self::Unreachable("the connection timed out".to_owned())
            }
            Error::Timeout(_) => Self::TimedOut(timeout),
            Error::BodyExceedsLimit(_) => Self::TooLarge,
            Error::Rustls(_) | Error::Tls(_) => Self::Tls(error.to_string()),
            Error::Protocol(_) | Error::LargeResponseHeader(..) => Self::NotHttp(error.to_string()),
            Error::Io(error) => match error.kind() {
                // This is how rustls reports a certificate that it does not trust.
                InvalidData => Self::Tls(error.to_string()),
                UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe => Self::Cut,
                _ => Self::Unreachable(error.to_string()),
            },
            _ => Self::Unreachable(error.to_string()),
        }
    }
}

impl Endpoint {
    pub fn new(url: Url, headers: HeaderMap, tls: Tls) -> Result<Self, ProxyError> {
        let config = ureq::Agent::config_builder()
            .tls_config(tls.config(&url))
            .proxy(proxy::for_url(&url, |name| std::env::var(name).ok())?)
            // The headers hold a key, which must not follow a redirect to wherever it points.
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .user_agent(concat!("reservo/", env!("CARGO_PKG_VERSION")));
        Ok(Self { url, headers, agent: config.build().new_agent() })
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Sends `body`, and reads the reply whatever its status. `timeout` covers all of that, so a
    /// server cannot hold us by sending a byte now and then.
    pub fn post(&self, body: &[u8], timeout: Duration) -> Result<Response<Vec<u8>>, Failure> {
        let timeout = timeout.min(LONGEST_TIMEOUT);
        let mut request =
            self.agent.post(self.url.uri()).config().timeout_global(Some(timeout)).build();
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let failure = |error| Failure::new(error, timeout);
        let (head, body) = request.send(body).map_err(failure)?.into_parts();
        let body = body.into_with_config().limit(REPLY_LIMIT).read_to_vec().map_err(failure)?;
        Ok(Response::from_parts(head, body))
    }
}

/// The value of a header, if it is there and is text.
pub fn header<'a>(response: &'a Response<Vec<u8>>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// A server's words, short enough for one line of a message.
pub fn excerpt(text: &str) -> String {
    const LIMIT: usize = 300;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    crate::text::clip(&line, LIMIT)
}
