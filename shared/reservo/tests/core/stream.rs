//! The simulated stream, and what a listener and the log are told of one.

use std::sync::mpsc;

use reservo::Monitor;
use reservo::agent::{Agent, Block, Delta, Reply, ScriptedModel, StopReason, ToolUse, Toolbox};
use reservo::cost::{Budget, PriceList, Usage};
use reservo::log::{EventKind, Status};
use reservo::resilience::{Retry, RetryPolicy};
use reservo::stream::{Piece, Streamed, assemble, pieces};
use serde_json::json;

#[test]
fn only_all_of_a_stream_is_its_turn() {
    let call =
        |id: &str| ToolUse { id: id.into(), name: "book".into(), input: json!({"for": "Sofía"}) };
    let content = vec![
        Block::Other(json!({"type": "thinking"})),
        Block::text("Reservé dos salas."),
        Block::ToolUse(call("a")),
        Block::ToolUse(call("b")),
    ];
    let usage = Some(Usage::new(100, 20));
    let reply = Reply::new("m", content, StopReason::ToolUse, usage);
    let pieces = pieces(&reply);
    assert!((0..pieces.len()).all(|length| assemble("m", pieces[..length].to_vec()).is_err()));
    assert_eq!(assemble("m", pieces), Ok(reply));
}

#[test]
fn a_broken_stream_is_taken_back_and_its_cost_is_at_least() {
    let script = ScriptedModel::new().say("Está ocupada.").say("Libre.");
    let mut model = Retry::new(Streamed::new(script).break_at(1, 2), RetryPolicy::default());
    let (screen, shown) = mpsc::channel();
    let listener = move |delta: Delta<'_>| screen.send(format!("{delta:?}")).unwrap();
    let monitor = Monitor::simulated();
    let run =
        monitor.task("¿Focus?").on_delta(listener).run(&Agent::new(Toolbox::new()), &mut model);

    let expected = [r#"Text("Está")"#, "StartOver", r#"Text("Libr")"#, r#"Text("e.")"#, "Keep"];
    assert_eq!(Vec::from_iter(shown.try_iter()), expected);
    assert!(run.signals.cost().to_string().starts_with("at least"));
    let times = run.events.iter().find_map(|event| match &event.kind {
        EventKind::ModelCall(call) => call.first_token_ms.zip(call.latency_ms),
        _ => None,
    });
    // The first attempt, the wait, and the second's own first token.
    assert_eq!(times, Some((400 + 100 + 400, 920)));
}

#[test]
fn a_budget_counts_a_broken_stream_as_a_whole_one() {
    let turn = |stop, block| json!({"stop_reason": stop, "content": [block], "usage": {"input": 0, "output": 1000}});
    let call =
        turn("tool_use", json!({"type": "tool_use", "id": "1", "name": "look", "input": {}}));
    let script = json!([call, call, turn("end_turn", json!({"type": "text", "text": "Hola"}))]);
    // A turn costs a cent and a half.
    for (limit, status) in [("0.03", Status::OverBudget), ("0.031", Status::Completed)] {
        let streamed = Streamed::new(ScriptedModel::from_json(&script.to_string()).unwrap());
        let model = Retry::new(streamed.break_at(1, 2), RetryPolicy::default());
        let mut model = Budget::new(model, limit.parse().unwrap(), PriceList::course());
        let run = Monitor::simulated().run(&Agent::new(Toolbox::new()), "Hola", &mut model);
        assert_eq!(run.result.map_or_else(|error| error.status(), |_| Status::Completed), status);
    }
}

#[test]
fn a_call_that_comes_whole_takes_no_arguments_from_the_next() {
    let whole =
        Block::ToolUse(ToolUse { id: "1".into(), name: "a".into(), input: json!({"x": 1}) });
    let stream = [
        Piece::Block(whole.clone()),
        Piece::ToolUse { id: "2".into(), name: "b".into() },
        Piece::Arguments(r#"{"y": 2}"#.into()),
        Piece::End(StopReason::ToolUse),
    ];
    let next = Block::ToolUse(ToolUse { id: "2".into(), name: "b".into(), input: json!({"y": 2}) });
    assert_eq!(assemble("m", stream).unwrap().content, [whole, next]);
}
