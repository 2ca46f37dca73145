//! The HTTP client of Nexo's billing server.

use reservo::agent::ToolError;
use serde_json::Value;
use ureq::Body;
use ureq::http::Response;

#[derive(Clone)]
pub struct Billing {
    http: ureq::Agent,
    url: String,
}

impl Billing {
    pub fn new(url: &str) -> Self {
        // A 404 then arrives as a response with a body, and not as a bare error.
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        Self { http: config.build().into(), url: url.to_owned() }
    }

    pub fn get(&self, path: &str) -> Result<Value, ToolError> {
        read(self.http.get(format!("{}{path}", self.url)).call())
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value, ToolError> {
        let request = self.http.post(format!("{}{path}", self.url));
        read(request.content_type("application/json").send(body.to_string()))
    }
}

fn read(response: Result<Response<Body>, ureq::Error>) -> Result<Value, ToolError> {
    let mut response = response.map_err(failed)?;
    let text = response.body_mut().read_to_string().map_err(failed)?;
    if !response.status().is_success() {
        return Err(failed(text));
    }
    serde_json::from_str(&text).map_err(failed)
}

fn failed(why: impl ToString) -> ToolError {
    ToolError::Business(why.to_string())
}
