//! The breaker's rules, one caller at a time.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use reservo::agent::{Context, Tool, ToolError, Toolbox};
use reservo::clock::{Clock, FakeClock};
use reservo::fault::{Fault, Outage};
use reservo::log::Circuit::{self, Closed, HalfOpen, Open};
use reservo::log::{Event, Sink};
use reservo::resilience::{Breaker, BreakerPolicy, Guarded, Timeout};
use serde_json::json;

use crate::rig::{Puppet, Run, breaker, ms, refused_for};

/// A puppet behind a breaker that opens at 3.
fn guarded(script: &'static str) -> (Arc<Guarded<Arc<Puppet>>>, Arc<Breaker>) {
    let breaker = breaker(3);
    (Arc::new(Guarded::new(Puppet::new(script), breaker.clone())), breaker)
}

#[test]
fn only_failures_in_a_row_open_it() {
    for (script, circuit, streak) in [
        ("FF", Closed, Some(2)),
        ("FFF", Open, None),
        ("FFSFF", Closed, Some(2)),
        ("FFSFFF", Open, None),
        ("FFBFF", Closed, Some(2)),
        ("FUP", Open, None),
    ] {
        let (run, (tool, breaker)) = (Run::new(), guarded(script));
        assert!(script.chars().all(|_| run.call(&tool).ran()), "{script}");
        assert_eq!((run.circuit(&breaker), run.streak(&breaker)), (circuit, streak), "{script}");
    }
}

#[test]
fn the_call_that_opens_it_gets_the_tools_error_and_the_next_is_refused() {
    for threshold in [1, 3] {
        let (run, puppet) = (Run::new(), Puppet::new("F"));
        let tool = Arc::new(Guarded::new(puppet.clone(), breaker(threshold)));
        let last = (0..threshold).map(|_| run.call(&tool)).collect::<Vec<_>>().pop().unwrap();
        let cause = Box::new(ToolError::transient(format!("down {threshold}")));
        assert_eq!(last.error, Some(ToolError::Tripped { cause, wait: ms(30_000) }));

        run.go_to(1000);
        let refused = run.call(&tool);
        assert_eq!(
            refused.result.content,
            "puppet did not run: it has been failing. Wait 29 s before you try again"
        );
        assert_eq!((refused.attempts, refused.latency), (0, None));
        assert_eq!(puppet.calls(), threshold as usize);
    }
}

#[test]
fn neither_refusals_nor_looks_move_the_end_of_the_cool_down() {
    let (run, breaker) = (Run::new(), breaker(3));
    run.trip(&breaker);
    run.go_to(29_999);
    for _ in 0..1000 {
        assert_eq!(refused_for(breaker.admit(&run.context)), Some(ms(1)));
    }
    run.go_to(30_000);
    assert_eq!([run.circuit(&breaker), run.circuit(&breaker)], [Open, Open]);
    assert!(breaker.admit(&run.context).is_ok());
}

#[test]
fn a_probe_that_gets_any_answer_closes_it_with_no_streak() {
    for script in ["SFF", "BFF"] {
        let (run, (tool, breaker)) = (Run::new(), guarded(script));
        run.trip(&breaker);
        run.go_to(30_000);
        assert!(script.chars().all(|_| run.call(&tool).ran()));
        assert_eq!(run.streak(&breaker), Some(2));
        assert_eq!(run.changes(), [(Closed, Open), (Open, HalfOpen), (HalfOpen, Closed)]);
    }
}

#[test]
fn a_failed_probe_starts_the_cool_down_when_it_returns() {
    let (run, breaker) = (Run::new(), breaker(3));
    run.trip(&breaker);
    run.go_to(30_000);
    let probe = breaker.admit(&run.context).unwrap();
    run.go_to(32_000);
    assert_eq!(probe.failed(), Some(ms(30_000)));
    run.go_to(61_999);
    assert_eq!(refused_for(breaker.admit(&run.context)), Some(ms(1)));
    assert_eq!(run.changes(), [(Closed, Open), (Open, HalfOpen), (HalfOpen, Open)]);
}

#[test]
fn a_sink_may_look_at_the_breaker_that_it_hears_of() {
    struct Onlooker(Arc<Breaker>, Mutex<Vec<Circuit>>);
    impl Sink for Onlooker {
        fn record(&self, _: &Event) {
            self.1.lock().unwrap().push(self.0.state(&Context::simulated()).circuit());
        }
    }
    let breaker = breaker(1);
    let onlooker = Arc::new(Onlooker(breaker.clone(), Mutex::default()));
    let context = Context::simulated().with_sink(onlooker.clone());
    breaker.admit(&context).unwrap().failed();
    context.clock().sleep(ms(30_000));
    breaker.admit(&context).unwrap().answered();
    assert_eq!(*onlooker.1.lock().unwrap(), [Open, HalfOpen, Closed]);
}

#[test]
fn a_lost_probe_is_replaced_when_its_lease_ends_and_then_has_no_say() {
    for late_report in ["answered", "failed", "dropped"] {
        let (run, breaker) = (Run::new(), breaker(3));
        run.trip(&breaker);
        run.go_to(30_000);
        let lost = breaker.admit(&run.context).unwrap();
        run.go_to(39_999);
        assert_eq!(refused_for(breaker.admit(&run.context)), Some(ms(1)));
        run.go_to(40_000);
        let second = breaker.admit(&run.context).unwrap();

        run.go_to(41_000);
        match late_report {
            "answered" => lost.answered(),
            "failed" => assert_eq!(lost.failed(), None),
            _ => drop(lost),
        }
        assert_eq!(refused_for(breaker.admit(&run.context)), Some(ms(9000)), "{late_report}");
        second.answered();
        assert_eq!(run.circuit(&breaker), Closed);
    }
}

#[test]
fn a_dropped_permit_frees_the_probes_place_at_once() {
    let (run, breaker) = (Run::new(), breaker(3));
    run.trip(&breaker);
    run.go_to(30_000);
    drop(breaker.admit(&run.context).unwrap());
    assert_eq!(run.circuit(&breaker), HalfOpen);
    assert!(breaker.admit(&run.context).is_ok());
}

#[test]
fn a_panic_is_a_failure_and_breaks_nothing() {
    let (run, (tool, breaker)) = (Run::new(), guarded("PS"));
    assert_eq!(run.call(&tool).error, Some(ToolError::Panic("a bug in the tool".into())));
    assert_eq!(run.streak(&breaker), Some(1));
    assert_eq!(run.call(&tool).error, None);
}

#[test]
fn results_of_calls_admitted_before_it_opened_are_ignored() {
    let (run, breaker) = (Run::new(), breaker(3));
    let [x, y, z] = [(); 3].map(|()| breaker.admit(&run.context).unwrap());
    run.trip(&breaker);

    run.go_to(20_000);
    x.failed();
    run.go_to(30_000);
    let probe = breaker.admit(&run.context).unwrap();
    run.go_to(31_000);
    y.answered();
    assert_eq!(run.circuit(&breaker), HalfOpen);
    run.go_to(32_000);
    probe.answered();
    run.go_to(33_000);
    z.failed();
    assert_eq!(run.streak(&breaker), Some(0));
}

#[test]
fn a_call_that_never_reaches_the_tool_is_no_evidence() {
    let (run, breaker) = (Run::new(), breaker(3));
    let tool = Timeout::simulated(Puppet::new("FFFS"), ms(1000)).unwrap();
    let tool = Arc::new(Guarded::new(tool, breaker.clone()));
    let tools = Toolbox::new().with(tool.clone());
    let make_no_contact = || {
        assert!(!run.ask(&tools, "puppet", json!("not an object")).ran());
        assert!(!run.ask(&tools, "no_such_tool", json!({})).ran());
        let given_up = run.context.clone().with_timeout(Duration::ZERO);
        assert_eq!(tool.call(&json!({}), &given_up), Err(ToolError::OutOfTime));
    };

    run.call(&tool);
    run.call(&tool);
    make_no_contact();
    run.call(&tool);
    assert_eq!(run.circuit(&breaker), Open);

    run.go_to(30_000);
    make_no_contact();
    assert_ne!(run.circuit(&breaker), Closed);
    assert_eq!(run.call(&tool).error, None);
    assert_eq!(run.circuit(&breaker), Closed);
}

#[test]
fn a_clock_that_steps_back_an_hour_costs_one_cool_down() {
    let (run, breaker) = (Run::new(), breaker(3));
    run.trip(&breaker);
    run.clock.set(FakeClock::START - Duration::from_secs(3600));
    assert_eq!(refused_for(breaker.admit(&run.context)), Some(ms(30_000)));
    run.clock.sleep(ms(30_000));
    let _lost_probe = breaker.admit(&run.context).unwrap();

    run.clock.set(FakeClock::START - Duration::from_secs(7200));
    assert_eq!(refused_for(breaker.admit(&run.context)), Some(ms(10_000)));
    run.clock.sleep(ms(10_000));
    assert!(breaker.admit(&run.context).is_ok());
}

#[test]
fn an_endless_cool_down_does_not_overflow() {
    let run = Run::new();
    let breaker = Breaker::new("puppet", BreakerPolicy::new(1, Duration::MAX).unwrap());
    let tool = Arc::new(Guarded::new(Puppet::new("F"), breaker));
    assert!(run.call(&tool).ran());
    run.clock.sleep(Duration::MAX);
    assert!(!run.call(&tool).ran());
}

#[test]
fn an_outage_of_two_minutes_costs_six_failing_calls() {
    let during = FakeClock::START..FakeClock::START + ms(120_000);
    let outage = Outage::new(Puppet::new("S"), during, Fault::Down { wait: Duration::ZERO });
    let (run, tool) = (Run::new(), Arc::new(Guarded::new(outage, breaker(3))));

    let (mut failed, mut refused, mut succeeded) = (vec![], vec![], vec![]);
    for second in 0..180 {
        run.go_to(second * 1000);
        match run.call(&tool).error {
            None => succeeded.push(second),
            Some(ToolError::CircuitOpen { .. }) => refused.push(second),
            Some(_) => failed.push(second),
        }
    }
    assert_eq!(failed, [0, 1, 2, 32, 62, 92]);
    assert_eq!((refused.len(), &refused[114..]), (116, &[120, 121][..]));
    assert_eq!(succeeded, Vec::from_iter(122..180));
}
