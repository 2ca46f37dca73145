//! Runs that are missing, or that lack something.

use super::*;
use crate::log::RunJudged;
use crate::signals::{Gaps, Scope};

fn summary(signals: &Signals, baseline: &Signals) -> String {
    Gate::new().no_worse_than(baseline).check(signals).summary()
}

const PASSED: &str = "PASSED: every rule held";

#[test]
fn a_missing_trial_stops_the_runs_and_not_their_baseline() {
    let one_short = batch(300, |n, run| {
        run.task = Some((n / 3).to_string());
        run.is_lost = n == 0;
    });
    assert_eq!(summary(&one_short, &perfect(400)), "STOPPED by: pass^3 (unknown)");
    let decision = Gate::new().no_worse_than(&one_short).check(&perfect(400));
    assert!(decision.passed() && decision.to_string().contains("ok       pass^3"), "{decision}");
}

#[test]
fn pass_k_is_not_lost_with_the_task_ids_or_with_most_tasks() {
    for kept in [0, 200] {
        let unnamed = batch(400, |n, run| run.task = run.task.take().filter(|_| n < kept));
        assert_eq!(summary(&unnamed, &perfect(400)), "STOPPED by: pass^3 (unknown)");
    }
    assert_eq!(summary(&perfect(100), &perfect(400)), "STOPPED by: pass^3 (too few)");
}

#[test]
fn a_tool_may_go_out_of_use_but_not_lose_its_results() {
    let baseline = batch(1000, |n, run| run.calls.extend((n < 40).then_some(("pay", false))));
    let unanswered =
        |calls| batch(1000, |n, run| run.unanswered.extend((n < calls).then_some("pay")));
    assert_eq!(summary(&unanswered(0), &baseline), PASSED);
    assert_eq!(summary(&unanswered(1), &baseline), PASSED);
    assert_eq!(summary(&unanswered(40), &baseline), "STOPPED by: pay failure rate (unknown)");
}

#[test]
fn a_rare_tool_that_now_always_fails_is_not_left_out() {
    let paying = |fails| batch(4000, |n, run| run.calls.extend((n < 20).then_some(("pay", fails))));
    assert_eq!(summary(&paying(false), &paying(false)), PASSED);
    assert_eq!(summary(&paying(true), &paying(false)), "STOPPED by: pay failure rate (too few)");
}

#[test]
fn one_loop_of_any_length_is_one_piece_of_bad_luck_and_hides_nothing() {
    for length in [30, 300, 5000] {
        let looping = |others: u64| {
            batch(1000, |n, run| match n {
                0 => run.calls.extend(vec![("book", true); length]),
                _ => run.calls[0].1 = n <= others,
            })
        };
        assert_eq!(summary(&looping(0), &perfect(1000)), PASSED);
        assert_ne!(summary(&looping(200), &perfect(1000)), PASSED);
    }
}

#[test]
fn a_figure_that_only_some_runs_record_does_not_pass_on_the_part() {
    let half = |change: fn(&mut Run)| {
        batch(400, |n, run| {
            if n < 200 {
                change(run)
            }
        })
    };
    let dollar = Money::from_cents(100);
    for (gate, figure, signals) in [
        (
            Gate::new().max_cost_per_run(dollar),
            Figure::CostPerRun,
            half(|run| run.records_model = false),
        ),
        (
            Gate::new().max_run_error_rate(1.0),
            Figure::RunErrorRate,
            half(|run| run.records_end = false),
        ),
        (Gate::new().min_pass_hat_k(2, 0.0), Figure::PassHatK(2), half(|run| run.task = None)),
    ] {
        let decision = gate.check(&signals);
        assert_eq!(decision.results[0].status, Unknown, "{decision}");
        assert!(decision.results[0].reason.starts_with("50.0% (200/400) of the runs have no"));
        assert_eq!(compare(figure.clone(), &signals, &perfect(400)), Unknown);
        assert_eq!(compare(figure, &signals, &signals), Held);
    }

    let refused = half(|run| (run.records_model, run.status) = (false, Some(Status::ModelError)));
    assert_eq!(standings(Gate::new().max_cost_per_run(dollar), &refused), [Held]);
}

fn with_gaps(mut signals: Signals, add: impl FnOnce(&mut Gaps)) -> Signals {
    let mut gaps = Gaps::default();
    add(&mut gaps);
    signals.set_gaps(gaps);
    signals
}

fn with_lost_events(signals: Signals, count: u64) -> Signals {
    with_gaps(signals, |gaps| gaps.add_lost_events(count, None))
}

#[test]
fn a_gap_makes_its_own_figures_unknown_and_no_others() {
    let unknown = |scope| {
        let standings = standings(every_limit(0), &with_gaps(mixed(), |it| it.add(scope, "a gap")));
        (0..9).filter(|&rule| standings[rule] == Unknown).collect::<Vec<_>>()
    };
    assert_eq!(unknown(Scope::Tools), [2, 3]);
    assert_eq!(unknown(Scope::Outcomes), [6, 7, 8]);
    assert_eq!(unknown(Scope::Everything).len(), 9);

    let no_calls = batch(200, |_, run| run.calls.clear());
    let baseline = with_gaps(no_calls.clone(), |it| it.add(Scope::Tools, "a block was not read"));
    assert_eq!(summary(&no_calls, &baseline), "STOPPED by: tool failure rate (unknown)");
}

#[test]
fn a_limit_holds_only_with_every_lost_event_counted_against_it() {
    let gate = || {
        let gate = Gate::new().min_success_rate(0.95).max_run_error_rate(0.05).max_p95_ms(100);
        gate.max_tool_failure_rate(0.05).min_pass_hat_k(4, 0.8)
    };
    assert_eq!(standings(gate(), &with_lost_events(perfect(100), 5)), [Held; 5]);
    assert_eq!(standings(gate(), &with_lost_events(perfect(100), 6)), [Unknown; 5]);

    let cost = Gate::new().max_cost_per_run(Money::from_cents(100));
    assert_eq!(standings(cost, &with_lost_events(perfect(100), 1)), [Unknown]);
}

#[test]
fn a_call_with_no_result_and_a_run_with_no_end_count_against_a_limit() {
    let hanging = batch(100, |n, run| {
        run.unanswered.extend((n < 3).then_some("book"));
        run.records_end = n >= 3;
        run.latency_ms = if n >= 97 { 900 } else { 100 };
    });
    let gate =
        |rate, ms| Gate::new().max_tool_failure_rate(rate).max_run_error_rate(rate).max_p95_ms(ms);
    assert_eq!(standings(gate(0.01, 100), &hanging), [Unknown; 3]);
    assert_eq!(standings(gate(0.03, 900), &hanging), [Held; 3]);
}

#[test]
fn lost_events_on_either_side_of_a_comparison_count_against_the_runs() {
    let status = |lost, lost_before| {
        let [runs, baseline] =
            [lost, lost_before].map(|lost| with_lost_events(failing(100, 1000), lost));
        compare(Figure::SuccessRate, &runs, &baseline)
    };
    assert_eq!([status(5, 5), status(60, 0), status(0, 60)], [Held, Unknown, Unknown]);
}

#[test]
fn a_review_of_an_absent_run_is_no_run() {
    let mut signals = perfect(10);
    for id in ["yesterday", "0"] {
        signals.add(&Event::new(None, id, RunJudged::new(Outcome::TaskNotSucceeded)));
    }
    assert_eq!((signals.run_count(), signals.judged_absent_runs()), (10, 1));
    assert_eq!(signals.outcomes().not_succeeded, 1);
    assert!(Gate::new().max_run_error_rate(0.0).check(&signals).passed());

    signals.add(&Event::new(None, "yesterday", RunStarted::new()));
    assert_eq!((signals.outcomes().not_succeeded, signals.judged_absent_runs()), (2, 0));
}

#[test]
fn no_lost_run_or_file_lets_a_clear_failure_through() {
    const RUNS: u64 = 300;
    // Each is given a run's number, and a draw from 0 to 1.
    let regressions: [fn(u64, f64, &mut Run); 5] = [
        // As many runs succeed as before, but in fewer tasks do all of them.
        |n, _, run| run.fail_task_if(n / 3 % 5 < 3 && n % 3 == 0),
        |_, draw, run| run.fail_task_if(draw < 0.6),
        |_, draw, run| run.calls[0].1 = draw < 0.4,
        |_, _, run| run.tokens *= 2,
        |_, draw, run| run.latency_ms *= if draw < 0.5 { 3 } else { 1 },
    ];
    let runs = |regression: Option<fn(u64, f64, &mut Run)>, is_lost: &dyn Fn(u64) -> bool| {
        batch(RUNS, |n, run| {
            run.task = Some((n / 3).to_string());
            run.fail_task_if(n / 3 % 5 == 0);
            if let Some(regress) = regression {
                regress(n, fastrand::Rng::with_seed(n).f64(), run);
            }
            run.is_lost = is_lost(n);
        })
    };
    let mut rng = fastrand::Rng::with_seed(14);
    let baseline = runs(None, &|_| false);
    assert_eq!(summary(&baseline, &baseline), PASSED);
    for regression in regressions.map(Some) {
        let worse = runs(regression, &|_| false);
        assert_ne!(summary(&worse, &baseline), PASSED);
        for _ in 0..6 {
            let (lost, files) = (rng.u64(..RUNS), rng.u64(2..6));
            let losses: [&dyn Fn(u64) -> bool; 3] =
                [&|n| n == lost, &|n| n % files == lost % files, &|n| {
                    n * files / RUNS == lost % files
                }];
            for is_lost in losses {
                assert_ne!(
                    summary(&runs(regression, is_lost), &baseline),
                    PASSED,
                    "{lost}, {files}"
                );
                assert_ne!(
                    summary(&worse, &runs(None, is_lost)),
                    PASSED,
                    "baseline: {lost}, {files}"
                );
            }
        }
    }
}
