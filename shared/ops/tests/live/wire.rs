//! What the clients send, and what they make of replies.

use reservo::cost::Usage;
use serde_json::{Value, json};

use crate::rig::{
    ANA, Answer, Desk, Server, anthropic, hecho, openai, recorded, recording, text, tool_use,
};

fn usages(desk: &Desk, event: &str) -> Vec<Usage> {
    let usage = |event: &Value| serde_json::from_value(event["usage"].clone()).unwrap();
    desk.events(event).iter().map(usage).collect()
}

fn call(arguments: &str) -> Value {
    json!({"id": "call_1", "type": "function", "function": {"name": "book_room", "arguments": arguments}})
}

fn ana() -> String {
    tool_use("Ana")["input"].to_string()
}

fn last_words() -> Answer {
    openai("stop", json!({"content": "Hecho."}))
}

#[test]
fn a_real_booking_in_anthropics_shape() {
    let server = Server::new([1, 2].map(|n| recorded(&format!("ana-1700-anthropic-turn{n}"))));
    let desk = Desk::new();
    let shown = desk.run_anthropic(&server, "--max-tokens 96 --temperature 0").succeeded();
    assert!(shown.starts_with("> The booking for Focus pro 3 hours for Ana was confirmed.\n"));
    assert!(shown.contains("cost     unknown (no price for smol1700)"), "{shown}");
    assert_eq!(desk.events("run_finished")[0]["outcome"], "task_succeeded");
    let cached = Usage { cache_read: 548, ..Usage::new(50, 14) };
    assert_eq!(usages(&desk, "model_call"), [Usage::new(499, 50), cached]);

    let request = &server.requests()[1];
    let (ours, theirs) = (request.json(), recording("ana-1700-anthropic-turn2"));
    assert_eq!(request.path, theirs["path"]);
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
    assert!(!request.headers.contains_key("x-api-key"));
    assert_eq!((&ours["max_tokens"], &ours["temperature"]), (&json!(96), &json!(0.0)));
    assert!(ours["system"].as_str().unwrap().contains("Reservo"));
    assert_eq!(
        ours["tools"][2]["input_schema"]["required"],
        json!(["room", "tier", "hours", "member"])
    );

    let mut expected = theirs["request"]["messages"].clone();
    expected[0]["content"] = json!([text(ANA)]);
    expected[2]["content"][0]["is_error"] = false.into();
    assert_eq!(ours["messages"], expected);
}

#[test]
fn a_real_booking_in_openais_shape() {
    let server = Server::new([1, 2].map(|n| recorded(&format!("ana-1700-openai-turn{n}"))));
    let desk = Desk::new();
    desk.run_openai(&server, "").succeeded();
    assert_eq!(desk.events("run_finished")[0]["outcome"], "task_succeeded");
    let cached = |cache_read, input, output| Usage { cache_read, ..Usage::new(input, output) };
    assert_eq!(usages(&desk, "model_call"), [cached(498, 1, 50), cached(548, 50, 15)]);

    let request = &server.requests()[1];
    let (ours, theirs) = (request.json(), recording("ana-1700-openai-turn2"));
    assert_eq!(request.path, theirs["path"]);
    assert_eq!((ours.get("temperature"), &ours["max_tokens"]), (None, &json!(4096)));
    assert_eq!(ours["tools"][2]["function"]["parameters"]["required"][3], "member");

    let mut expected = theirs["request"]["messages"].clone();
    expected[0]["content"] = ours["messages"][0]["content"].clone();
    expected[2]["content"] = Value::Null;
    expected[2]["tool_calls"][0]["function"]["arguments"] = ana().into();
    assert_eq!(ours["messages"], expected);
}

#[test]
fn a_real_endless_loop_stops_at_the_limit() {
    let server =
        Server::new([1, 2, 3, 4].map(|n| recorded(&format!("ana-smol135-anthropic-turn{n}"))));
    let desk = Desk::new();
    desk.run_anthropic(&server, "--max-iterations 4").said(1, &["4 calls without finishing"]);
    assert_eq!(desk.events("run_finished")[0]["status"], "max_iterations");
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn no_part_of_a_real_turn_that_was_cut_off_is_run() {
    let names = [
        "maxtokens-3-anthropic",
        "maxtokens-3-openai",
        "maxtokens-midtool-anthropic",
        "maxtokens-midtool-openai",
        // Whole calls, one of them a cancellation that nobody asked for.
        "ana-smol360-anthropic-turn1",
    ];
    for name in names {
        let (server, desk) = (Server::new([recorded(name)]), Desk::new());
        let run = if name.contains("openai") { Desk::run_openai } else { Desk::run_anthropic };
        run(&desk, &server, "").said(1, &["cut off", "--max-tokens"]);
        assert_eq!(desk.events("run_finished")[0]["status"], "truncated");
        assert_eq!((desk.events("tool_use").len(), usages(&desk, "model_call").len()), (0, 1));
    }
}

#[test]
fn blocks_that_we_do_not_read_go_back_unchanged() {
    let content = [
        json!({"type": "thinking", "thinking": "Ana wants Focus.", "signature": "c2ln"}),
        json!({"type": "not_invented_yet", "parts": [1, {"b": null}]}),
        text(""),
        tool_use("Ana"),
    ];
    let server = Server::new([anthropic("tool_use", &content), hecho()]);
    Desk::new().run_anthropic(&server, "").succeeded();
    let [thinking, unknown, _empty, call] = content;
    assert_eq!(
        server.requests()[1].json()["messages"][1]["content"],
        json!([thinking, unknown, call])
    );
}

#[test]
fn fields_that_we_do_not_read_go_back_unchanged() {
    let mut call = call(&ana());
    call["extra_content"] = json!({"thought_signature": "c2ln"});
    let message = json!({"role": "assistant", "content": "Voy.", "reasoning_content": "Hm.", "tool_calls": [call]});
    let server = Server::new([openai("tool_calls", message.clone()), last_words()]);
    Desk::new().run_openai(&server, "").succeeded();
    assert_eq!(server.requests()[1].json()["messages"][2], message);
}

#[test]
fn arguments_that_are_not_json_are_an_error_that_the_model_can_mend() {
    let turn = |arguments: &str| openai("tool_calls", json!({"tool_calls": [call(arguments)]}));
    let server = Server::new([turn("{room: Focus"), turn(&ana()), last_words()]);
    let desk = Desk::new();
    desk.run_openai(&server, "").succeeded();
    assert_eq!(desk.events("tool_result")[0]["error_kind"], "invalid_input");
    assert_eq!(desk.bookings().len(), 1);

    let messages = &server.requests()[1].json()["messages"];
    let echoed = &messages[2]["tool_calls"][0]["function"]["arguments"];
    assert_eq!(echoed, r#"{"malformed":"{room: Focus"}"#);
    let told = messages[3]["content"].as_str().unwrap();
    assert!(told.starts_with("Error: ") && told.contains("{room: Focus"), "{told}");
}

#[test]
fn a_finish_reason_is_read_with_the_message() {
    let cases = [
        ("stop", json!({"content": null, "refusal": "No."}), "refused", 0),
        ("content_filter", json!({"content": ""}), "refused", 0),
        ("sunspots", json!({"content": "Hecho."}), "model_error", 0),
        ("tool_calls", json!({"content": "Hecho."}), "model_error", 0),
        ("stop", json!({"tool_calls": [call(&ana())]}), "completed", 1),
    ];
    for (reason, message, status, booked) in cases {
        let desk = Desk::new();
        desk.run_openai(&Server::new([openai(reason, message), last_words()]), "");
        assert_eq!(desk.events("run_finished")[0]["status"], status, "{reason}");
        assert_eq!(desk.bookings().len(), booked, "{reason}");
    }
}

#[test]
fn usage_that_was_not_reported_is_unknown() {
    let desk = Desk::new();
    let shown = desk.run_openai(&Server::new([last_words()]), "").stdout;
    assert!(shown.contains("tokens   unknown\ncost     unknown"), "{shown}");
    assert_eq!(desk.events("model_call")[0].get("usage"), None);
}

#[test]
fn every_token_is_filed_once_under_its_rate() {
    let usage = json!({
        "input_tokens": 5, "output_tokens": 7, "cache_read_input_tokens": null,
        "cache_creation_input_tokens": 30,
        "cache_creation": {"ephemeral_5m_input_tokens": 10, "ephemeral_1h_input_tokens": 20},
        "iterations": [
            {"type": "message", "input_tokens": 5, "output_tokens": 7},
            {"type": "advisor_message", "model": "wiser", "input_tokens": 900, "output_tokens": 9},
        ],
    });
    let body = json!({"stop_reason": "end_turn", "content": [], "usage": usage});
    let desk = Desk::new();
    desk.run_anthropic(&Server::new([Answer::json(200, &body)]), "");
    let expected = Usage { cache_write_5m: 10, cache_write_1h: 20, ..Usage::new(5, 7) };
    assert_eq!(usages(&desk, "model_call"), [expected]);
    assert_eq!(usages(&desk, "extra_usage"), [Usage::new(900, 9)]);
    assert_eq!(desk.events("extra_usage")[0]["model"], "wiser");

    let details = json!({"cached_tokens": 60, "cache_write_tokens": 30});
    let usage =
        json!({"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": details});
    let body = json!({"choices": [{"finish_reason": "stop", "message": {}}], "usage": usage});
    let desk = Desk::new();
    desk.run_openai(&Server::new([Answer::json(200, &body)]), "");
    let expected = Usage { cache_read: 60, cache_write_5m: 30, ..Usage::new(10, 7) };
    assert_eq!(usages(&desk, "model_call"), [expected]);
}
