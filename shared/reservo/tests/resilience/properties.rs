//! What holds for any settings and any schedule of faults.

use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use reservo::agent::{Idempotency, Tool, ToolError};
use reservo::clock::FakeClock;
use reservo::fault::FailFirst;
use reservo::log::ErrorKind;
use reservo::resilience::{Backoff, BreakerPolicy, Jitter, Resilience, Retry, parse_retry_after};
use reservo::rooms::Bookings;
use serde_json::Value;

use crate::rig::{Run, attempts, ms};
use crate::writes::{Mishap, ana, unlucky};

fn durations() -> impl Strategy<Value = Duration> {
    prop_oneof![(0..10_000_u64).prop_map(ms), any::<Duration>(), Just(Duration::MAX)]
}

fn mishaps() -> impl Strategy<Value = Vec<Option<Mishap>>> {
    use Mishap::*;
    let mishap = select(vec![NotSent, RequestLost, ReplyLost, PanicAfterWriting]);
    prop::collection::vec(prop::option::weighted(0.8, mishap), 0..16)
}

fn stacks() -> impl Strategy<Value = Resilience> {
    (1..6_u32, 0..12_u32, 1..6_u32).prop_map(|(limit, budget, threshold)| {
        let breaker = BreakerPolicy::new(threshold, ms(30_000)).unwrap();
        Resilience::simulated().retry(attempts(limit).run_budget(budget)).breaker(breaker)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_wait_exceeds_its_cap(
        (one, other) in (durations(), durations()),
        factor in prop_oneof![1.0..4.0, Just(1.0), Just(f64::MAX)],
        jitter in select(vec![Jitter::None, Jitter::Quarter, Jitter::Equal, Jitter::Full]),
        attempt in prop_oneof![0..70_u32, any::<u32>()],
        seed: u64,
    ) {
        let cap = one.max(other);
        let backoff = Backoff::new(one.min(other), factor, cap).unwrap().jitter(jitter);
        let wait = backoff.wait(attempt, &mut fastrand::Rng::with_seed(seed));
        prop_assert!(wait <= backoff.ceiling(attempt));
        prop_assert!(backoff.ceiling(attempt) <= backoff.ceiling(attempt.saturating_add(1)));
        prop_assert!(backoff.ceiling(attempt) <= cap);
    }

    #[test]
    fn only_what_has_a_digit_can_be_a_hint(value in "\\PC{0,40}|[0-9.e+-]{1,30}") {
        let hint = parse_retry_after(&value, FakeClock::START);
        prop_assert!(hint.is_none() || value.contains(|letter: char| letter.is_ascii_digit()));
    }

    /// The model asks again after each of `pauses`, whatever it was told.
    #[test]
    fn one_intent_makes_at_most_one_booking_and_a_confirmed_one_is_never_lost(
        mishaps in mishaps(),
        stack in stacks(),
        pauses in prop::collection::vec(0..40_000_u64, 1..6),
    ) {
        let (tools, bookings) = unlucky(mishaps, Idempotency::WithKey);
        let (run, tools) = (Run::new(), stack.wrap(tools));
        let mut confirmed = Vec::new();
        for pause in pauses {
            let before = bookings.list().unwrap();
            let call = run.ask(&tools, "book_room", ana());
            match call.error.as_ref().map(ToolError::kind) {
                None => confirmed.push(serde_json::from_str::<Value>(&call.result.content).unwrap()),
                // These tell the model that nothing happened, so nothing may have.
                Some(ErrorKind::Transient | ErrorKind::CircuitOpen) => {
                    prop_assert_eq!(before, bookings.list().unwrap());
                }
                Some(_) => {}
            }
            run.go_to(run.now_ms() + pause);
        }
        let booked = bookings.list().unwrap();
        prop_assert!(booked.len() <= 1);
        for confirmation in confirmed {
            prop_assert_eq!(confirmation["booking_id"].as_u64(), Some(booked[0].id.0));
        }
    }

    #[test]
    fn with_no_key_one_call_still_makes_at_most_one_booking(mishaps in mishaps(), stack in stacks()) {
        let (tools, bookings) = unlucky(mishaps, Idempotency::WithKey);
        Run::new().ask(&stack.without_keys().wrap(tools), "book_room", ana());
        prop_assert!(bookings.list().unwrap().len() <= 1);
    }

    #[test]
    fn attempts_are_the_times_that_the_tool_was_reached_however_layers_nest(
        mishaps in mishaps(),
        inner in stacks(),
        outer in stacks(),
    ) {
        let (tools, _) = unlucky(mishaps, Idempotency::WithKey);
        let book_room: Arc<dyn Tool> = tools.get("book_room").unwrap().clone();
        let counter = Arc::new(FailFirst::new(book_room, 0, |_| unreachable!()));
        let tools = outer.wrap(inner.wrap(tools.with(counter.clone())));
        let (run, tools) = (Run::new(), tools.wrap_all(|tool| Retry::new(tool, attempts(2))));
        let reported: u32 = (0..4).map(|_| run.ask(&tools, "book_room", ana()).attempts).sum();
        prop_assert_eq!(u64::from(reported), counter.calls());
    }
}
