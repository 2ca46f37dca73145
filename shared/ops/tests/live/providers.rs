//! What real model servers refuse, and how they say that they cannot answer.

use serde_json::{Value, json};

use crate::rig::{Answer, Desk, Server, anthropic, failure, hecho, openai, text, tool_use};

fn done() -> Answer {
    openai("stop", json!({"content": "Hecho."}))
}

fn error(status: u16, error: Value) -> Answer {
    Answer::json(status, &json!({"error": error}))
}

fn to_claude(second: &Server) -> String {
    format!("--fallback-provider anthropic --fallback-model m --fallback-base-url {}", second.url)
}

#[test]
fn each_failure_is_retried_falls_back_or_stops() {
    let blocked = json!({"type": "response.failed", "response": {"error": {"code": "bio_policy"}}});
    let capped = json!({"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}});
    for (answer, asked) in [
        (failure(400, "Your credit balance is too low."), [1, 1]),
        (error(429, json!({"code": "insufficient_quota"})), [1, 1]),
        (error(429, capped), [1, 1]),
        (failure(402, "no"), [1, 1]),
        (openai("insufficient_system_resource", json!({"content": "El total"})), [3, 1]),
        (Answer::new(200, format!("data: {blocked}\n\n")), [1, 0]),
        (failure(400, "bad"), [1, 0]),
    ] {
        let (first, second) = (Server::new([answer]), Server::new([hecho()]));
        let done = Desk::new().run_openai(&first, &format!("--stream {}", to_claude(&second)));
        assert_eq!([&first, &second].map(|it| it.requests().len()), asked, "{done:?}");
    }
}

#[test]
fn a_wait_in_the_header_or_the_body_is_kept_by_the_next_process() {
    for answer in [
        failure(429, "slow down").header("retry-after", "600"),
        failure(429, "Rate limit reached. Please try again in 9m59.5s. Visit the docs."),
        failure(429, "Please retry after 600 seconds."),
        Answer::json(429, &json!([{"error": {"details": [{}, {"retryDelay": "600.5s"}]}}])),
    ] {
        let (desk, server) = (Desk::new(), Server::new([answer, done()]));
        desk.run_openai(&server, "").said(1, &["asks for a wait"]);
        desk.run_openai(&server, "").said(1, &["was not asked"]);
        assert_eq!(server.requests().len(), 1);
        assert_eq!(desk.run_openai(&Server::new([done()]), "").code, 0, "another server");
    }
}

#[test]
fn a_call_id_goes_back_to_its_server_as_it_came_and_to_the_fallback_as_that_allows() {
    let id = format!("functions.list_rooms:{}", "0".repeat(40));
    let call = json!({"id": id, "function": {"name": "list_rooms", "arguments": "{}"}});
    let turn = openai("tool_calls", json!({"content": " ", "tool_calls": [call]}));
    let (first, second) = (Server::new([turn, failure(402, "no")]), Server::new([hecho()]));
    let desk = Desk::new();
    assert_eq!(desk.run_openai(&first, &to_claude(&second)).code, 0);
    assert_eq!(first.requests()[1].json()["messages"][3]["tool_call_id"], id);
    assert_eq!(desk.events("tool_use")[0]["call_id"], id);

    let sent = second.requests()[0].json();
    let [call, result] = [1, 2].map(|at| &sent["messages"][at]["content"][0]);
    assert!(
        call["id"] == result["tool_use_id"] && call["id"].as_str().unwrap().len() == 9,
        "{sent}"
    );
    assert_eq!(sent["cache_control"], json!({"type": "ephemeral"}));
}

#[test]
fn the_calls_of_a_model_that_then_declined_are_not_run_or_sent_back() {
    let turn = anthropic(
        "tool_use",
        &[text("A"), tool_use("Luis"), json!({"type": "fallback"}), tool_use("Ana")],
    );
    let (desk, server) = (Desk::new(), Server::new([turn, hecho()]));
    desk.run_anthropic(&server, "").succeeded();
    assert_eq!(Vec::from_iter(desk.bookings().iter().map(|it| &it["member"])), ["Ana"]);
    assert!(!server.requests()[1].json().to_string().contains("Luis"));
}

#[test]
fn a_reply_that_is_lost_makes_the_cost_a_lower_bound() {
    for lost in [Answer::CUT_IN_THE_BODY, Answer::new(200, r#"{"content": ["#), Answer::Hang] {
        let done = Desk::new().run_anthropic(&Server::new([lost, hecho()]), "--timeout 1s");
        assert!(done.stdout.contains("cost     at least $0.00045"), "{done:?}");
    }
}
