//! OpenAI's Responses API.

use reservo_ops::providers::{ApiKey, Client, OpenAiApi, Provider};
use serde_json::{Value, json};

use crate::rig::{Answer, Desk, Server};

fn response(status: &str, output: Value) -> Value {
    let usage = json!({"input_tokens": 100, "input_tokens_details": {"cached_tokens": 40}, "output_tokens": 10});
    json!({"object": "response", "model": "gpt-4o", "status": status, "output": output, "usage": usage})
}

fn call() -> Value {
    let arguments = r#"{"room": "Focus", "tier": "pro", "hours": 3, "member": "Ana"}"#;
    json!({"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "book_room", "arguments": arguments})
}

#[test]
fn a_booking_is_made_and_reasoning_goes_back_unchanged() {
    let reasoning =
        json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "x"});
    let done = json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hecho."}]});
    let turns = [json!([reasoning, call()]), json!([done])];
    let server = Server::new(turns.map(|output| Answer::json(200, &response("completed", output))));
    let desk = Desk::new();
    let shown =
        desk.run_openai(&server, "--api responses --record s.json --label version=v8").succeeded();
    assert!(shown.contains("Hecho."), "{shown}");
    assert_eq!(desk.bookings().len(), 1);
    assert_eq!(desk.events("run_started")[0]["labels"], json!({"version": "v8"}));
    let usage = &desk.events("model_call")[0]["usage"];
    assert_eq!([&usage["input"], &usage["cache_read"], &usage["output"]], [60, 40, 10]);

    let second = &server.requests()[1];
    let input = &second.json()["input"];
    assert_eq!((&*second.path, &input[1], &input[2]), ("/v1/responses", &reasoning, &call()));
    assert_eq!([&input[3]["type"], &input[3]["call_id"]], ["function_call_output", "call_1"]);
    assert_eq!(second.json()["tools"][0]["strict"], false);
    assert!(desk.run("--script s.json --state other.db").succeeded().contains("Hecho."));
}

#[test]
fn a_turn_that_is_cut_off_or_failed_runs_no_tool() {
    let mut cut = response("incomplete", json!([call()]));
    cut["incomplete_details"] = json!({"reason": "max_output_tokens"});
    for (body, status) in [(cut, "truncated"), (response("failed", json!([call()])), "model_error")]
    {
        let desk = Desk::new();
        let done = desk.run_openai(&Server::new([Answer::json(200, &body)]), "--api responses");
        assert_eq!((done.code, desk.bookings().len()), (1, 0));
        assert_eq!(desk.events("run_finished")[0]["status"], status);
    }
}

/// Nothing is sent.
#[test]
fn responses_is_the_default_for_openais_own_host_alone() {
    let url = |base: &str, api| {
        let client = Client::builder(Provider::OpenAi, "m").key(ApiKey::new("k").unwrap());
        format!("{:?}", client.base_url(base).api(api).build().unwrap())
    };
    assert!(url("https://api.openai.com/v1", None).contains("/v1/responses"));
    assert!(url("https://api.openai.com/v1", Some(OpenAiApi::Chat)).contains("/chat/completions"));
    assert!(url("http://127.0.0.1:1/v1", None).contains("/chat/completions"));
}
