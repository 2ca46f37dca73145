//! One HTTP request and its answer, on a bare socket. A server crate would not let the faults cut
//! an answer short, or close the port.

use std::io::{self, BufRead, BufReader, Read};
use std::net::TcpStream;
use std::time::Duration;

use super::ledger::Answer;

const LARGEST_REQUEST: u64 = 1 << 20;
/// How long a client may take to send its request.
const READ_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Request {
    pub method: String,
    pub path: String,
    pub key: Option<String>,
    pub body: Vec<u8>,
}

pub fn read_request(stream: &TcpStream) -> io::Result<Request> {
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    let mut reader = BufReader::new(stream.take(LARGEST_REQUEST));
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let header = |name: &str| {
        let header = parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(String::from_utf8_lossy(header.value).into_owned())
    };
    let length = header("content-length").and_then(|length| length.parse().ok());
    let mut body = Vec::new();
    reader.take(length.unwrap_or(0)).read_to_end(&mut body)?;
    Ok(Request {
        method: parsed.method.unwrap_or_default().to_owned(),
        path: parsed.path.unwrap_or_default().to_owned(),
        key: header("idempotency-key"),
        body,
    })
}

/// Each connection serves one request, so that a fault of one cannot reach the next.
pub fn response((status, body): &Answer, retry_after: Option<Duration>) -> Vec<u8> {
    let body = body.to_string();
    let mut head = format!("HTTP/1.1 {status} \r\nconnection: close\r\n");
    head += &format!("content-type: application/json\r\ncontent-length: {}\r\n", body.len());
    if let Some(wait) = retry_after {
        head += &format!("retry-after: {}\r\n", wait.as_millis().div_ceil(1000));
    }
    format!("{head}\r\n{body}").into_bytes()
}
