use super::RuleStatus::{Broken, Held, TooFew, Unknown};
use super::*;
use crate::clock::FakeClock;
use crate::cost::{COURSE_MODEL, PriceList, Usage};
use crate::log::{
    Event, EventKind, ModelCall, RunFinished, RunStarted, Status, ToolResult, ToolUse,
};
use crate::outcome::Outcome;

mod gaps;

/// A run, described by what a gate reads of it.
struct Run {
    task: Option<String>,
    model: &'static str,
    tokens: u64,
    calls: Vec<(&'static str, bool)>,
    status: Option<Status>,
    latency_ms: u64,
    outcome: Option<Outcome>,
    /// Tools that were asked for and have no result.
    unanswered: Vec<&'static str>,
    records_end: bool,
    records_model: bool,
    is_lost: bool,
}

impl Run {
    fn fail_task_if(&mut self, fails: bool) {
        self.outcome = Some(if fails { Outcome::TaskNotSucceeded } else { Outcome::TaskSucceeded });
    }
}

/// Verified runs of $0.003 and 100 ms, four to a task, after `change` has had each with its number.
fn batch(runs: u64, change: impl Fn(u64, &mut Run)) -> Signals {
    let mut signals = Signals::new(PriceList::course());
    for n in 0..runs {
        let mut run = Run {
            task: Some((n / 4).to_string()),
            model: COURSE_MODEL,
            tokens: 1000,
            calls: vec![("book", false)],
            status: Some(Status::Completed),
            latency_ms: 100,
            outcome: Some(Outcome::TaskSucceeded),
            unanswered: Vec::new(),
            records_end: true,
            records_model: true,
            is_lost: false,
        };
        change(n, &mut run);
        if run.is_lost {
            continue;
        }
        let mut add =
            |kind: EventKind| signals.add(&Event::new(FakeClock::START, &n.to_string(), kind));
        add(RunStarted::new().task_id(run.task).end_unrecorded(!run.records_end).into());
        let usage = Some(Usage::new(run.tokens, 0));
        if run.records_model {
            add(ModelCall::new(run.model).usage(usage).into());
        }
        for tool in run.unanswered {
            add(ToolUse::new("lost", tool).into());
        }
        for (tool, is_error) in run.calls {
            add(ToolResult::new("", tool, is_error).into());
        }
        if let Some(status) = run.status.filter(|_| run.records_end) {
            let latency_ms = Some(run.latency_ms);
            add(RunFinished {
                status,
                latency_ms,
                outcome: run.outcome,
                unknown_outcome: None,
                outcome_code: None,
            }
            .into());
        }
    }
    signals
}

fn perfect(runs: u64) -> Signals {
    batch(runs, |_, _| {})
}

fn failing(tasks: u64, runs: u64) -> Signals {
    batch(runs, |n, run| run.fail_task_if(n < tasks))
}

fn standings(gate: Gate<'_>, signals: &Signals) -> Vec<RuleStatus> {
    gate.check(signals).results.iter().map(|result| result.status).collect()
}

fn compare(figure: Figure, signals: &Signals, baseline: &Signals) -> RuleStatus {
    standings(Gate::new().no_worse_in(figure, baseline), signals)[0]
}

/// A limit on every figure: exactly those of `mixed`, or one step stricter.
fn every_limit(step: u64) -> Gate<'static> {
    let (share, money) = (step as f64 * 1e-6, u128::from(step));
    Gate::new()
        .min_runs(20 + step)
        .max_run_error_rate(0.05 - share)
        .max_tool_failure_rate(0.05 - share)
        .max_failure_rate_of("quote", 0.1 - share)
        .max_p95_ms(118 - step)
        .max_cost_per_run(Money::from_picodollars(3_000_000_000 - money))
        .max_cost_per_success(Money::from_picodollars(4_000_000_000 - money))
        .min_success_rate(0.75 + share)
        .min_pass_hat_k(2, 0.5 + share)
}

fn mixed() -> Signals {
    batch(20, |n, run| {
        run.fail_task_if(n % 4 == 0);
        run.status = Some(if n == 0 { Status::Truncated } else { Status::Completed });
        run.calls.push(("quote", n < 2));
        run.latency_ms += n;
    })
}

#[test]
fn a_limit_holds_exactly_up_to_its_value() {
    assert_eq!(standings(every_limit(0), &mixed()), [Held; 9]);
    assert_eq!(standings(every_limit(1), &mixed()), [Broken; 9]);
}

#[test]
fn no_runs_no_rules_and_no_number_never_pass() {
    assert_eq!(standings(every_limit(0), &perfect(0)), [Unknown; 9]);
    assert!(!Gate::new().check(&perfect(100)).passed());
    assert!(!Gate::new().no_worse_than(&perfect(0)).check(&perfect(100)).passed());
    assert!(!Gate::new().no_worse_than(&perfect(100)).check(&perfect(0)).passed());
    assert!(!Gate::new().max_run_error_rate(f64::NAN).check(&perfect(100)).passed());
}

#[test]
fn an_unknown_figure_meets_no_limit_however_loose() {
    let dollar = Money::from_cents(100);
    let one_unpriced = batch(8, |n, run| run.model = if n == 0 { "new" } else { COURSE_MODEL });
    let unchecked = batch(8, |_, run| run.outcome = None);
    let two_hung = batch(20, |n, run| run.status = run.status.take().filter(|_| n > 1));
    for (gate, signals, reason) in [
        (Gate::new().max_cost_per_run(dollar), &one_unpriced, "\"new\" has no price"),
        (Gate::new().max_cost_per_success(dollar), &failing(8, 8), "no task succeeded"),
        (Gate::new().min_success_rate(0.0), &unchecked, "no run has an outcome"),
        (Gate::new().min_pass_hat_k(1, 0.0), &unchecked, "a task id and an outcome"),
        (Gate::new().min_pass_hat_k(5, 0.0), &perfect(8), "from 1 to 4"),
        (Gate::new().max_failure_rate_of("bok", 1.0), &perfect(8), "no tool of that name"),
        (Gate::new().max_p95_ms(9999), &two_hung, "10.0% (2/20) of the runs have no latency"),
    ] {
        let decision = gate.check(signals);
        assert_eq!(decision.results[0].status, Unknown, "{decision}");
        assert!(decision.results[0].reason.contains(reason), "{decision}");
    }
}

#[test]
fn a_call_with_no_result_is_not_a_call_that_worked() {
    let with_unanswered = |answered, unanswered: u64| {
        let mut signals = perfect(answered);
        for n in 0..unanswered {
            let request = ToolUse::new("", "book");
            signals.add(&Event::new(FakeClock::START, &format!("cut-{n}"), request));
        }
        standings(
            Gate::new().max_tool_failure_rate(0.05).max_failure_rate_of("book", 0.05),
            &signals,
        )
    };
    assert_eq!(with_unanswered(0, 3), [Unknown; 2]);
    assert_eq!(with_unanswered(18, 2), [Unknown; 2]);
    assert_eq!(with_unanswered(19, 1), [Held; 2]);
}

#[test]
fn a_rate_may_be_worse_by_the_tolerance_and_three_standard_errors() {
    // By hand: 3 × √(0.102 × 0.898 / 1004 + 0.155 × 0.845 / 1004) is 4.5 points, and one more.
    let baseline = failing(100, 1000);
    assert_eq!(compare(Figure::SuccessRate, &failing(154, 1000), &baseline), Held);
    assert_eq!(compare(Figure::SuccessRate, &failing(155, 1000), &baseline), Broken);

    let lenient = Gate::new().tolerance(Tolerance { absolute: 0.02, ..Tolerance::default() });
    let lenient = lenient.no_worse_in(Figure::SuccessRate, &baseline);
    assert_eq!(standings(lenient, &failing(155, 1000)), [Held]);
}

#[test]
fn a_small_sample_does_not_pass_for_being_noisy() {
    assert_eq!(compare(Figure::SuccessRate, &perfect(5), &perfect(1000)), TooFew);
    assert_eq!(compare(Figure::SuccessRate, &perfect(1000), &perfect(5)), TooFew);
    assert_eq!(compare(Figure::CostPerRun, &perfect(29), &perfect(29)), TooFew);
    assert_eq!(compare(Figure::SuccessRate, &failing(30, 100), &failing(30, 100)), TooFew);
    // These are as noisy, but no reading of the noise makes either one a close call.
    assert_eq!(compare(Figure::SuccessRate, &failing(30, 100), &failing(70, 100)), Held);
    assert_eq!(compare(Figure::SuccessRate, &failing(70, 100), &failing(30, 100)), Broken);
}

#[test]
fn cost_and_p95_may_rise_by_a_tenth() {
    let dearer_and_slower = |percent: u64| {
        batch(200, move |_, run| {
            run.tokens += 10 * percent;
            run.latency_ms += percent;
        })
    };
    for figure in [Figure::CostPerRun, Figure::CostPerSuccess, Figure::P95] {
        assert_eq!(compare(figure.clone(), &dearer_and_slower(9), &perfect(200)), Held);
        assert_eq!(compare(figure, &dearer_and_slower(11), &perfect(200)), Broken);
    }
}

#[test]
fn failures_in_one_run_are_one_piece_of_luck() {
    let one_loop =
        batch(1000, |n, run| run.calls.extend(vec![("book", true); 30 * usize::from(n == 0)]));
    let widespread = batch(1000, |n, run| run.calls.extend((n < 30).then_some(("book", true))));
    assert_eq!(one_loop.tool_failure_rate(), widespread.tool_failure_rate());
    assert_eq!(compare(Figure::ToolFailureRate, &one_loop, &perfect(1000)), Held);
    assert_eq!(compare(Figure::ToolFailureRate, &widespread, &perfect(1000)), Broken);
}

#[test]
fn comparing_everything_leaves_out_only_what_neither_side_can_tell() {
    let unchecked = batch(200, |n, run| {
        run.outcome = None;
        run.calls.extend((n == 0).then_some(("rare", false)));
    });
    let decision = Gate::new().no_worse_than(&unchecked).check(&unchecked);
    assert!(decision.passed(), "{decision}");
    assert_eq!(
        decision.not_compared,
        [Figure::SuccessRate, Figure::CostPerSuccess, Figure::FailureRateOf("rare".into())]
    );

    // To stop verifying runs is no way past the gate, and nor is a model with no price.
    let decision = Gate::new().no_worse_than(&perfect(200)).check(&unchecked);
    assert_eq!(
        decision.summary(),
        "STOPPED by: success rate (unknown), cost per success (unknown), pass^3 (unknown)"
    );
    let unpriced = batch(200, |_, run| run.model = "new");
    assert!(!Gate::new().no_worse_than(&unpriced).check(&unpriced).passed());
}
