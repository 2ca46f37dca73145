//! Writes that must not happen twice.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use reservo::Monitor;
use reservo::agent::{
    Agent, Context, FnTool, Idempotency, IdempotencyKey, Model, ModelError, Reply, Request,
    ScriptedModel, Tool, ToolError, Toolbox,
};
use reservo::resilience::{Guarded, Keyed, Resilience, Retry};
use reservo::rooms::{self, Bookings, MemoryBookings};
use serde_json::{Value, json};

use crate::rig::{Run, attempts, breaker, spec};

#[derive(Debug, Clone, Copy)]
pub enum Mishap {
    NotSent,
    RequestLost,
    ReplyLost,
    PanicAfterWriting,
}

/// Reservo's tools, where each attempt at `book_room` meets the next of `mishaps`.
pub fn unlucky(
    mishaps: Vec<Option<Mishap>>,
    claims: Idempotency,
) -> (Toolbox, Arc<MemoryBookings>) {
    let (bookings, calls) = (MemoryBookings::shared(), AtomicUsize::new(0));
    let tools = rooms::tools(bookings.clone()).replace("book_room", |real| {
        FnTool::new(real.spec().clone().idempotency(claims), move |input, context| {
            let unknown = ToolError::OutcomeUnknown("no reply".into());
            match mishaps.get(calls.fetch_add(1, Relaxed)).copied().flatten() {
                None => real.call(input, context),
                Some(Mishap::NotSent) => Err(ToolError::transient("refused")),
                Some(Mishap::RequestLost) => Err(unknown),
                Some(Mishap::ReplyLost) => real.call(input, context).and(Err(unknown)),
                Some(Mishap::PanicAfterWriting) => {
                    real.call(input, context).and(Err(ToolError::Panic("a bug".into())))
                }
            }
        })
    });
    (tools.unwrap(), bookings)
}

pub fn ana() -> Value {
    json!({"room": "Focus", "tier": "pro", "hours": 3, "member": "Ana"})
}

#[test]
fn a_write_is_retried_only_if_it_was_not_sent_or_has_a_key_that_the_tool_honours() {
    let (keys, no_keys) = (Resilience::simulated, || Resilience::simulated().without_keys());
    for (mishap, claims, resilience, expected_attempts, says) in [
        (Mishap::ReplyLost, Idempotency::Undeclared, keys(), 1, "the outcome is unknown"),
        (Mishap::ReplyLost, Idempotency::WithKey, no_keys(), 1, "the outcome is unknown"),
        (Mishap::ReplyLost, Idempotency::WithKey, keys(), 2, r#""booking_id":1"#),
        (Mishap::NotSent, Idempotency::Undeclared, no_keys(), 2, r#""booking_id":1"#),
    ] {
        let (tools, bookings) = unlucky(vec![Some(mishap)], claims);
        let call = Run::new().ask(&resilience.wrap(tools), "book_room", ana());
        assert!(call.result.content.contains(says), "{call:?}");
        assert_eq!((call.attempts, bookings.list().unwrap().len()), (expected_attempts, 1));
    }
}

#[test]
fn an_unknown_outcome_is_one_failure_on_the_breaker() {
    let (tools, _) = unlucky(vec![Some(Mishap::ReplyLost)], Idempotency::Undeclared);
    let (run, breaker) = (Run::new(), breaker(3));
    let tools = tools.wrap_all(|tool| Retry::new(Guarded::new(tool, breaker.clone()), attempts(4)));
    run.ask(&tools, "book_room", ana());
    assert_eq!(run.streak(&breaker), Some(1));
}

#[test]
fn a_model_that_asks_again_gets_the_same_booking_and_another_run_gets_its_own() {
    let (tools, bookings) = unlucky(vec![Some(Mishap::ReplyLost)], Idempotency::WithKey);
    let agent = Agent::new(Resilience::simulated().retry(attempts(1)).wrap(tools));
    let respelt = json!({"member": "Ana", "hours": 3.0, "tier": "pro", "room": "Focus"});
    let script = ScriptedModel::new().call("book_room", ana()).call("book_room", respelt).say("Ya");

    for (run_id, booked) in [("run-1", 1), ("run-2", 2)] {
        let answer =
            agent.run("Reserva", &mut script.clone(), &Run::named(run_id).context).unwrap();
        assert!(answer.calls[1].result.content.contains(&format!(r#""booking_id":{booked}"#)));
        assert_eq!(bookings.list().unwrap().len(), booked);
    }
}

#[test]
fn a_failed_model_request_is_retried_without_the_booking_before_it() {
    /// Fails its second and third requests.
    struct Flaky(ScriptedModel, u32);
    impl Model for Flaky {
        fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
            self.1 += 1;
            match self.1 {
                2 | 3 => Err(ModelError::Transient { message: "529".into(), retry_after: None }),
                _ => self.0.reply(request, context),
            }
        }
    }
    let (run, (tools, bookings)) = (Run::new(), unlucky(vec![], Idempotency::Undeclared));
    let script = ScriptedModel::new().call("book_room", ana()).say("Ya");
    let mut model = Retry::new(Flaky(script, 0), attempts(4));

    let answer = Agent::new(tools).run("Reserva", &mut model, &run.context).unwrap();
    assert_eq!((answer.calls.len(), answer.calls[0].attempts), (1, 1));
    assert_eq!((bookings.list().unwrap().len(), run.waits()), (1, vec![100, 200]));
}

fn key(input: Value, context: &Context) -> Value {
    let echo =
        FnTool::new(spec(), |_, context| Ok(context.idempotency_key().unwrap().as_str().into()));
    Keyed::new(echo).call(&input, context).unwrap()
}

/// Keys outlive the version that made them.
#[test]
fn a_key_names_the_run_and_the_tool_and_hides_the_arguments() {
    assert_eq!(key(ana(), &Context::simulated()), "run-1:puppet:96b7766dadbad2bf");
}

#[test]
fn a_key_follows_what_the_arguments_mean() {
    let key = |input| key(input, &Context::simulated());
    assert_eq!(key(json!({"a": [{"x": 1, "y": 2.0}]})), key(json!({"a": [{"y": 2, "x": 1}]})));
    for (one, other) in [
        (json!([1, 2]), json!([2, 1])),
        (json!(3), json!("3")),
        (json!(3), json!(3.5)),
        (json!(u64::MAX), json!(u64::MAX - 1)),
        (json!(1e300), json!(1e301)),
    ] {
        assert_ne!(key(json!({"a": one})), key(json!({"a": other})));
    }
}

#[test]
fn a_request_that_is_served_twice_makes_each_of_its_bookings_once() {
    let bookings = MemoryBookings::shared();
    let agent = Agent::new(Resilience::simulated().wrap(rooms::tools(bookings.clone())));
    let luis = json!({"room": "Studio", "tier": "pro", "hours": 2, "member": "Luis"});
    let script = ScriptedModel::new().call("book_room", ana()).call("book_room", luis).say("Ya");

    let monitor = Monitor::simulated();
    for (request, booked) in [("request-7", 2), ("request-7", 2), ("request-8", 4)] {
        let task = monitor.task("Reserva").idempotency_key(IdempotencyKey::new(request));
        let answer = task.run(&agent, &mut script.clone()).result.unwrap();
        assert!(answer.calls.iter().all(|call| call.error.is_none()));
        assert_eq!(bookings.list().unwrap().len(), booked);
    }
}

fn order(member: &str) -> Value {
    json!({"room": "Focus", "tier": "pro", "hours": 3, "member": member})
}

#[test]
fn two_spellings_of_one_order_book_once() {
    for spellings in [["Ana", "Ana "], [" Ana", "Ana"], ["Ana\t", "Ana "]] {
        let bookings = MemoryBookings::shared();
        let book = Keyed::new(rooms::tools(bookings.clone()).get("book_room").unwrap().clone());
        for member in spellings.into_iter().chain(["Bo"]) {
            book.call(&order(member), &Context::simulated()).unwrap();
        }
        assert_eq!(bookings.list().unwrap().len(), 2, "{spellings:?}");
    }
}
