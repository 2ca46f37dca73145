//! Which proxy a request goes through, by the rules of the providers' SDKs.

use hyper_util::client::proxy::matcher::Matcher;
use ureq::{Proxy, ProxyProtocol};

use super::Url;

/// To go around a proxy could send a key where it must not go, so this is an error.
#[derive(Debug, thiserror::Error)]
#[error(
    "the proxy in {0} cannot be used: write http://HOST:PORT (SOCKS is not spoken), or add the \
     server to NO_PROXY"
)]
pub struct ProxyError(String);

/// The proxy for `url`, by the variables of `environment`.
pub fn for_url(
    url: &Url,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, ProxyError> {
    let variable = |lower_case: &str| {
        [lower_case.to_owned(), lower_case.to_uppercase()].into_iter().find_map(|name| {
            let value = environment(&name)?.trim().to_owned();
            (!value.is_empty()).then_some((name, value))
        })
    };
    // A proxy's loopback is another machine's.
    if url.is_loopback() || variable("no_proxy").is_some_and(|(_, hosts)| is_among(url, &hosts)) {
        return Ok(None);
    }
    let of_scheme = variable(if url.is_https() { "https_proxy" } else { "http_proxy" });
    let Some((name, value)) = of_scheme.or_else(|| variable("all_proxy")) else { return Ok(None) };
    match Proxy::new(&value) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
            Ok(Some(proxy))
        }
        _ => Err(ProxyError(name)),
    }
}

fn is_among(url: &Url, hosts: &str) -> bool {
    // The matcher knows domains and ranges of addresses, and neither ports nor `*` for an address.
    let port = url.uri().port().map(|port| format!(":{port}")).unwrap_or_default();
    let hosts: Vec<_> = hosts.split(',').map(|host| host.trim().trim_end_matches(&port)).collect();
    let matcher = Matcher::builder().all("http://any.invalid").no(hosts.join(",")).build();
    hosts.contains(&"*") || matcher.intercept(url.uri()).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The proxy's host. Nothing is sent.
    fn chosen(url: &str, variables: &[(&str, &str)]) -> Result<Option<String>, ProxyError> {
        let environment =
            |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
        Ok(for_url(&url.parse().unwrap(), environment)?.map(|proxy| proxy.host().to_owned()))
    }

    #[test]
    fn the_scheme_of_the_url_chooses_the_proxy() {
        let set = [("HTTP_PROXY", "http://plain.test:1"), ("ALL_PROXY", "all.test:1")];
        assert_eq!(chosen("http://gpu.test", &set).unwrap().unwrap(), "plain.test");
        assert_eq!(chosen("https://gpu.test", &set).unwrap().unwrap(), "all.test");
        assert_eq!(chosen("https://gpu.test", &set[..1]).unwrap(), None);
        assert_eq!(chosen("http://127.0.0.1:1", &set).unwrap(), None);
    }

    #[test]
    fn no_proxy_is_trimmed_and_matches_subdomains() {
        let is_direct = |url, hosts| {
            chosen(url, &[("https_proxy", "http://p.test:1"), ("NO_PROXY", hosts)])
                .unwrap()
                .is_none()
        };
        for hosts in ["a.test, corp.test ", ".corp.test", "*", "gpu.corp.test:8443"] {
            assert!(is_direct("https://gpu.corp.test:8443", hosts), "{hosts}");
        }
        for hosts in ["orp.test", "gpu.corp.test:1", ","] {
            assert!(!is_direct("https://gpu.corp.test:8443", hosts), "{hosts}");
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_an_error_without_its_password() {
        for proxy in ["socks5://me:hunter2@p.test:1", "socks5h://p.test", "ftp://p.test", "a b"] {
            let error =
                chosen("https://gpu.test", &[("ALL_PROXY", proxy)]).unwrap_err().to_string();
            assert!(error.contains("ALL_PROXY") && !error.contains("hunter2"), "{error}");
        }
    }
}
