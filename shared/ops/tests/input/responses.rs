//! Response bodies, and the ways in which their tokens get miscounted.

use reservo::log::Status;
use reservo::signals::Signals;
use serde_json::{Value, json};

use crate::{Files, RESPONSES, dollars, lines, records, tokens, tools};

fn anthropic(model: &str, usage: Value) -> Signals {
    let body = json!({"model": model, "stop_reason": "end_turn", "content": [], "usage": usage});
    Files::one(body.to_string()).signals()
}

#[test]
fn every_response_counts_though_ids_repeat_and_only_the_clients_tools() {
    let files = Files::one(RESPONSES);
    let signals = files.signals();
    assert_eq!((signals.run_count(), signals.model_calls()), (4, 3));
    assert_eq!(tools(&signals), [("get_quote", 2, 0), ("run_sql", 1, 0)]);
    assert_eq!(tokens(&signals), [60, 21, 0, 0]);
    assert!(files.leaves_out("web searches"));
}

#[test]
fn a_refusal_is_a_failure_though_its_finish_reason_is_stop() {
    let mut trails = Files::one(RESPONSES).trails();
    trails.sort_by(|a, b| a.run_id.cmp(&b.run_id));
    let statuses: Vec<_> = trails.iter().map(|t| t.finished().unwrap().status.clone()).collect();
    assert_eq!(
        statuses,
        [Status::Completed, Status::Truncated, Status::Refused, Status::ModelError]
    );
}

#[test]
fn an_unknown_stop_reason_is_no_success() {
    let signals = Files::one(r#"{"content": [], "stop_reason": "server_timeout"}"#).signals();
    assert_eq!((signals.run_error_rate().count, signals.usage()), (1, None));
}

#[test]
fn cached_tokens_count_once_for_every_api() {
    let message = json!({"model": "small", "content": [], "usage": {"input_tokens": 100,
        "output_tokens": 10, "cache_read_input_tokens": 700, "cache_creation_input_tokens": 200}});
    let details = json!({"cached_tokens": 700, "cache_write_tokens": 200});
    let chat = json!({"model": "small", "choices": [{"message": {}}], "usage": {"prompt_tokens": 1000,
        "completion_tokens": 10, "prompt_tokens_details": details,
        "completion_tokens_details": {"reasoning_tokens": 8}}});
    let response = json!({"model": "small", "object": "response", "output": [], "usage": {
        "input_tokens": 1000, "output_tokens": 10, "input_tokens_details": details}});
    for body in [message, chat, response] {
        let signals = Files::one(body.to_string()).signals();
        assert_eq!(tokens(&signals), [100, 10, 700, 200], "{body}");
        assert_eq!(signals.cost().exact(), dollars("0.00141"));
    }
}

#[test]
fn one_hour_cache_writes_have_their_own_rate() {
    let usage = json!({"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 3000,
        "cache_creation": {"ephemeral_5m_input_tokens": 1000, "ephemeral_1h_input_tokens": 2000}});
    let signals = anthropic("small", usage);
    assert_eq!((tokens(&signals)[3], signals.cost().exact()), (3000, dollars("0.01575")));
}

#[test]
fn a_count_that_is_missing_is_not_zero() {
    for usage in [json!({"input_tokens": 10}), json!({"input_tokens": null, "output_tokens": 1})] {
        assert_eq!(anthropic("small", usage).usage(), None);
    }
}

#[test]
fn an_unknown_model_is_not_free_and_no_prefix_prices_it() {
    for model in ["house-model", "small-2", "sma"] {
        let signals = anthropic(model, json!({"input_tokens": 10, "output_tokens": 1}));
        assert_eq!(signals.cost().exact(), None);
        assert!(signals.models()[model].unpriced);
    }
}

#[test]
fn compactions_and_advisors_add_cost_at_their_own_price_but_no_call() {
    let usage = json!({"input_tokens": 100, "output_tokens": 10, "iterations": [
        {"type": "compaction", "input_tokens": 1000, "output_tokens": 0},
        {"type": "advisor_message", "model": "large", "input_tokens": 2000, "output_tokens": 20},
        {"type": "message", "input_tokens": 100, "output_tokens": 10},
    ]});
    let signals = anthropic("small", usage);
    assert_eq!((signals.model_calls(), tokens(&signals)), (1, [3100, 30, 0, 0]));
    assert_eq!(signals.models()["small"].cost.exact(), dollars("0.00345"));
    assert_eq!(signals.models()["large"].cost.exact(), dollars("0.021"));
}

#[test]
fn bodies_are_found_in_batch_results() {
    let bodies = records(RESPONSES);
    let results = [
        json!({"custom_id": "1", "result": {"type": "succeeded", "message": bodies[0]}}),
        json!({"custom_id": "2", "response": {"status_code": 200, "body": bodies[1]}, "error": null}),
    ];
    assert_eq!(tokens(&Files::one(lines(results)).signals()), [30, 12, 0, 0]);
}

#[test]
fn pieces_of_a_stream_are_not_taken_for_responses() {
    let start = json!({"type": "message_start", "message": records(RESPONSES)[0]});
    let chunk =
        json!({"object": "chat.completion.chunk", "choices": [{"delta": {"content": "a"}}]});
    assert!(Files::one(lines([start, chunk])).error().contains("is recognised"));
}
