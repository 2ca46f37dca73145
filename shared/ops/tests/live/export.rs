//! `reservo export`: what the traces hold.

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, Span};
use prost::Message;

use crate::rig::{Answer, Desk, Server};

/// A run with a retry and a later review, and between its lines one that died in a tool.
const LOG: &str = include_str!("two_runs.jsonl");

pub fn desk_with_log() -> Desk {
    let desk = Desk::new();
    desk.write("RUN_LOG.jsonl", LOG);
    desk
}

pub fn decode(body: &[u8]) -> ResourceSpans {
    ExportTraceServiceRequest::decode(body).unwrap().resource_spans.remove(0)
}

pub fn show_attributes(attributes: &[KeyValue]) -> Vec<String> {
    attributes
        .iter()
        .map(|pair| format!("{} = {}", pair.key, show(pair.value.as_ref().unwrap())))
        .collect()
}

fn show(value: &AnyValue) -> String {
    match value.value.as_ref().unwrap() {
        Value::StringValue(text) => format!("'{text}'"),
        Value::IntValue(number) => number.to_string(),
        Value::BoolValue(flag) => flag.to_string(),
        Value::ArrayValue(list) => {
            format!("[{}]", list.values.iter().map(show).collect::<String>())
        }
        other => panic!("we send no {other:?}"),
    }
}

fn exported(desk: &Desk, flags: &str) -> Vec<Span> {
    let server = Server::new([Answer::new(200, "")]);
    desk.reservo(&["export", "--otlp", &server.url], flags).succeeded();
    let requests = server.requests().into_iter();
    requests.flat_map(|request| decode(&request.body).scope_spans.remove(0).spans).collect()
}

/// The spans as text, with times in milliseconds from the first.
fn outline(spans: &[Span]) -> String {
    let ms = |nanos: u64| (nanos - spans[0].start_time_unix_nano) / 1_000_000;
    let mut lines = Vec::new();
    for span in spans {
        let (start, end) = (ms(span.start_time_unix_nano), ms(span.end_time_unix_nano));
        let status = span.status.as_ref().map(|status| format!(", {:?}", status.code()));
        let status = status.unwrap_or_default();
        lines.push(format!("{} ({:?}, {start} to {end} ms{status})", span.name, span.kind()));
        lines.extend(show_attributes(&span.attributes).iter().map(|pair| format!("    {pair}")));
        for event in &span.events {
            let attributes = show_attributes(&event.attributes).join(", ");
            lines.push(format!(
                "    {} at {} ms: {attributes}",
                event.name,
                ms(event.time_unix_nano)
            ));
        }
    }
    lines.join("\n")
}

#[test]
fn runs_become_traces_with_the_conventions_names() {
    insta::assert_snapshot!(outline(&exported(&desk_with_log(), "")));
}

#[test]
fn a_run_is_one_trace_whose_ids_are_the_same_at_every_export() {
    let desk = desk_with_log();
    let spans = exported(&desk, "");
    assert_eq!(exported(&desk, "--batch-size 2"), spans);

    let (first, second) = spans.split_at(5);
    assert_ne!(first[0].trace_id, second[0].trace_id);
    for trace in [first, second] {
        let root = &trace[0];
        assert_eq!(
            (root.trace_id.len(), root.span_id.len(), root.parent_span_id.len()),
            (16, 8, 0)
        );
        for span in &trace[1..] {
            assert_eq!((&span.trace_id, &span.parent_span_id), (&root.trace_id, &root.span_id));
        }
    }
    let ids: std::collections::HashSet<_> = spans.iter().map(|span| &span.span_id).collect();
    assert_eq!(ids.len(), spans.len());

    // Another day's run with the same name is another trace.
    desk.write("RUN_LOG.jsonl", &LOG.replace("12-22", "12-21"));
    assert_ne!(exported(&desk, "")[0].trace_id, spans[0].trace_id);
}

#[test]
fn content_is_sent_on_request_and_as_redacted() {
    let sent = |flags| outline(&exported(&desk_with_log(), flags));
    assert!(!sent("").contains("Focus"));

    let all = sent("--content");
    for line in [
        r#"gen_ai.input.messages = '[{"role":"user","parts":[{"type":"text","content":"Focus para Ana"}]}]'"#,
        r#"gen_ai.tool.call.arguments = '{"room":"Focus","member":"Ana"}'"#,
        r#"gen_ai.tool.call.result = '{"booking_id": 1}'"#,
    ] {
        assert!(all.contains(line), "no {line} in {all}");
    }
    let redacted = sent("--content --redact member --redact question");
    assert!(redacted.contains("Focus") && !redacted.contains("Ana"), "{redacted}");
}

#[test]
fn the_agent_and_the_provider_can_be_named() {
    let sent =
        outline(&exported(&desk_with_log(), "--agent-name nexo --provider-name aws.bedrock"));
    assert!(
        sent.starts_with("invoke_agent nexo") && sent.contains("provider.name = 'aws.bedrock'")
    );
    assert!(!sent.contains("'anthropic'") && !sent.contains("'unknown'"));
}

#[test]
fn a_run_with_no_times_is_left_out_and_not_made_up() {
    let (desk, server) = (desk_with_log(), Server::new([Answer::new(200, "")]));
    desk.write(
        "chat.json",
        r#"[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hi"}]"#,
    );
    let export = |paths| desk.reservo(&["export", "--otlp", &server.url], paths);
    export("chat.json").said(2, &["no run in the input has timestamps"]);
    let done = export("chat.json RUN_LOG.jsonl").said(0, &["left out for having no timestamps: 1"]);
    assert!(done.stdout.starts_with("Runs: 2."));
}

#[test]
fn a_live_runs_log_can_be_exported() {
    let desk = Desk::new();
    desk.run("--script ana.json").succeeded();
    let spans = exported(&desk, "");
    let names: Vec<_> = spans.iter().map(|span| span.name.as_str()).collect();
    let chat = "chat claude-sonnet-5";
    assert_eq!(names, ["invoke_agent reservo", chat, "execute_tool book_room", chat]);
}

#[test]
fn a_request_that_got_no_turn_is_a_failed_span() {
    let desk = Desk::new();
    let line = r#"{"v":1,"ts":"2026-12-22T21:00:00Z","run_id":"a","event":"model_failed","model":"m","error_kind":"transient","latency_ms":40}"#;
    desk.write("RUN_LOG.jsonl", line);
    let sent = outline(&exported(&desk, ""));
    assert!(sent.contains("chat m (Client, 0 to 40 ms, Error)"), "{sent}");
    assert!(sent.ends_with("error.type = 'transient'"), "{sent}");
}

#[test]
fn a_redacted_field_leaves_by_no_way() {
    let clipped = r#"{"member": "Ana Secret", "notes": ["x"#;
    let events = [
        serde_json::json!({"event": "run_started", "question": clipped, "task_id": clipped}),
        serde_json::json!({"event": "model_call", "model": clipped, "stop_reason": clipped}),
        serde_json::json!({"event": "tool_use", "call_id": clipped, "tool": clipped, "input": clipped}),
        serde_json::json!({"event": "retry", "tool": clipped, "attempt": 1, "error_kind": "transient", "wait_ms": 1}),
        serde_json::json!({"event": "tool_result", "call_id": clipped, "tool": clipped, "is_error": true, "content": clipped}),
        serde_json::json!({"event": "run_finished", "status": clipped, "outcome": "task_not_succeeded", "outcome_code": clipped}),
    ];
    let lines = events.map(|mut event| {
        (event["v"], event["ts"]) = (1.into(), "2026-12-22T21:00:00Z".into());
        event["run_id"] = clipped.into();
        format!("{event}\n")
    });
    let desk = Desk::new();
    desk.write("RUN_LOG.jsonl", &lines.concat());
    assert!(format!("{:?}", exported(&desk, "--content")).contains("Ana Secret"));
    let spans = exported(&desk, "--content --redact member");
    assert_eq!(spans.len(), 3);
    assert!(!format!("{spans:?}").contains("Ana"), "{spans:?}");
}
