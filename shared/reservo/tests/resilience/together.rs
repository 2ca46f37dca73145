//! Retry outside, breaker inside.

use std::sync::Arc;
use std::time::Duration;

use reservo::agent::{Idempotency, ToolError, Toolbox};
use reservo::log::{Circuit, Event, EventKind, Sink};
use reservo::resilience::{Breaker, Guarded, Resilience, Retry};
use serde_json::json;

use crate::rig::{Puppet, Run, attempts, breaker, ms, spec};

fn wrapped(puppet: &Arc<Puppet>, resilience: Resilience) -> Toolbox {
    resilience.wrap(Toolbox::new().with(puppet.clone()))
}

fn tripped(cause: ToolError, wait: Duration) -> Option<ToolError> {
    Some(ToolError::Tripped { cause: Box::new(cause), wait })
}

#[test]
fn retries_stop_when_the_breaker_opens_and_a_probe_is_one_attempt() {
    let (run, puppet) = (Run::new(), Puppet::new("F"));
    let tools = wrapped(&puppet, Resilience::simulated());

    let first = run.ask(&tools, "puppet", json!({}));
    assert_eq!(first.error, tripped(ToolError::transient("down 3"), ms(30_000)));
    assert_eq!((first.attempts, puppet.called_at(), run.now_ms()), (3, vec![0, 100, 300], 300));

    let next = Run::named("run-2");
    next.go_to(300);
    assert_eq!((next.ask(&tools, "puppet", json!({})).attempts, next.now_ms()), (0, 300));
    next.go_to(30_300);
    assert_eq!((next.ask(&tools, "puppet", json!({})).attempts, next.now_ms()), (1, 30_300));
    assert!(next.context.spend_retry(1), "its budget is untouched");
}

#[test]
fn business_errors_are_not_retried_and_never_open_it() {
    let (run, puppet) = (Run::new(), Puppet::new("B"));
    let tools = wrapped(&puppet, Resilience::simulated());
    for _ in 0..100 {
        assert_eq!(run.ask(&tools, "puppet", json!({})).result.content, "no such room");
    }
    assert_eq!((puppet.calls(), run.changes()), (100, vec![]));
}

#[test]
fn each_tool_has_its_own_breaker() {
    let mut other = spec();
    other.name = "other".into();
    let tools = Toolbox::new().with(Puppet::new("F")).with(Puppet::with_spec(other, "S"));
    let (run, tools) = (Run::new(), Resilience::simulated().wrap(tools));
    run.ask(&tools, "puppet", json!({}));
    assert_eq!(run.changes(), [(Circuit::Closed, Circuit::Open)]);
    assert_eq!(run.ask(&tools, "other", json!({})).error, None);
}

#[test]
fn with_no_breaker_every_run_pays_in_full() {
    let tools = wrapped(&Puppet::new("F"), Resilience::simulated().without_breaker());
    assert_eq!([(); 3].map(|()| Run::new().ask(&tools, "puppet", json!({})).attempts), [4; 3]);
}

/// Opens a breaker while a run waits to retry, as other runs might.
struct OtherRuns(Arc<Breaker>);

impl Sink for OtherRuns {
    fn record(&self, event: &Event) {
        if matches!(event.kind, EventKind::Retry(_)) {
            Run::new().trip(&self.0);
        }
    }
}

#[test]
fn a_call_whose_retry_is_refused_does_not_claim_that_it_never_ran() {
    for (script, cause) in
        [("F", ToolError::transient("down 1")), ("U", ToolError::OutcomeUnknown("no reply".into()))]
    {
        for layers in [1, 2] {
            let (mut run, breaker) = (Run::new(), breaker(3));
            run.context = run.context.with_sink(Arc::new(OtherRuns(breaker.clone())));
            let puppet = Puppet::with_spec(spec().idempotency(Idempotency::Always), script);
            let inner = Retry::new(Guarded::new(puppet, breaker), attempts(4));
            let call = run.call(&Arc::new(Retry::new(inner, attempts(layers))));
            assert_eq!((call.attempts, call.error), (1, tripped(cause.clone(), ms(29_900))));
        }
    }
}

#[test]
fn an_unknown_outcome_stays_unknown_until_an_attempt_succeeds() {
    let unknown = || ToolError::OutcomeUnknown("no reply".into());
    for (script, resilience, error) in [
        ("UF", Resilience::simulated().without_breaker(), Some(unknown())),
        ("UP", Resilience::simulated(), Some(unknown())),
        ("UF", Resilience::simulated(), tripped(unknown(), ms(30_000))),
        ("UFS", Resilience::simulated(), None),
        (
            "UB",
            Resilience::simulated(),
            Some(ToolError::OutcomeUnknown(
                "an attempt had no reply, and the next was refused: no such room".into(),
            )),
        ),
    ] {
        let puppet = Puppet::with_spec(spec().idempotency(Idempotency::WithKey), script);
        let call = Run::new().ask(&wrapped(&puppet, resilience), "puppet", json!({}));
        assert_eq!((call.attempts as usize, call.error), (puppet.calls(), error), "{script}");
    }
}
