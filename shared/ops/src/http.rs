//! One POST, with the limits that every request of ours has.

use std::fmt;
use std::io;
use std::net::IpAddr;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use rustls::crypto::CryptoProvider;
use ureq::http::{HeaderMap, Response, Uri};
use ureq::tls::{self, ClientCert, PemItem, RootCerts, TlsConfig};

/// The most of a reply that is read. A long turn of a model is a few hundred kilobytes.
const REPLY_LIMIT: u64 = 16 << 20;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// A longer wait is cut to this, so that adding it to the time cannot overflow.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

/// An `http` or `https` URL with no credentials in it, so that a message may quote it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Url(Uri);

impl FromStr for Url {
    /// What is wrong, without the URL, which may hold a password.
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const SHAPE: &str = "write it in full, as in http://127.0.0.1:8080";
        let uri: Uri = text.trim().parse().map_err(|_| SHAPE)?;
        let (Some("http" | "https"), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(SHAPE);
        };
        if authority.as_str().contains('@') || uri.query().is_some() {
            return Err("leave out the user, password and query: credentials go in a header");
        }
        // A port that is no number would otherwise be read as the default one.
        let has_bad_port = authority.port().is_none() && authority.as_str() != authority.host();
        if authority.host().is_empty() || has_bad_port { Err(SHAPE) } else { Ok(Self(uri)) }
    }
}

impl Url {
    /// This URL with `path`, which starts with a slash, after its own.
    pub fn join(&self, path: &str) -> Self {
        let joined = format!("{}{path}", self.0.to_string().trim_end_matches('/'));
        joined.parse().expect("a URL with no query stays one when a path is added")
    }

    pub fn host(&self) -> &str {
        self.0.host().unwrap_or_default()
    }

    #[cfg(feature = "fleet")]
    pub fn ends_with(&self, path: &str) -> bool {
        self.0.path().trim_end_matches('/').ends_with(path)
    }

    /// Whether others on a network could read a request to it.
    pub fn is_exposed(&self) -> bool {
        self.0.scheme_str() == Some("http") && !self.is_loopback()
    }

    fn is_loopback(&self) -> bool {
        let address = self.host().trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|address| address.is_loopback())
            || self.host().eq_ignore_ascii_case("localhost")
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Whom to trust, and who to say that we are. The default is Mozilla's roots, and nobody.
#[derive(Default)]
pub struct Tls {
    roots: Option<RootCerts>,
    identity: Option<ClientCert>,
}

impl Tls {
    /// Trusts the certificates in this PEM file and no others.
    pub fn trust(self, file: &Path) -> io::Result<Self> {
        Ok(Self { roots: Some(RootCerts::new_with_certs(&certificates(file)?)), ..self })
    }

    /// Shows the certificate in one PEM file, whose private key is in another.
    #[cfg(feature = "fleet")]
    pub fn identify(self, certificate: &Path, key: &Path) -> io::Result<Self> {
        let pem = std::fs::read(key).map_err(|error| about(key, error))?;
        let private_key = tls::PrivateKey::from_pem(&pem).map_err(|error| about(key, error))?;
        let chain = certificates(certificate)?;
        // ureq panics on a key that does not fit its certificate, so that is found out here.
        let der_chain = chain.iter().map(|one| one.der().to_vec().into()).collect();
        let der_key = private_key.der().to_vec().try_into().map_err(|error| about(key, error))?;
        rustls::sign::CertifiedKey::from_der(der_chain, der_key, &crypto()).map_err(|error| {
            let (key, certificate) = (key.display(), certificate.display());
            io::Error::other(format!("{key} is no usable key for {certificate}: {error}"))
        })?;
        let identity = ClientCert::new_with_certs(&chain, private_key);
        Ok(Self { identity: Some(identity), ..self })
    }
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
fn crypto() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn certificates(file: &Path) -> io::Result<Vec<tls::Certificate<'static>>> {
    let pem = std::fs::read(file).map_err(|error| about(file, error))?;
    let mut found = Vec::new();
    for item in tls::parse_pem(&pem) {
        if let PemItem::Certificate(certificate) = item.map_err(|error| about(file, error))? {
            found.push(certificate);
        }
    }
    if found.is_empty() { Err(about(file, "it holds no PEM certificate")) } else { Ok(found) }
}

fn about(file: &Path, error: impl fmt::Display) -> io::Error {
    io::Error::other(format!("cannot read {}: {error}", file.display()))
}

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
    pub fn new(url: Url, headers: HeaderMap, tls: Tls) -> Self {
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(crypto()))
            .root_certs(tls.roots.unwrap_or(RootCerts::WebPki))
            .client_cert(tls.identity);
        // A proxy's loopback is another machine's.
        let proxy = ureq::Proxy::try_from_env().filter(|_| !url.is_loopback());
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy)
            // The headers hold a key, which must not follow a redirect to wherever it points.
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .user_agent(concat!("reservo/", env!("CARGO_PKG_VERSION")));
        Self { url, headers, agent: config.build().new_agent() }
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Sends `body`, and reads the reply whatever its status. `timeout` covers all of that, so a
    /// server cannot hold us by sending a byte now and then.
    pub fn post(&self, body: &[u8], timeout: Duration) -> Result<Response<Vec<u8>>, Failure> {
        let timeout = timeout.min(LONGEST_TIMEOUT);
        let mut request =
            self.agent.post(&self.url.0).config().timeout_global(Some(timeout)).build();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_joined_with_one_slash() {
        for base in ["http://127.0.0.1:1/v1", "http://127.0.0.1:1/v1/"] {
            let joined = base.parse::<Url>().unwrap().join("/chat/completions");
            assert_eq!(joined.to_string(), "http://127.0.0.1:1/v1/chat/completions");
        }
    }

    #[test]
    fn a_url_is_whole_and_holds_no_credentials() {
        let partial = ["", "localhost:8080", "ftp://localhost", "http://:1", "http://localhost:x"];
        let secret = ["http://me:pw@localhost", "http://localhost/?key=1"];
        for text in partial.into_iter().chain(secret) {
            assert!(text.parse::<Url>().is_err(), "{text}");
        }
    }

    #[test]
    fn only_plain_http_to_another_machine_is_exposed() {
        let is_exposed = |text: &str| text.parse::<Url>().unwrap().is_exposed();
        assert!(is_exposed("http://gpu.example:8080"));
        assert!(is_exposed("http://localhost.example"));
        for text in ["https://gpu.example", "http://localhost:1", "http://[::1]:1"] {
            assert!(!is_exposed(text), "{text}");
        }
    }
}
