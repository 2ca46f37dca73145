//! One POST, with the limits that every request of ours has.

mod tls;
mod url;

use std::io::{self, Read};
use std::time::Duration;

use ureq::http::{HeaderMap, Response};
use ureq::{Proxy, ProxyProtocol};

pub use self::tls::Tls;
pub use self::url::Url;

/// The most of a reply that is read. A long turn of a model is a few hundred kilobytes.
pub const REPLY_LIMIT: u64 = 16 << 20;

/// The most that is read of a stream, which spends a few hundred bytes on each token.
const STREAM_LIMIT: u64 = 64 << 20;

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

/// How long a request may take.
#[derive(Clone, Copy)]
pub struct Timeouts {
    /// From its start to its last byte, so a server cannot hold us by sending a byte now and then.
    pub whole: Duration,
    /// With no byte coming.
    pub idle: Option<Duration>,
}

/// The body of a reply, as it arrives.
pub struct Incoming {
    reader: ureq::BodyReader<'static>,
    timeouts: Timeouts,
}

impl Incoming {
    /// The next bytes. None are the end.
    pub fn next<'a>(&mut self, buffer: &'a mut [u8]) -> Result<&'a [u8], Failure> {
        let read = self.reader.read(buffer);
        Ok(&buffer[..read.map_err(|error| Failure::new(error.into(), self.timeouts))?])
    }

    /// All of it.
    pub fn into_bytes(mut self) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        let read = self.reader.read_to_end(&mut bytes);
        read.map_err(|error| Failure::new(error.into(), self.timeouts))?;
        Ok(bytes)
    }
}

/// Why no whole reply came.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("cannot be reached ({0})")]
    Unreachable(String),
    #[error("did not answer within {0:.1?}")]
    TimedOut(Duration),
    #[error("sent nothing for {0:.1?}")]
    Idle(Duration),
    #[error("closed the connection before its reply was complete")]
    Cut,
    #[error("could not be spoken to over TLS ({0})")]
    Tls(String),
    #[error("sent a reply of over {} MiB", .0 >> 20)]
    TooLarge(u64),
    #[error("did not answer in HTTP ({0})")]
    NotHttp(String),
}

impl Failure {
    /// Whether the same request might work later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::TimedOut(_) | Self::Idle(_) | Self::Cut)
    }

    fn new(error: ureq::Error, timeouts: Timeouts) -> Self {
        use io::ErrorKind::*;
        use ureq::{Error, Timeout};
        match error {
            Error::Timeout(Timeout::Connect | Timeout::Resolve) => {
                Self::Unreachable("the connection timed out".to_owned())
            }
            Error::Timeout(Timeout::PerRead) => Self::Idle(timeouts.idle.unwrap_or(timeouts.whole)),
            Error::Timeout(_) => Self::TimedOut(timeouts.whole),
            Error::BodyExceedsLimit(limit) => Self::TooLarge(limit),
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

/// ureq would go around a SOCKS proxy, which could send a key where it must not go.
#[derive(Debug, thiserror::Error)]
#[error(
    "the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY is SOCKS, which is not supported: write \
     http://HOST:PORT, or add the server to NO_PROXY"
)]
pub struct SocksProxy;

impl Endpoint {
    pub fn new(url: Url, headers: HeaderMap, tls: Tls) -> Result<Self, SocksProxy> {
        // A proxy's loopback is another machine's.
        let proxy =
            Proxy::try_from_env().filter(|it| !url.is_loopback() && !it.is_no_proxy(url.uri()));
        if !matches!(
            proxy.as_ref().map(Proxy::protocol),
            None | Some(ProxyProtocol::Http | ProxyProtocol::Https)
        ) {
            return Err(SocksProxy);
        }
        let config = ureq::Agent::config_builder()
            .tls_config(tls.config())
            .proxy(proxy)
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

    /// Sends `body`, and reads the reply whatever its status, all within `timeout`.
    #[cfg(feature = "fleet")]
    pub fn post(&self, body: &[u8], timeout: Duration) -> Result<Response<Vec<u8>>, Failure> {
        let (head, body) = self.open(body, Timeouts { whole: timeout, idle: None })?.into_parts();
        Ok(Response::from_parts(head, body.into_bytes()?))
    }

    /// Sends `body`, and waits for the head of the reply. An idle timeout marks a stream.
    pub fn open(&self, body: &[u8], timeouts: Timeouts) -> Result<Response<Incoming>, Failure> {
        let cut = |timeout: Duration| timeout.min(LONGEST_TIMEOUT);
        let timeouts = Timeouts { whole: cut(timeouts.whole), idle: timeouts.idle.map(cut) };
        let config = self.agent.post(self.url.uri()).config();
        let mut request =
            config.timeout_global(Some(timeouts.whole)).timeout_per_read(timeouts.idle).build();
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let response = request.send(body).map_err(|error| Failure::new(error, timeouts))?;
        let limit = if timeouts.idle.is_some() { STREAM_LIMIT } else { REPLY_LIMIT };
        Ok(response.map(|body| Incoming {
            reader: body.into_with_config().limit(limit).reader(),
            timeouts,
        }))
    }
}

/// The value of a header, if it is there and is text.
pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// A server's words, short enough for one line of a message.
pub fn excerpt(text: &str) -> String {
    const LIMIT: usize = 300;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    reservo::text::clip(&line, LIMIT)
}
