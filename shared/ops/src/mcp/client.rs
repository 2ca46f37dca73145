//! Another program's tools.

use std::process::Command;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use reservo::agent::{Context, Tool, ToolError};
use reservo::mcp::{Definition, Listing, Trust, protocol_error};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientCapabilities, ClientConfig, ProtocolVersion,
};
use rmcp::service::{
    ClientLifecycleMode, ClientServiceExt, PeerRequestOptions, RunningService, ServiceError,
};
use rmcp::transport::IntoTransport;
use rmcp::{Peer, RoleClient};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio::time::timeout;

use super::StartError;
use super::process::{Health, Process};
use crate::http::excerpt;

/// For a call whose run has no deadline, and that no `Timeout` wraps.
const LONGEST_CALL: Duration = Duration::from_secs(600);

type Service = RunningService<RoleClient, ClientConfig>;

/// A server that is running, in either era of the protocol. Dropping this ends it, and all that it
/// started. [The module's example](super) makes one.
///
/// Its tools are listed once. A server that dies is not started again.
pub struct Connection {
    listing: Listing,
    link: Arc<Link>,
    service: Service,
    process: Process,
}

/// What a call needs.
struct Link {
    peer: Peer<RoleClient>,
    health: Arc<Health>,
    runtime: Runtime,
}

impl Connection {
    /// Runs [`command`](super::command), and waits for its tools for `patience` at most. A server of
    /// the older era that ignores the newer one's greeting takes 10 s of that.
    ///
    /// # Errors
    ///
    /// If it does not start, or does not list its tools in time.
    pub fn start(command: Command, patience: Duration) -> Result<Self, StartError> {
        let runtime = super::runtime().map_err(StartError::Spawn)?;
        let (process, service, listing) = runtime.block_on(async {
            let (mut command, started) = (command.into(), Instant::now());
            let either_era = ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::LATEST],
                legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
            };
            match launch(&mut command, either_era, patience).await {
                // Some servers exit if the first request is not `initialize`.
                Err((_, true)) => {
                    let left = patience.saturating_sub(started.elapsed());
                    launch(&mut command, ClientLifecycleMode::Initialize, left).await
                }
                launched => launched,
            }
            .map_err(|(error, _)| error)
        })?;
        let link = Link { peer: service.peer().clone(), health: process.health.clone(), runtime };
        Ok(Self { listing, link: Arc::new(link), service, process })
    }

    /// What it offers.
    pub fn listing(&self) -> &Listing {
        &self.listing
    }

    /// The first line that it printed which is not JSON-RPC. Such lines are skipped.
    pub fn stray_output(&self) -> Option<&str> {
        self.process.health.stray_output()
    }

    /// One of its tools. A call that runs into its deadline is cancelled, and may still take effect.
    pub fn tool(&self, definition: &Definition, trust: Trust) -> impl Tool + use<> {
        let link = Arc::downgrade(&self.link);
        definition.tool(trust, move |name, input, context| {
            let closed = || ToolError::transient("the connection to its server is closed");
            Weak::upgrade(&link).ok_or_else(closed)?.call(name, input, context)
        })
    }
}

/// Starts a server and greets it. An error comes with whether the greeting may be to blame.
async fn launch(
    command: &mut tokio::process::Command,
    mode: ClientLifecycleMode,
    patience: Duration,
) -> Result<(Process, Service, Listing), (StartError, bool)> {
    let (mut process, pipes) =
        Process::spawn(command).map_err(|it| (StartError::Spawn(it), false))?;
    let (error, is_late) = match timeout(patience, greet(pipes, mode)).await {
        Ok(Ok((service, listing))) => return Ok((process, service, listing)),
        Ok(Err(error)) => (error, false),
        Err(_) => (StartError::Failed(format!("listed no tools within {patience:.0?}")), true),
    };
    process.end().await;
    Err(match error {
        StartError::Failed(what) => {
            let may_be_greeting = !is_late && !process.health.has_flooded();
            (StartError::Failed(process.health.explain(&what)), may_be_greeting)
        }
        other => (other, false),
    })
}

async fn greet<E, A>(
    pipes: impl IntoTransport<RoleClient, E, A>,
    mode: ClientLifecycleMode,
) -> Result<(Service, Listing), StartError>
where
    E: std::error::Error + Send + Sync + 'static,
{
    let failed = |step: &str, error: &dyn std::error::Error| {
        StartError::Failed(format!("did not {step} ({})", excerpt(&error.to_string())))
    };
    let client = ClientConfig::new(ClientCapabilities::default(), super::identity());
    let service = client.serve_with_lifecycle(pipes, mode).await;
    let service = service.map_err(|error| failed("answer the greeting", &error))?;
    let tools = service.list_all_tools().await.map_err(|error| failed("list its tools", &error))?;
    let listing = super::read_listing(&json!({"tools": tools})).map_err(StartError::Listing)?;
    Ok((service, listing))
}

impl Link {
    fn call(&self, name: &str, input: &Value, context: &Context) -> Result<Value, ToolError> {
        let gone = || format!("its server {}", self.health.explain("has exited"));
        if self.peer.is_transport_closed() {
            return Err(ToolError::transient(gone()));
        }
        let arguments = input.as_object().cloned().unwrap_or_default();
        let request = CallToolRequest::new(
            CallToolRequestParams::new(name.to_owned()).with_arguments(arguments),
        );
        let patience = context.time_left().map_or(LONGEST_CALL, |left| left.min(LONGEST_CALL));
        self.health.expect_reply();
        let exchange = async {
            let options = PeerRequestOptions::with_timeout(patience);
            self.peer
                .send_request_with_option(request.into(), options)
                .await?
                .await_response()
                .await
        };
        // The SDK's own timeout then sends a cancellation, which a full pipe can hold up.
        let result = self
            .runtime
            .block_on(async { timeout(patience + Duration::from_secs(1), exchange).await });
        match result {
            Ok(Ok(result)) => Ok(json!(result)),
            Ok(Err(ServiceError::McpError(error))) => {
                Err(protocol_error(error.code.0.into(), &error.message))
            }
            Ok(Err(ServiceError::Timeout { .. })) | Err(_) => Err(ToolError::OutcomeUnknown(
                format!("no reply after {} ms", patience.as_millis()),
            )),
            Ok(Err(ServiceError::TransportClosed | ServiceError::TransportSend(_))) => {
                Err(ToolError::OutcomeUnknown(gone()))
            }
            Ok(Err(error)) => Err(ToolError::OutcomeUnknown(excerpt(&error.to_string()))),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // This closes the server's input, which is how the protocol asks it to exit.
        self.service.cancellation_token().cancel();
        self.link.runtime.block_on(self.process.end());
    }
}
