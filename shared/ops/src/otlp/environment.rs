//! OpenTelemetry's standard variables.

use std::collections::BTreeMap;
use std::env;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use percent_encoding::percent_decode_str;
use ureq::http::{HeaderMap, HeaderName, HeaderValue};

use crate::http::{Tls, Url};

const TRACES_PATH: &str = "/v1/traces";

/// A variable that is set. Its value may be a secret, so messages give only its name.
struct Variable {
    name: String,
    value: String,
}

impl Variable {
    /// By the standard, an empty variable is an unset one.
    fn named(name: &str) -> Option<Self> {
        let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
        (!value.is_empty()).then(|| Self { name: name.to_owned(), value })
    }

    /// The exporter's setting for traces, or else the one for every signal.
    fn exporter(setting: &str) -> Option<Self> {
        Self::named(&format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"))
            .or_else(|| Self::named(&format!("OTEL_EXPORTER_OTLP_{setting}")))
    }

    /// `a=1,b=2`, with the values percent-decoded.
    fn pairs(&self) -> anyhow::Result<Vec<(String, String)>> {
        let pair = |text: &str| {
            let (name, value) = text.split_once('=')?;
            let value = percent_decode_str(value.trim()).decode_utf8().ok()?;
            Some((name.trim().to_owned(), value.into_owned()))
        };
        let pairs = self.value.split(',').filter(|text| !text.trim().is_empty()).map(pair);
        let pairs: Option<_> = pairs.collect();
        pairs.with_context(|| format!("{} cannot be read: write name=value,name=value", self.name))
    }
}

/// Where traces go. `given`, from the command line, comes before the variables.
pub fn url(given: Option<&str>) -> anyhow::Result<Url> {
    let endpoint = match given {
        Some(url) => Variable { name: "--otlp".to_owned(), value: url.to_owned() },
        None => {
            if let Some(Variable { name, value }) = Variable::exporter("PROTOCOL") {
                ensure!(
                    value == "http/protobuf",
                    "{name} is {value}, and export speaks only http/protobuf: name the backend's \
                     HTTP endpoint with --otlp"
                );
            }
            Variable::exporter("ENDPOINT").context(
                "no backend was named: give --otlp URL, or set OTEL_EXPORTER_OTLP_ENDPOINT",
            )?
        }
    };
    let url: Url =
        endpoint.value.parse().map_err(|why| anyhow!("{} cannot be used: {why}", endpoint.name))?;
    let is_whole = endpoint.name.contains("TRACES") || url.ends_with(TRACES_PATH);
    Ok(if is_whole { url } else { url.join(TRACES_PATH) })
}

pub fn headers() -> anyhow::Result<HeaderMap> {
    let Some(variable) = Variable::exporter("HEADERS") else {
        return Ok(HeaderMap::new());
    };
    let header = |(name, value): (String, String)| {
        HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok())
    };
    let headers: Option<_> = variable.pairs()?.into_iter().map(header).collect();
    headers.with_context(|| format!("{} holds a character that no header may have", variable.name))
}

pub fn timeout() -> anyhow::Result<Duration> {
    let Some(Variable { name, value }) = Variable::exporter("TIMEOUT") else {
        return Ok(Duration::from_secs(10));
    };
    match value.parse() {
        // The standard's "no limit".
        Ok(0) => Ok(Duration::MAX),
        Ok(millis) => Ok(Duration::from_millis(millis)),
        Err(_) => bail!("{name} is {value:?}: write a number of milliseconds, such as 10000"),
    }
}

pub fn wants_gzip() -> anyhow::Result<bool> {
    let Some(Variable { name, value }) = Variable::exporter("COMPRESSION") else {
        return Ok(false);
    };
    match value.to_lowercase().as_str() {
        "gzip" => Ok(true),
        "none" => Ok(false),
        _ => bail!("{name} is {value:?}: write gzip or none"),
    }
}

pub fn tls() -> anyhow::Result<Tls> {
    let mut tls = Tls::default();
    let trusted = Variable::exporter("CERTIFICATE").or_else(|| Variable::named("SSL_CERT_FILE"));
    if let Some(Variable { name, value }) = trusted {
        tls = tls.trust(value.as_ref()).context(name)?;
    }
    match (Variable::exporter("CLIENT_CERTIFICATE"), Variable::exporter("CLIENT_KEY")) {
        (Some(certificate), Some(key)) => {
            Ok(tls.identify(certificate.value.as_ref(), key.value.as_ref())?)
        }
        (None, None) => Ok(tls),
        _ => bail!(
            "set both OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY, or neither"
        ),
    }
}

/// What describes the sender. Its service is `service`, unless a variable names another.
pub fn resource(service: &str) -> anyhow::Result<BTreeMap<String, String>> {
    let named = |service: &str| ("service.name".to_owned(), service.to_owned());
    let mut resource = BTreeMap::from([named(service)]);
    if let Some(variable) = Variable::named("OTEL_RESOURCE_ATTRIBUTES") {
        resource.extend(variable.pairs()?);
    }
    resource.extend(Variable::named("OTEL_SERVICE_NAME").map(|variable| named(&variable.value)));
    Ok(resource)
}
