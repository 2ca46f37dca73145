//! The loop.

use std::time::Duration;

use proptest::prelude::*;
use reservo::Monitor;
use reservo::agent::*;
use reservo::log::{EventKind, Status};
use reservo::rooms::{self, Bookings, MemoryBookings, run_reservo_agent, runs};
use serde_json::json;

use crate::strategies::{script, seeded};

fn booking() -> Block {
    let input = json!(runs::callers()[0]);
    Block::ToolUse(ToolUse { id: "1".into(), name: "book_room".into(), input })
}

#[test]
fn every_call_of_a_turn_is_answered_in_order_in_one_message() {
    let calls =
        [("nope", json!({})), ("list_rooms", json!({})), ("cancel_booking", json!({"id": 1}))];
    let answer = run_reservo_agent("?", &mut ScriptedModel::new().calls(calls).say("!")).unwrap();

    let results: Vec<_> =
        answer.history[2].tool_results().map(|r| (&*r.tool_use_id, r.is_error)).collect();
    assert_eq!(results, [("toolu_01", true), ("toolu_02", false), ("toolu_03", true)]);
    assert_eq!(answer.calls.iter().map(Call::ran).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn a_turn_that_did_not_end_well_runs_no_tool() {
    for (reason, status) in [
        (StopReason::MaxTokens, Status::Truncated),
        (StopReason::ModelContextWindowExceeded, Status::Truncated),
        (StopReason::Refusal, Status::Refused),
        (StopReason::Other("schema_enforcement_failed".into()), Status::ModelError),
        (StopReason::EndTurn, Status::ModelError),
    ] {
        let bookings = MemoryBookings::shared();
        let mut model = ScriptedModel::new().turn(vec![booking()], reason).say("!");
        let result = rooms::agent(rooms::tools(bookings.clone())).run(
            "?",
            &mut model,
            &Context::simulated(),
        );
        assert_eq!(result.unwrap_err().status(), status);
        assert_eq!(bookings.list().unwrap(), []);
    }
}

#[test]
fn the_limit_counts_model_calls() {
    let agent = |limit| rooms::agent(rooms::tools(MemoryBookings::shared())).max_iterations(limit);
    let run = |limit| agent(limit).run("?", &mut runs::a().model, &Context::simulated()).map(drop);
    assert_eq!((run(5), run(4)), (Ok(()), Err(RunError::MaxIterations(4))));
}

#[test]
fn booking_ids_go_on_across_runs_and_are_never_used_again() {
    let bookings = MemoryBookings::shared();
    let agent = rooms::agent(rooms::tools(bookings.clone()));
    for mut run in [runs::a(), runs::b(), runs::d(), runs::c()] {
        agent.run(&run.question, &mut run.model, &Context::simulated()).unwrap();
    }
    let ids: Vec<_> = bookings.list().unwrap().iter().map(|booking| booking.id.0).collect();
    assert_eq!(ids, [1, 2, 4]);
}

#[test]
fn a_deadline_cuts_a_call_short_and_ends_the_run() {
    let bookings = MemoryBookings::shared();
    let agent = rooms::agent(rooms::modelled_tools(bookings.clone()));
    let monitor = Monitor::simulated();
    let observed =
        monitor.task("?").timeout(Duration::from_millis(100)).run(&agent, &mut runs::a().model);

    assert_eq!(observed.result, Err(RunError::OutOfTime));
    assert_eq!(observed.latency, Duration::from_millis(100));
    assert_eq!(observed.signals.tools()["book_room"].errors, 1);
    assert_eq!(bookings.list().unwrap().len(), 1, "a timeout does not mean that nothing happened");
}

#[test]
fn a_block_that_we_do_not_read_survives_unchanged() {
    let thinking = json!({"type": "thinking", "thinking": "hm", "signature": "abc"});
    let block: Block = serde_json::from_value(thinking.clone()).unwrap();
    assert_eq!(json!(block), thinking);
}

#[test]
fn replacing_a_tool_that_does_not_exist_names_those_that_do() {
    let error = rooms::tools(MemoryBookings::shared()).replace("book", |tool| tool).err().unwrap();
    assert_eq!(
        error.to_string(),
        r#"there is no tool named "book"; the tools are: list_rooms, get_quote, book_room, cancel_booking"#
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_script_ends_and_each_dispatched_call_has_one_result(mut model in script()) {
        let agent = rooms::agent(rooms::modelled_tools(MemoryBookings::shared())).max_iterations(4);
        let observed = Monitor::simulated().run(&agent, "?", &mut model);

        let mut waiting = None;
        for event in &observed.events {
            match &event.kind {
                EventKind::ToolUse(request) => prop_assert_eq!(waiting.replace(&request.call_id), None),
                EventKind::ToolResult(result) => prop_assert_eq!(waiting.take(), Some(&result.call_id)),
                _ => prop_assert_eq!(waiting, None),
            }
        }
        prop_assert_eq!(observed.signals.run_error_rate().count, u64::from(observed.result.is_err()));
        for pair in observed.result.iter().flat_map(|answer| answer.history.windows(2)) {
            let asked: Vec<_> = pair[0].tool_uses().map(|request| &request.id).collect();
            let answered: Vec<_> = pair[1].tool_results().map(|result| &result.tool_use_id).collect();
            prop_assert_eq!(asked, answered);
        }
    }
}
