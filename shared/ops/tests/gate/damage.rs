//! No verdict passes on what was not read, and a little damage stops none that holds either way.

use std::fs;

use serde_json::json;

use crate::Job;
use crate::shipping::{CANARY, customer, outcome, traffic};

/// Cuts short the lines of `log.jsonl` that `is_torn` picks by their index.
fn torn(job: Job, is_torn: impl Fn(usize) -> bool) -> Job {
    let log = fs::read_to_string(job.0.path().join("log.jsonl")).expect("it was written");
    let line = |(index, line): (usize, &str)| {
        format!("{}\n", if is_torn(index) { &line[..20] } else { line })
    };
    job.write("log.jsonl", &String::from_iter(log.lines().enumerate().map(line)));
    job
}

/// 1,000 good runs of two lines each, a minute apart from 21:00.
fn good_night() -> Job {
    traffic(60, 1000, |n| (customer(n), outcome(false)))
}

#[test]
fn one_torn_line_stops_no_rule_that_holds_either_way() {
    for line in [0, 20, 21, 1999] {
        let job = torn(good_night(), |index| index == line);
        job.run("gate log.jsonl --min-success-rate 99% --max-run-error-rate 1%").is(0, "PASSED");
        job.run(CANARY).is(0, "PASSED");
    }
    torn(good_night(), |index| index == 20)
        .run("alerts log.jsonl --slo 99.9%")
        .is(0, "Nothing is firing");
}

#[test]
fn a_rule_that_damaged_lines_could_break_says_how_to_get_a_verdict() {
    // These lose only their starts, so all that is read is a success.
    let job = torn(good_night(), |index| index >= 1940 && index % 2 == 0);
    job.run("gate log.jsonl --min-success-rate 99%")
        .is(1, "damaged lines (30) could make it 97.0%: repair or remove the damaged lines");
    job.run(CANARY).is(1, "repair or remove them");
    job.run("alerts log.jsonl --slo 99%").is(2, "repair or remove them");
}

#[test]
fn a_damaged_line_between_two_lines_from_before_the_window_is_outside_it() {
    let gate = "gate log.jsonl --min-success-rate 100% --since 2026-12-22T22:00:00Z";
    torn(good_night(), |index| (20..40).contains(&index)).run(gate).is(0, "PASSED");
    for line in [0, 119, 500] {
        torn(good_night(), |index| index == line).run(gate).is(1, "success rate");
    }
}

#[test]
fn a_run_with_no_time_may_belong_in_the_window() {
    let job = Job::new();
    job.write("error.json", r#"{"type": "error", "error": {"message": "Overloaded"}}"#);
    job.run("gate . --since 2020-01-01 --max-run-error-rate 30%").is(1, "1 run with no time");
}

#[test]
fn runs_that_share_an_id_and_overlap_give_no_verdict() {
    let job = Job::new();
    let events = [
        (0, "run_started", ""),
        (1, "run_started", ""),
        (2, "run_finished", "completed"),
        (3, "run_finished", "completed"),
    ];
    let line = |(second, event, status)| {
        format!(
            "{}\n",
            json!({"v": 1, "ts": format!("2026-12-22T21:00:0{second}Z"), "run_id": 7, "event": event, "status": status})
        )
    };
    job.write("log.jsonl", &events.map(line).concat());
    job.run("gate log.jsonl --max-run-error-rate 100%").is(1, "Give each run its own id");
}

#[test]
fn a_baseline_in_the_folder_of_the_runs_is_not_among_them() {
    let job = Job::new();
    job.run("simulate --runs 300 --log main.jsonl");
    job.run("gate . --baseline main.jsonl").is(1, "Runs: 4, and in the baseline 300");
    job.run("gate main.jsonl --baseline .").is(1, "Runs: 300, and in the baseline 4");
}
