//! Giving up on an attempt.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use reservo::agent::{FnTool, Tool, ToolError, Toolbox};
use reservo::fault::Slow;
use reservo::log::ErrorKind;
use reservo::resilience::{Resilience, Timeout};
use serde_json::json;

use crate::rig::{Puppet, Run, ms, spec};

/// Never returns: the barrier's second party does not exist.
fn hung() -> impl Tool {
    FnTool::new(spec(), |_, _| {
        Barrier::new(2).wait();
        Ok(json!("too late"))
    })
}

#[test]
fn a_tool_that_blocks_for_ever_is_given_up_on_with_the_outcome_unknown() {
    let call = Run::new().call(&Arc::new(Timeout::new(hung(), ms(20)).unwrap()));
    assert_eq!(
        call.result.content,
        "no reply after 20 ms; the outcome is unknown: the call may have taken effect"
    );
    assert_eq!(call.attempts, 1);
}

#[test]
fn the_runs_deadline_holds_if_it_comes_first() {
    let mut run = Run::new();
    run.context = run.context.with_timeout(ms(5));
    let call = run.call(&Arc::new(Timeout::new(hung(), Duration::MAX).unwrap()));
    assert_eq!(call.error, Some(ToolError::OutcomeUnknown("no reply after 5 ms".into())));
}

#[test]
fn results_errors_and_panics_come_back_from_the_worker() {
    let (run, tool) = (Run::new(), Timeout::new(Puppet::new("SBP"), Duration::MAX).unwrap());
    let call = || tool.call(&json!({}), &run.context);
    assert_eq!(call(), Ok(json!("done")));
    assert_eq!(call(), Err(ToolError::Business("no such room".into())));
    assert_eq!(call(), Err(ToolError::Panic("a bug in the tool".into())));
}

#[test]
fn a_simulated_timeout_passes_on_the_fake_clock() {
    let slow = Slow::new(Puppet::new("S"), Duration::from_hours(2));
    let timeout = Timeout::simulated(slow, Duration::from_hours(1)).unwrap();
    let call = Run::new().call(&Arc::new(timeout));
    assert_eq!(call.latency, Some(Duration::from_hours(1)));
    assert!(matches!(call.error, Some(ToolError::OutcomeUnknown(_))));
}

#[test]
fn hangs_open_the_breaker_so_that_threads_stop_piling_up() {
    let tools = Resilience::new().timeout(ms(5)).unwrap().wrap(Toolbox::new().with(hung()));
    let run = Run::new();
    let kinds = [(); 4].map(|()| run.ask(&tools, "puppet", json!({})).error.unwrap().kind());
    assert_eq!(kinds[..3], [ErrorKind::Timeout; 3]);
    assert_eq!(kinds[3], ErrorKind::CircuitOpen);
}
