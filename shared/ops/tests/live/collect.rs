//! `reservo collect`, with real sockets.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::thread;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::rig::Desk;

const JSON: &str = "application/json";
const PROTOBUF: &str = "application/x-protobuf";

/// It is killed when it is dropped, with no chance to tidy up.
struct Collector {
    process: Child,
    url: String,
}

impl Collector {
    fn start(desk: &Desk, flags: &[&str]) -> Self {
        Self::start_with(Command::new(env!("CARGO_BIN_EXE_reservo")), desk, flags)
    }

    fn start_with(mut command: Command, desk: &Desk, flags: &[&str]) -> Self {
        command.args(["collect", "--listen", "127.0.0.1:0", "--log"]).arg(desk.path("t.jsonl"));
        let mut process = command.args(flags).stdout(Stdio::piped()).spawn().unwrap();
        let setting =
            BufReader::new(process.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
        Self { process, url: setting.split_once('=').unwrap().1.to_owned() }
    }

    fn post(&self, path: &str, [media_type, encoding]: [&str; 2], body: &[u8]) -> u16 {
        let request = ureq::post(format!("{}{path}", self.url)).config().proxy(None);
        let request = request.http_status_as_error(false).build().content_type(media_type);
        request.header("content-encoding", encoding).send(body).unwrap().status().as_u16()
    }

    fn send(&self, batch: &Value) -> u16 {
        self.post("/v1/traces", [JSON, "identity"], batch.to_string().as_bytes())
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// A run of one failed tool call, with something private wherever a framework may put it.
fn batch(trace: u32) -> Value {
    let text = |key: &str, text: &str| json!({"key": key, "value": {"stringValue": text}});
    let span = json!({
        "traceId": format!("{trace:032x}"), "spanId": "00000000000000aa", "name": "execute_tool book",
        "attributes": [text("gen_ai.operation.name", "execute_tool"), text("input.value", "private"), text("own.remark", "private")],
        "events": [{"name": "private"}, {"name": "exception", "attributes": [text("exception.stacktrace", "private")]}],
        "links": [{"attributes": [text("why", "private")]}],
        "status": {"code": 2, "message": "private"},
    });
    let resource = json!({"attributes": [text("process.command_line", "private")]});
    json!({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]})
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn report(desk: &Desk, log: &str) -> Value {
    serde_json::from_str(&desk.reservo(&["report", log], "--format json").stdout).unwrap()
}

#[test]
fn content_is_kept_only_when_asked_for() {
    for (flags, kept) in [(&[][..], 0), (&["--log-content"], 7)] {
        let desk = Desk::new();
        assert_eq!(Collector::start(&desk, flags).send(&batch(1)), 200);
        assert_eq!(desk.read("t.jsonl").matches("private").count(), kept);
        assert_eq!(report(&desk, "t.jsonl")["tools"]["book"]["errors"], 1);
    }
}

/// What is kept of a span with this name and this one attribute.
fn kept(collector: &Collector, desk: &Desk, name: &str, key: &str, value: &Value) -> Value {
    let mut batch = batch(1);
    let span = "/resourceSpans/0/scopeSpans/0/spans/0";
    *batch.pointer_mut(span).unwrap() = json!({"traceId": "1", "spanId": "1", "name": name, "body": "private", "attributes": [{"key": key, "value": value}]});
    assert_eq!(collector.send(&batch), 200);
    let log = desk.read("t.jsonl");
    assert!(!log.contains("private"));
    serde_json::from_str::<Value>(log.lines().last().unwrap())
        .unwrap()
        .pointer(span)
        .unwrap()
        .clone()
}

#[test]
fn counts_and_short_names_are_kept_and_prose_is_not() {
    let desk = Desk::new();
    let collector = Collector::start(&desk, &[]);
    let value_of = |key, value: &Value| {
        kept(&collector, &desk, "chat", key, value)["attributes"][0]["value"].clone()
    };
    let (number, text) = (json!({"intValue": "7"}), |text: &str| json!({"stringValue": text}));
    let prose = "Please move the appointment of Zeta Ficticia to Monday";
    for (key, value) in [
        ("ai.usage.inputTokenDetails.cacheReadTokens", &number),
        ("acme.promptTokens", &text("7")),
        ("acme.was_cached", &json!({"boolValue": true})),
        ("acme.temperature", &json!({"doubleValue": 0.5})),
        ("gen_ai.tool.call.outcome", &text("error")),
        ("gen_ai.agent.name", &text("Support triage agent")),
        ("gen_ai.response.finish_reasons", &json!({"arrayValue": {"values": [text("stop")]}})),
    ] {
        assert_eq!(&value_of(key, value), value, "{key}");
    }
    for (key, value) in [
        ("ai.toolCall.args.phone", &number),
        ("gen_ai.tool.call.result", &number),
        ("llm.input_messages.0.message.name", &text("Zeta")),
        ("tool_response.status", &text("owes")),
        ("user.name", &text("Zeta")),
        ("acme.status", &text(prose)),
        ("session.id", &text(prose)),
        ("reservo.label.about", &text(prose)),
        ("acme.token_ids", &json!({"arrayValue": {"values": [number]}})),
        ("acme.token_ids", &text("[7,8]")),
    ] {
        assert_eq!(value_of(key, value), Value::Null, "{key}");
    }
    let metadata = json!({"customer": "Acme Corp", "step": 2, "about": prose, "prompt": "hi", "ids": [7], "more": {"a": "b"}});
    assert_eq!(
        value_of("metadata", &text(&metadata.to_string())),
        text(r#"{"customer":"Acme Corp","step":2}"#)
    );
    assert_eq!(kept(&collector, &desk, prose, "a", &number)["name"], "[redacted]");
}

#[test]
fn only_half_a_batch_is_removed_from_the_end_of_the_file() {
    let whole = batch(1).to_string();
    for (tail, runs, skipped) in [
        (&whole[..5], 2, 0),
        (&whole[..90], 2, 0),
        ("\0\0", 2, 0),
        (&whole, 3, 0),
        ("a note", 2, 1),
    ] {
        let desk = Desk::new();
        desk.write("t.jsonl", &format!("{}\n{tail}", batch(2)));
        assert_eq!(Collector::start(&desk, &[]).send(&batch(3)), 200);
        let report = report(&desk, "t.jsonl");
        assert_eq!([&report["runs"], &report["skipped_lines"]], [runs, skipped], "{tail}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn at_a_file_size_limit_a_batch_is_refused_whole() {
    let desk = Desk::new();
    let collector = Collector::start_with(crate::limits::limited("-f 8"), &desk, &[]);
    let taken = (1..100).take_while(|&trace| collector.send(&batch(trace)) == 200).count();
    assert_eq!(collector.send(&batch(100)), 503);
    let report = report(&desk, "t.jsonl");
    assert_eq!([&report["runs"], &report["skipped_lines"]], [taken, 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_request_that_would_decode_to_gigabytes_is_refused() {
    let field = |number: u8, bytes: Vec<u8>| {
        let mut field = vec![number << 3 | 2];
        prost::encode_length_delimiter(bytes.len(), &mut field).unwrap();
        [field, bytes].concat()
    };
    let desk = Desk::new();
    let collector = Collector::start_with(crate::limits::limited("-v 2000000"), &desk, &[]);
    let empty_spans = field(1, field(2, b"\x12\0".repeat(8_000_000)));
    assert_eq!(collector.post("/v1/traces", [PROTOBUF, "gzip"], &gzip(&empty_spans)), 413);
    assert_eq!(collector.send(&batch(1)), 200);
}

#[test]
fn every_acknowledged_batch_outlives_a_kill_though_a_client_stalls() {
    let desk = Desk::new();
    desk.write("t.jsonl", "{\"resourceSpans\":[{\"torn");
    let collector = Collector::start(&desk, &[]);
    let mut stalled = TcpStream::connect(collector.url.trim_start_matches("http://")).unwrap();
    write!(
        stalled,
        "POST /v1/traces HTTP/1.1\r\ncontent-type: {JSON}\r\ncontent-length: 99\r\n\r\n{{"
    )
    .unwrap();
    thread::scope(|scope| {
        for sender in 0..8 {
            let collector = &collector;
            scope.spawn(move || {
                (1..=25).for_each(|n| assert_eq!(collector.send(&batch(sender * 25 + n)), 200))
            });
        }
    });
    drop(collector);
    let report = report(&desk, "t.jsonl");
    assert_eq!((&report["runs"], &report["skipped_lines"]), (&json!(200), &json!(0)));
}

#[test]
fn a_bad_request_is_refused_and_writes_nothing() {
    let desk = Desk::new();
    let collector = Collector::start(&desk, &[]);
    let huge = vec![b' '; 17 << 20];
    let no_ids = br#"{"resourceSpans": [{"scopeSpans": [{"spans": [{}]}]}]}"#;
    for (headers, body, status) in [
        ([JSON, "identity"], &b"{"[..], 400),
        ([JSON, "identity"], b"[]", 400),
        ([JSON, "identity"], br#"{"resourceSpans": 1}"#, 400),
        ([JSON, "identity"], no_ids, 400),
        ([JSON, "identity"], &[b'['; 9999], 400),
        ([PROTOBUF, "identity"], b"\xff\xff", 400),
        ([JSON, "gzip"], b"{}", 400),
        ([JSON, "identity"], &huge, 413),
        ([JSON, "gzip"], &gzip(&huge), 413),
        ([JSON, "identity"], &b"[0,".repeat(1 << 20), 413),
        ([JSON, "zstd"], b"{}", 415),
        (["text/plain", "identity"], b"{}", 415),
        ([JSON, "gzip"], &gzip(b"{}"), 200),
        ([PROTOBUF, "identity"], b"", 200),
    ] {
        assert_eq!(
            collector.post("/v1/traces", headers, body),
            status,
            "{headers:?} {}",
            body.len()
        );
    }
    assert_eq!(collector.post("/v1/metrics", [JSON, "identity"], b"{}"), 404);
    assert_eq!(desk.read("t.jsonl"), "");
}

#[test]
fn a_batch_that_cannot_be_written_is_not_acknowledged() {
    let desk = Desk::new();
    let collector = Collector::start(&desk, &[]);
    std::fs::remove_file(desk.path("t.jsonl")).unwrap();
    std::fs::create_dir(desk.path("t.jsonl")).unwrap();
    assert_eq!(collector.send(&batch(1)), 503);
}

#[test]
fn a_run_log_is_not_appended_to() {
    let desk = Desk::new();
    desk.write("log.jsonl", "{\"v\":1}\n");
    desk.reservo(&["collect"], "--listen 127.0.0.1:0 --log log.jsonl").said(2, &["another file"]);
}

#[cfg(feature = "fleet")]
#[test]
fn what_export_sends_reads_back_with_the_same_figures() {
    let desk = Desk::new().env("OTEL_EXPORTER_OTLP_COMPRESSION", "GZIP");
    desk.reservo(&["simulate"], "--runs 200 --outage book_room:60s..120s").said(0, &["200 runs"]);
    desk.write("every.jsonl", include_str!("../input/fixtures/format-1.jsonl"));
    desk.write("added.jsonl", include_str!("../input/fixtures/added.jsonl"));
    for log in ["RUN_LOG.jsonl", "every.jsonl", "added.jsonl"] {
        desk.write("t.jsonl", "");
        let collector = Collector::start(&desk, &[]);
        desk.reservo(&["export", log], &format!("--otlp {}", collector.url)).succeeded();
        let [sent, read] = [log, "t.jsonl"].map(|log| {
            let mut report = report(&desk, log);
            // A trace's id is its run's, and error texts are content.
            report
                .as_object_mut()
                .unwrap()
                .retain(|key, _| !["worst_runs", "formats"].contains(&&**key));
            report["tools"]
                .as_object_mut()
                .unwrap()
                .values_mut()
                .for_each(|it| drop(it["error_texts"].take()));
            report
        });
        for (key, figure) in sent.as_object().unwrap() {
            assert_eq!(&read[key], figure, "{log}: {key}");
        }
    }
}

#[test]
fn real_frameworks_traces_give_the_same_figures_without_their_content() {
    let recordings = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/input/traces"));
    let paths = recordings.unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == "gz").collect();
    assert!(paths.len() > 20);
    for path in paths {
        let desk = Desk::new();
        let collector = Collector::start(&desk, &[]);
        let traces = flate2::read::GzDecoder::new(std::fs::File::open(&path).unwrap());
        for line in BufReader::new(traces).lines() {
            assert_eq!(collector.send(&serde_json::from_str(&line.unwrap()).unwrap()), 200);
        }
        let (whole, kept) = (report(&desk, path.to_str().unwrap()), report(&desk, "t.jsonl"));
        for key in ["runs", "run_error_rate", "tool_error_rate", "models", "cost_usd", "notes"] {
            assert_eq!(kept.get(key).unwrap(), &whole[key], "{}: {key}", path.display());
        }
        let kept = std::fs::read_to_string(desk.path("t.jsonl")).unwrap().to_lowercase();
        for content in ["weather in", "sunny", "no such city", "refuses", "\"paris"] {
            assert!(!kept.contains(content), "{}: {content}", path.display());
        }
    }
}
