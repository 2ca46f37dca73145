//! The retry layer alone, on tools and on models.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reservo::agent::{
    Agent, Context, FnTool, Idempotency, Model, ModelError, Reply, Request, ToolError, Toolbox,
};
use reservo::clock::millis;
use reservo::fault::Slow;
use reservo::log::{self, ErrorKind, EventKind};
use reservo::resilience::{Backoff, Jitter, Retry, RetryPolicy};

use crate::rig::{Puppet, Run, attempts, ms, spec};

#[test]
fn waits_double_up_to_the_cap_and_none_follows_the_last_attempt() {
    for (script, limit, waits, error) in [
        ("F", 1, &[][..], Some(ToolError::transient("down 1"))),
        ("F", 4, &[100, 200, 400], Some(ToolError::transient("down 4"))),
        ("F", 8, &[100, 200, 400, 800, 1600, 2000, 2000], Some(ToolError::transient("down 8"))),
        ("FFS", 4, &[100, 200], None),
        ("B", 4, &[], Some(ToolError::Business("no such room".into()))),
        ("FP", 4, &[100], Some(ToolError::Panic("a bug in the tool".into()))),
    ] {
        let (run, puppet) = (Run::new(), Puppet::new(script));
        let call = run.call(&Arc::new(Retry::new(puppet.clone(), attempts(limit))));
        assert_eq!((&run.waits()[..], call.error), (waits, error), "{script} {limit}");
        assert_eq!([call.attempts as usize, puppet.calls()], [waits.len() + 1; 2]);
        assert_eq!(run.now_ms(), waits.iter().sum::<u64>());
    }
}

#[test]
fn the_log_says_what_was_retried_and_why() {
    let run = Run::new();
    run.call(&Arc::new(Retry::new(Puppet::new("FS"), attempts(4))));
    let retry = log::Retry::new(1, ErrorKind::Transient, 100)
        .tool("puppet".to_owned())
        .call_id("toolu_01".to_owned());
    assert_eq!(run.log.events()[1].kind, EventKind::Retry(retry));
}

#[test]
fn jitter_repeats_for_a_run_and_differs_between_runs_calls_and_seeds() {
    let flat = Backoff::new(ms(2000), 1.0, ms(2000)).unwrap().jitter(Jitter::Full);
    let waits = |run_id: &str, seed| {
        let run = Run::named(run_id);
        let tool = Arc::new(Retry::new(Puppet::new("F"), attempts(4).backoff(flat).seed(seed)));
        run.call(&tool);
        run.call(&tool);
        run.waits()
    };
    let first = waits("run-1", 0);
    assert_eq!(first, waits("run-1", 0));
    assert_ne!(first, waits("run-1", 1));
    assert_ne!(first[..3], first[3..]);

    // Ids that differ in one digit must still spread over the whole range.
    let tenths = (1..=100).map(|run| (waits(&format!("run-{run}"), 0)[0] - 1) / 200);
    assert_eq!(tenths.collect::<HashSet<_>>().len(), 10);
}

#[test]
fn a_hint_is_never_cut_short() {
    for (hint, waits) in [
        (ms(5000), &[5000][..]),
        (ms(50), &[100]),
        (ms(60_000), &[60_000]),
        (ms(60_001), &[]),
        (Duration::from_secs(9_999_999_999), &[]),
        (Duration::MAX, &[]),
    ] {
        let busy = ToolError::Transient { message: "429".into(), retry_after: Some(hint) };
        let (run, answer) = (Run::new(), busy.clone());
        let tool = FnTool::new(spec(), move |_, _| Err(answer.clone()));
        let call = run.call(&Arc::new(Retry::new(tool, attempts(2))));
        assert_eq!((&run.waits()[..], call.error), (waits, Some(busy)), "{hint:?}");
    }
}

#[test]
fn the_model_is_told_of_a_hint_that_was_too_long_to_wait_for() {
    let retry_after = Some(Duration::from_secs(3600));
    let tool = FnTool::new(spec(), move |_, _| {
        Err(ToolError::Transient { message: "too many requests".into(), retry_after })
    });
    let call = Run::new().call(&Arc::new(Retry::new(tool, attempts(4))));
    assert_eq!(call.result.content, "too many requests. Wait 3600 s before you try again");
}

#[test]
fn each_attempt_is_told_the_time_left_and_no_wait_outlasts_it() {
    for (deadline, starts_and_time_left, ends) in [
        (1000, &[(0, 1000), (400, 600), (900, 100)][..], 1000),
        (850, &[(0, 850), (400, 450)], 700),
        (900, &[(0, 900), (400, 500)], 700),
    ] {
        for is_the_runs in [false, true] {
            let seen = Arc::new(Mutex::new(Vec::new()));
            let sees = seen.clone();
            let tool = FnTool::new(spec().idempotency(Idempotency::Always), move |_, context| {
                let left = context.time_left().unwrap();
                sees.lock().unwrap().push((millis(context.clock().uptime()), millis(left)));
                Err(ToolError::transient("down"))
            });
            let (mut run, mut policy) = (Run::new(), attempts(4));
            if is_the_runs {
                run.context = run.context.with_timeout(ms(deadline));
            } else {
                policy = policy.deadline(ms(deadline)).unwrap();
            }
            run.call(&Arc::new(Retry::new(Slow::new(tool, ms(300)), policy)));
            assert_eq!((&seen.lock().unwrap()[..], run.now_ms()), (starts_and_time_left, ends));
        }
    }
}

#[test]
fn the_budget_is_for_the_whole_run_and_the_next_run_has_its_own() {
    let tool = Arc::new(Retry::new(Puppet::new("F"), attempts(4).run_budget(5)));
    for run in [Run::new(), Run::new()] {
        assert_eq!([(); 10].map(|()| run.call(&tool).attempts), [4, 3, 1, 1, 1, 1, 1, 1, 1, 1]);
    }
}

#[test]
fn nested_layers_share_the_budget_and_every_attempt_is_counted() {
    for (budget, expected) in [(5, 6), (u32::MAX, 16)] {
        let (puppet, policy) = (Puppet::new("F"), attempts(4).run_budget(budget));
        let call =
            Run::new().call(&Arc::new(Retry::new(Retry::new(puppet.clone(), policy), policy)));
        assert_eq!([call.attempts as usize, puppet.calls()], [expected; 2]);
    }
}

/// Fails every request with the same error, and counts them.
struct Broken(ModelError, u32);

impl Model for Broken {
    fn reply(&mut self, _: &Request<'_>, _: &Context) -> Result<Reply, ModelError> {
        self.1 += 1;
        Err(self.0.clone())
    }
}

/// The requests and the waits of a run whose model fails so, under the providers' rules.
fn under_provider_rules(error: ModelError) -> (u32, Vec<u64>) {
    let backoff = Backoff::new(ms(500), 2.0, ms(8000)).unwrap().jitter(Jitter::Quarter);
    let policy = RetryPolicy::new(3, backoff).unwrap().longest_hint(ms(120_000));
    let (run, mut broken) = (Run::new(), Broken(error.clone(), 0));
    let mut model = Retry::new(&mut broken, policy);
    assert_eq!(Agent::new(Toolbox::new()).run("Hi", &mut model, &run.context), Err(error.into()));
    (broken.1, run.waits())
}

#[test]
fn a_model_is_retried_by_the_providers_rules() {
    let busy = |retry_after| ModelError::Transient { message: "overloaded".into(), retry_after };
    let (requests, waits) = under_provider_rules(busy(None));
    assert_eq!(requests, 3);
    assert!(matches!(waits[..], [376..=500, 751..=1000]), "{waits:?}");

    assert_eq!(under_provider_rules(busy(Some(ms(120_000)))), (3, vec![120_000; 2]));
    assert_eq!(under_provider_rules(busy(Some(ms(121_000)))), (1, vec![]));
    assert_eq!(under_provider_rules(ModelError::Permanent("bad key".into())), (1, vec![]));
}
