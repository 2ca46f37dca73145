//! `reservo run --stream`, and `report` on the same bytes.

use serde_json::{Value, json};

use crate::rig::{Answer, Desk, Server, booking, hecho};

const APIS: [&str; 3] = ["messages", "chat", "responses"];

fn sse(events: &[Value]) -> Vec<String> {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

/// The events of a turn that says `words`, and books a room for `member` if there is one. It reads
/// 100 tokens and writes 10.
fn turn(api: &str, words: &[&str], member: Option<&str>) -> Vec<String> {
    let input = member.map(|it| json!({"room": "Focus", "tier": "pro", "hours": 3, "member": it}));
    let arguments = input.map(|input| input.to_string());
    let usage = |output| json!({"input_tokens": 100, "output_tokens": output});
    let mut events = Vec::new();
    match api {
        "messages" => {
            let start = |index, it| json!({"type": "content_block_start", "index": index, "content_block": it});
            let delta =
                |index, it| json!({"type": "content_block_delta", "index": index, "delta": it});
            let message = json!({"model": "claude-sonnet-4-6", "usage": usage(1)});
            events.push(json!({"type": "message_start", "message": message}));
            events.push(start(0, json!({"type": "text", "text": ""})));
            events
                .extend(words.iter().map(|it| delta(0, json!({"type": "text_delta", "text": it}))));
            if let Some(json) = arguments {
                events.push(start(1, json!({"type": "tool_use", "id": "a", "name": "book_room"})));
                events.push(delta(1, json!({"type": "input_json_delta", "partial_json": json})));
            }
            let stop = json!({"stop_reason": member.map_or("end_turn", |_| "tool_use")});
            events.push(json!({"type": "message_delta", "delta": stop, "usage": usage(10)}));
            events.push(json!({"type": "message_stop"}));
        }
        "chat" => {
            let chunk = |delta| json!({"model": "gpt-4o", "choices": [{"delta": delta}]});
            events.extend(words.iter().map(|it| chunk(json!({"content": it}))));
            let call = |json| json!({"index": 0, "id": "a", "function": {"name": "book_room", "arguments": json}});
            events.extend(arguments.map(|json| chunk(json!({"tool_calls": [call(json)]}))));
            events.push(json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}));
            events.push(json!({"choices": [], "usage": usage(10)}));
            return [sse(&events), vec!["data: [DONE]\n\n".to_owned()]].concat();
        }
        _ => {
            events.push(json!({"type": "response.created", "response": {"model": "gpt-4o"}}));
            events.extend(
                words.iter().map(|it| json!({"type": "response.output_text.delta", "delta": it})),
            );
            let text = json!([{"type": "output_text", "text": words.concat()}]);
            let mut items = vec![json!({"type": "message", "role": "assistant", "content": text})];
            let call = |json| json!({"type": "function_call", "call_id": "a", "name": "book_room", "arguments": json});
            items.extend(arguments.map(call));
            events.extend(
                items.iter().map(|it| json!({"type": "response.output_item.done", "item": it})),
            );
            let response = json!({"model": "gpt-4o", "status": "completed", "output": items, "usage": usage(10)});
            events.push(json!({"type": "response.completed", "response": response}));
        }
    }
    sse(&events)
}

fn without_end(api: &str, member: &str) -> String {
    let mut events = turn(api, &["Para ", member], Some(member));
    events.pop();
    // With its finish reason and its usage, a chat stream needs no `[DONE]`.
    events.retain(|event| !event.contains("finish_reason"));
    events.concat()
}

fn whole(api: &str, words: &[&str], member: Option<&str>) -> Answer {
    Answer::new(200, turn(api, words, member).concat())
}

fn run(desk: &Desk, api: &str, server: &Server, flags: &str) -> crate::rig::Done {
    match api {
        "messages" => desk.run_anthropic(server, &format!("--stream {flags}")),
        _ => desk.run_openai(server, &format!("--stream --api {api} {flags}")),
    }
}

#[test]
fn a_stream_with_no_end_runs_nothing_is_taken_back_and_is_asked_for_again() {
    for api in APIS {
        let server = Server::new([
            Answer::new(200, without_end(api, "Luis")),
            whole(api, &["Para ", "Ana"], Some("Ana")),
            whole(api, &["Hecho.\nAdi", "ós\x1b"], None),
        ]);
        let desk = Desk::new();
        let shown = run(&desk, api, &server, "--budget 1").succeeded();
        let text = "> Para Luis\nThe stream broke: disregard the text above.\n\n> Para Ana\n\n\
                    > Hecho.\n> Adiós\\u{1b}\n\noutcome  task_succeeded";
        assert!(shown.starts_with(text), "{shown}");
        assert!(
            shown.contains("cost     at least $") && shown.contains("first token after"),
            "{shown}"
        );
        assert_eq!(Vec::from_iter(desk.bookings().iter().map(|it| &it["member"])), ["Ana"]);

        let request = server.requests()[0].json();
        assert_eq!(request["stream"], true);
        assert_eq!(request["stream_options"]["include_usage"] == true, api == "chat");
        let [broken] = &desk.events("extra_usage")[..] else { panic!("one stream broke") };
        assert_eq!(broken["usage"]["input"], if api == "responses" { 0 } else { 100 });
        assert!(desk.events("model_call").iter().all(|call| call["first_token_ms"].is_u64()));
    }
}

#[test]
fn a_silent_stream_is_given_up_on_and_one_that_has_ended_is_not_waited_for() {
    let silent = Server::new([Answer::Stall(without_end("chat", "Luis")), Answer::Hang]);
    let desk = Desk::new();
    run(&desk, "chat", &silent, "--idle-timeout 200ms").said(1, &["sent nothing for 200"]);
    assert!(desk.bookings().is_empty());

    let lingering = Server::new([Answer::Stall(turn("chat", &["Hola"], None).concat())]);
    assert_eq!(run(&desk, "chat", &lingering, "--idle-timeout 1h --timeout 1h").code, 0);
}

#[test]
fn an_error_after_the_200_is_retried_by_its_type() {
    for (kind, requests) in [("overloaded_error", 3), ("invalid_request_error", 1)] {
        let error = json!({"type": "error", "error": {"type": kind, "message": "not now"}});
        let server = Server::new([Answer::new(200, sse(&[error]).concat())]);
        let desk = Desk::new();
        run(&desk, "messages", &server, "").said(1, &["not now"]);
        assert_eq!(server.requests().len(), requests);
        assert!(desk.events("extra_usage").is_empty(), "a refusal is not billed");
    }
}

#[test]
fn a_server_that_does_not_stream_still_answers() {
    let shown = run(&Desk::new(), "messages", &Server::new([booking(), hecho()]), "").succeeded();
    assert!(shown.starts_with("> Hecho.\n\noutcome  task_succeeded"), "{shown}");
}

#[test]
fn a_key_that_comes_back_in_pieces_is_not_shown() {
    let server = Server::new([whole("messages", &["Es sk-sec", "ret-", "123, o s"], None)]);
    let desk = Desk::new().env("ANTHROPIC_API_KEY", "sk-secret-123");
    let shown = run(&desk, "messages", &server, "--log-content --record turns.json").stdout;
    assert!(shown.starts_with("> Es [redacted], o s\n"), "{shown}");
    assert!(!desk.everything_written().contains("sk-secret-123"));
}

#[test]
fn a_saved_stream_is_one_run_which_has_failed_if_it_has_no_end() {
    let desk = Desk::new();
    let report = |stream: &str| {
        desk.write("saved", stream);
        let report = desk.reservo(&["report", "saved"], "--format json").succeeded();
        let report: Value = serde_json::from_str(&report).unwrap();
        assert!(report["tool_errors"].is_null(), "a stream has no results");
        let is_exact = !report["cost_usd"].is_null();
        (["runs", "runs_failed", "tool_calls"].map(|key| report[key].as_u64().unwrap()), is_exact)
    };
    for api in APIS {
        let stream = turn(api, &["Sí"], Some("Ana")).concat();
        let with_headers = format!("HTTP/1.1 200 OK\nserver: x\n\n{stream}").replace('\n', "\r\n");
        for saved in [&stream, stream.trim_end(), &format!("\u{feff}{stream}"), &with_headers] {
            assert_eq!(report(saved), ([1, 0, 1], true), "{saved}");
        }
        assert_eq!(report(&without_end(api, "Ana")), ([1, 1, 0], false));
        assert_eq!(report(&stream[..20]), ([1, 1, 0], false));
    }
    desk.write("other.sse", "data: {\"candidates\": []}\n\n");
    desk.reservo(&["report", "other.sse"], "--from stream").said(2, &["no event of Messages"]);
}
