//! A server for OTLP/HTTP that appends each batch of spans to a file.

mod archive;
mod batch;
mod protobuf;
mod structure;

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use prost::Message;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{sleep, timeout};

pub use self::archive::Archive;
use crate::terminal;
use crate::wire::otel::{PROTOBUF, RpcStatus, TRACES_PATH};

const BODY_LIMIT: usize = 16 << 20;

/// How long a client may take over a request's headers, and again over its body.
const PATIENCE: Duration = Duration::from_secs(30);

/// How many batches are decoded at once. That takes many times a batch's size in memory.
const DECODERS: usize = 4;

/// The bytes of bodies, and of the lines made of them, that may wait in memory.
static ROOM: Semaphore = Semaphore::const_new(192 << 20);

#[derive(Clone, Copy)]
enum Encoding {
    Protobuf,
    Json,
}

struct Refusal(StatusCode, String);

struct Receiver {
    archive: Archive,
    keeps_content: bool,
}

/// Serves until the process is ended.
pub fn serve(
    listener: std::net::TcpListener,
    archive: Archive,
    keeps_content: bool,
) -> io::Result<Infallible> {
    let receiver = Arc::new(Receiver { archive, keeps_content });
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().max_blocking_threads(DECODERS).build()?.block_on(async {
        listener.set_nonblocking(true)?;
        let listener = TcpListener::from_std(listener)?;
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Mostly too many open files, which passes as connections close.
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            let receiver = receiver.clone();
            let service = service_fn(move |request| receiver.clone().answer(request));
            let mut server = http1::Builder::new();
            server.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
            tokio::spawn(server.serve_connection(TokioIo::new(stream), service));
        }
    })
}

impl Receiver {
    async fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> Result<Response<Full<Bytes>>, Infallible> {
        let (head, mut body) = request.into_parts();
        let encoding = Encoding::of(&head);
        let taken = self.take(&head, &mut body, encoding).await;
        if let Err(Refusal(status, reason)) = &taken {
            // An SDK sends its metrics and logs to the same endpoint, which is no news.
            if !matches!(head.uri.path(), "/v1/metrics" | "/v1/logs") {
                terminal::warn(format_args!(
                    "refused a request with {}: {reason}",
                    status.as_u16()
                ));
            }
            // Most clients send all of a body before they read an answer.
            tokio::spawn(timeout(PATIENCE, async move {
                while let Some(Ok(_)) = body.frame().await {}
            }));
        }
        Ok(encoding.unwrap_or(Encoding::Json).response(taken))
    }

    async fn take(
        self: Arc<Self>,
        head: &Parts,
        body: &mut Incoming,
        encoding: Option<Encoding>,
    ) -> Result<(), Refusal> {
        let refuse = |status, reason: &str| Err(Refusal(status, reason.to_owned()));
        if head.uri.path() != TRACES_PATH {
            return refuse(StatusCode::NOT_FOUND, "only traces are taken, at /v1/traces");
        }
        if head.method != Method::POST {
            return refuse(StatusCode::METHOD_NOT_ALLOWED, "send traces with POST");
        }
        let Some(encoding) = encoding else {
            let reason = "send application/x-protobuf or application/json";
            return refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, reason);
        };
        let is_zipped = match header(head, CONTENT_ENCODING).as_str() {
            "" | "identity" => false,
            "gzip" => true,
            _ => {
                return refuse(
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    "compress with gzip, or not at all",
                );
            }
        };
        if body.size_hint().lower() > BODY_LIMIT as u64 {
            return Err(Refusal::too_large());
        }
        let Ok(received) = timeout(PATIENCE, receive(body)).await else {
            return refuse(StatusCode::REQUEST_TIMEOUT, "the body did not come in time");
        };
        let (body, room) = received?;
        let keeps_content = self.keeps_content;
        let decoded = tokio::task::spawn_blocking(move || {
            let _room = room;
            let body = if is_zipped { batch::unzip(&body)? } else { body };
            let line = batch::line(&body, encoding, keeps_content)?;
            line.map(|line| Ok((take_room(line.len())?, line))).transpose()
        });
        let Some((_room, line)) = decoded.await.map_err(Refusal::not_written)?? else {
            return Ok(());
        };
        self.archive.append(line).await.map_err(Refusal::not_written)
    }
}

/// A body takes room as it comes, so a client that stalls holds only what it has sent.
async fn receive(body: &mut Incoming) -> Result<(Vec<u8>, SemaphorePermit<'static>), Refusal> {
    let (mut bytes, mut room) = (Vec::new(), take_room(0)?);
    while let Some(frame) = body.frame().await {
        let cut_short = |_| Refusal(StatusCode::BAD_REQUEST, "the body was cut short".to_owned());
        let data = frame.map_err(cut_short)?.into_data().unwrap_or_default();
        if bytes.len() + data.len() > BODY_LIMIT {
            return Err(Refusal::too_large());
        }
        room.merge(take_room(data.len())?);
        bytes.extend_from_slice(&data);
    }
    Ok((bytes, room))
}

fn take_room(bytes: usize) -> Result<SemaphorePermit<'static>, Refusal> {
    let room = bytes.try_into().ok().and_then(|bytes| ROOM.try_acquire_many(bytes).ok());
    room.ok_or_else(|| Refusal::not_written("too many are waiting"))
}

impl Refusal {
    fn too_large() -> Self {
        let reason = format!(
            "a batch may hold {} MiB, and a million values: lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE",
            BODY_LIMIT >> 20
        );
        Self(StatusCode::PAYLOAD_TOO_LARGE, reason)
    }

    /// After a 503, an exporter sends the batch again.
    fn not_written(error: impl std::fmt::Display) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, format!("the batch could not be written: {error}"))
    }
}

impl Encoding {
    fn of(head: &Parts) -> Option<Self> {
        let content_type = header(head, CONTENT_TYPE);
        let media_type = content_type.split(';').next()?.trim();
        [Self::Protobuf, Self::Json].into_iter().find(|it| it.media_type() == media_type)
    }

    fn media_type(self) -> &'static str {
        match self {
            Self::Protobuf => PROTOBUF,
            Self::Json => "application/json",
        }
    }

    fn response(self, taken: Result<(), Refusal>) -> Response<Full<Bytes>> {
        let status = taken.as_ref().map_or_else(|refusal| refusal.0, |()| StatusCode::OK);
        let body = match (self, taken) {
            (Self::Protobuf, Ok(())) => Vec::new(),
            (Self::Json, Ok(())) => b"{}".to_vec(),
            (Self::Protobuf, Err(Refusal(_, message))) => RpcStatus { message }.encode_to_vec(),
            (Self::Json, Err(Refusal(_, message))) => {
                json!({"message": message}).to_string().into()
            }
        };
        let mut response = Response::new(body.into());
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(self.media_type()));
        response
    }
}

fn header(head: &Parts, name: HeaderName) -> String {
    head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().to_lowercase()
}
