use reservo::clock::FakeClock;
use reservo::log::{Event, EventKind, RunFinished, RunJudged, RunStarted, Status, ToolResult};
use reservo::outcome::Verdict;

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
        read([(1, finished(Status::Refused)), (2, finished(Status::Other("evicted".to_owned())))])
    });
    check.case("an event after the end does not reopen the run", || {
        let judged = RunJudged::from(&Verdict::EvidenceMissing).into();
        read([(1, started()), (1, finished(Status::Completed)), (1, judged)])
    });
    check.case("an empty log is no data", || read([]));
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

/// Reads a log of these lines, each with the number of its run.
fn read(lines: impl IntoIterator<Item = (u8, EventKind)>) -> String {
    let event = |(run, kind)| Event::new(FakeClock::START, &format!("run-{run}"), kind);
    let events: Vec<_> = lines.into_iter().map(event).collect();
    let runs = endings(&events).into_iter().map(|(run, ending)| format!("{run} {ending:?}\n"));
    format!("{}run error rate: {}", runs.collect::<String>(), run_error_rate(&events))
}
