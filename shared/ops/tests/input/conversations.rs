//! Conversations, and tau-bench's results.

use reservo::cost::Cost;
use serde_json::json;

use crate::{CONVERSATIONS, Files, TAU_BENCH, lines, records, tokens, tools};

#[test]
fn a_result_goes_with_the_pending_call_though_ids_repeat() {
    let signals = Files::one(CONVERSATIONS).signals();
    assert_eq!((signals.run_count(), signals.model_calls()), (2, 5));
    assert_eq!(tools(&signals), [("book_room", 1, 0), ("get_quote", 2, 2), ("list_rooms", 1, 0)]);
    assert_eq!(signals.run_error_rate().value(), None);
}

#[test]
fn a_call_that_was_never_answered_does_not_take_a_later_answer() {
    let turn = |tool| json!({"role": "assistant", "tool_calls": [{"id": "0", "function": {"name": tool}}]});
    let answer = json!({"role": "tool", "tool_call_id": "0", "content": "Error"});
    let signals = Files::one(json!([turn("lost"), turn("found"), answer]).to_string()).signals();
    assert_eq!(tools(&signals), [("found", 1, 1), ("lost", 1, 0)]);
}

#[test]
fn function_calls_from_before_ids_are_paired_by_name() {
    let messages = json!([
        {"role": "assistant", "function_call": {"name": "get_quote", "arguments": "{}"}},
        {"role": "function", "name": "get_quote", "content": "Error: which room?"},
    ]);
    assert_eq!(tools(&Files::one(messages.to_string()).signals()), [("get_quote", 1, 1)]);
}

#[test]
fn the_error_prefix_rules_openai_and_leaves_anthropic_to_its_flag() {
    let errors = |prefixes: &[&str]| {
        let prefixes = prefixes.iter().map(|&prefix| prefix.to_owned()).collect();
        let signals = Files::one(CONVERSATIONS).options(|o| o.error_prefix = prefixes).signals();
        tools(&signals).into_iter().map(|(_, _, errors)| errors).collect::<Vec<_>>()
    };
    assert_eq!(errors(&["FAILED"]), [1, 1, 0]);
    assert_eq!(errors(&["FAILED", "Error"]), [1, 2, 0]);
    assert_eq!(errors(&[""]), [0, 1, 0]);
}

#[test]
fn tokens_are_unknown_unless_estimated() {
    let chat = json!({"model": "small", "system": "s".repeat(40), "messages": [
        {"role": "user", "content": "ñ".repeat(40)},
        {"role": "assistant", "content": "a".repeat(20)},
        {"role": "user", "content": "u".repeat(20)},
        {"role": "assistant", "content": "a".repeat(8)},
    ]});
    let files = Files::one(chat.to_string());
    assert_eq!((files.signals().usage(), files.signals().cost()), (None, Cost::UNKNOWN));
    assert!(files.has_note("--estimate"));

    let signals = files.options(|options| options.estimate = true).signals();
    assert_eq!(tokens(&signals), [20 + 30, 5 + 2, 0, 0]);
    assert!(signals.usage().unwrap().estimated);
}

#[test]
fn a_list_of_messages_is_one_run_however_it_is_laid_out() {
    let messages = records(CONVERSATIONS).remove(1);
    let expected = Files::one(messages.to_string()).trails();
    assert_eq!(expected.len(), 1);
    assert_eq!(expected[0].started().unwrap().question.as_deref(), Some("Which rooms are there?"));
    for layout in [format!("{messages:#}"), lines(messages.as_array().unwrap().clone())] {
        assert_eq!(Files::one(layout).trails(), expected);
    }
    assert_eq!(Files::one(format!("{messages:#}\n{messages:#}")).signals().run_count(), 2);
}

#[test]
fn files_with_one_name_in_two_folders_have_runs_of_their_own() {
    let files = Files::none()
        .with("x/chat.json", CONVERSATIONS)
        .with("y/chat.json", CONVERSATIONS.replace("oom", "OOM"));
    assert_eq!(files.signals().run_count(), 4);
}

#[test]
fn a_trial_succeeds_with_a_reward_of_one() {
    let signals = Files::one(TAU_BENCH).signals();
    assert_eq!((signals.outcomes().succeeded, signals.outcomes().not_succeeded), (3, 1));
    assert_eq!(signals.trials().curve().collect::<Vec<_>>(), [0.75, 0.5]);
    assert_eq!((signals.model_calls(), tools(&signals)), (5, vec![("cancel", 1, 1)]));
}

#[test]
fn a_result_with_an_error_field_is_an_error_unless_that_is_null_false_or_empty() {
    let errors = |content: &str| {
        let result = json!([{"role": "tool", "tool_call_id": "1", "content": content}]);
        Files::one(result.to_string()).signals().tool_failure_rate().count
    };
    for failed in [
        r#"{"error": "refused"}"#,
        r#" {"id": 1, "error": {"code": 5}}"#,
        r#"{"error": true}"#,
        "{'error': 'no'}",
    ] {
        assert_eq!(errors(failed), 1, "{failed}");
    }
    for empty in ["null", "false", "\"\"", "[ ]", "{}"] {
        assert_eq!(errors(&format!(r#"{{"error": {empty}, "id": 1}}"#)), 0, "{empty}");
    }
    for fine in ["{'error': None}", r#"{"page": {"error": "quoted"}}"#, r#"["error"]"#, "no error"]
    {
        assert_eq!(errors(fine), 0, "{fine}");
    }
}
