use std::fmt::Display;

use reservo::clock::FakeClock;
use reservo::cost::Usage;
use reservo::log::{
    self, Circuit, ErrorKind, Event, EventKind, RunFinished, RunJudged, RunStarted, Status,
    ToolResult,
};
use reservo::outcome::Outcome;

use super::exercise::{endings, run_error_rate};

pub fn cases(check: &mut harness::Check) {
    check.case("four runs, mixed, as on Tuesday", || {
        read([
            (1, started()),
            (2, started()),
            (3, started()),
            (4, started()),
            (3, finished(Status::MaxIterations)),
            (1, finished(Status::Completed)),
            (4, result(false)),
            (2, finished(Status::Completed)),
        ])
    });
    check.case("a run that never finished is not dropped, and counts as an error", || {
        read([(1, started()), (2, started()), (2, finished(Status::Completed)), (3, started())])
    });
    check.case("a run whose start is not in the file is still a run", || {
        read([(8, result(false)), (9, finished(Status::Completed))])
    });
    check.case("a failed call is not a failed run", || {
        read([(1, started()), (1, result(true)), (1, finished(Status::Completed))])
    });
    check.case("any status but completed is a failure", || {
        let statuses = [
            Status::MaxIterations,
            Status::Truncated,
            Status::Refused,
            Status::ModelError,
            Status::OverBudget,
            Status::Deadline,
            Status::Other("evicted".to_owned()),
        ];
        read(statuses.map(|status| (status.clone(), finished(status))))
    });
    check.case("an event after the end does not reopen the run", || {
        after_the_end(Status::Completed)
    });
    check.case("an empty log is no data", || read(Vec::<(u8, _)>::new()));
    check.case("an event after the end does not save a run that failed", || {
        after_the_end(Status::Refused)
    });
    check.case("one event of any kind makes a run, and only an end finishes it", || {
        let untimed = [
            Event::new(None, "run-1", started()),
            Event::new(None, "run-2", finished(Status::Completed)),
        ];
        format!("{}\nevents with no time:\n{}", read(all_but_an_end()), report(&untimed))
    });
    check.case("the status decides, not whether the task was done", || {
        let ends = |outcome| {
            [Status::Completed, Status::Deadline].map(|status| {
                (format!("{status}-{outcome}"), RunFinished::new(status).outcome(outcome).into())
            })
        };
        let outcomes =
            [Outcome::TaskSucceeded, Outcome::SemanticReviewRequired, Outcome::TaskNotSucceeded];
        read(outcomes.map(ends).concat())
    });
    check.case("run-1 is not run-10", || {
        read([(10, finished(Status::Completed)), (1, started()), (100, finished(Status::Refused))])
    });
}

fn started() -> EventKind {
    RunStarted::default().into()
}

fn result(is_error: bool) -> EventKind {
    ToolResult::new("toolu_01", "get_quote", is_error).into()
}

fn finished(status: Status) -> EventKind {
    RunFinished::new(status).into()
}

/// Reads a log of these lines, each with the number or the name of its run.
fn read(lines: impl IntoIterator<Item = (impl Display, EventKind)>) -> String {
    let event = |(run, kind)| Event::new(FakeClock::START, &format!("run-{run}"), kind);
    report(&lines.into_iter().map(event).collect::<Vec<_>>())
}

fn report(events: &[Event]) -> String {
    let runs = endings(events).into_iter().map(|(run, ending)| format!("{run} {ending:?}\n"));
    format!("{}run error rate: {}", runs.collect::<String>(), run_error_rate(events))
}

/// Every kind of event but `RunFinished`, each with a name for its run.
fn all_but_an_end() -> [(&'static str, EventKind); 13] {
    [
        ("started", started()),
        ("imported", RunStarted::new().end_unrecorded(true).into()),
        ("model-call", log::ModelCall::new("atlas").stop_reason("end_turn".to_owned()).into()),
        ("extra-usage", log::ExtraUsage::new("atlas", Usage::new(9, 1)).into()),
        ("tool-use", log::ToolUse::new("toolu_01", "get_quote").into()),
        ("tool-worked", result(false)),
        ("tool-failed", result(true)),
        ("retry", log::Retry::new(1, ErrorKind::Transient, 100).into()),
        ("breaker", log::BreakerChanged::new("get_quote", Circuit::Closed, Circuit::Open).into()),
        ("judged-done", RunJudged::new(Outcome::TaskSucceeded).into()),
        ("judged-unsure", RunJudged::new(Outcome::SemanticReviewRequired).into()),
        ("judged-not-done", RunJudged::new(Outcome::TaskNotSucceeded).into()),
        ("unknown", EventKind::Unknown),
    ]
}

/// Runs that end with `status`, and then have one more event each.
fn after_the_end(status: Status) -> String {
    let run = |(name, late)| [(name, finished(status.clone())), (name, late)];
    read(all_but_an_end().map(run).concat())
}
