//! `gate --canary` and `alerts`, which count the same failures.

use std::time::Duration;

use reservo::clock::{Clock, FakeClock, SystemClock, later};
use serde_json::{Value, json};

use crate::Job;

pub const CANARY: &str = "gate log.jsonl --canary version=v8 --canary-share 10%";

/// A run every so many seconds, each with its labels and how it `ends`: a status, an outcome, or `never`.
pub fn traffic(every: u64, runs: u64, run: impl Fn(u64) -> (Value, &'static str)) -> Job {
    let mut log = String::new();
    for number in 0..runs {
        let (labels, ends) = run(number);
        let end = match ends {
            "never" => None,
            "completed" | "deadline" => Some(json!({"event": "run_finished", "status": ends})),
            _ => Some(json!({"event": "run_finished", "status": "completed", "outcome": ends})),
        };
        for mut event in [json!({"event": "run_started", "labels": labels})].into_iter().chain(end)
        {
            let ts = later(FakeClock::START, Duration::from_secs(every * number));
            (event["v"], event["run_id"], event["ts"]) = (json!(1), json!(number), json!(ts));
            log += &format!("{event}\n");
        }
    }
    let job = Job::new();
    job.write("log.jsonl", &log);
    job
}

pub fn outcome(fails: bool) -> &'static str {
    if fails { "task_not_succeeded" } else { "task_succeeded" }
}

/// Customer 0 of every ten has the canary.
pub fn customer(number: u64) -> Value {
    json!({"version": if number.is_multiple_of(10) { "v8" } else { "v7" }, "customer": number})
}

pub fn json_of(job: &Job, line: &str) -> Value {
    serde_json::from_str(&job.run(&format!("{line} --format json")).stdout).expect("JSON")
}

#[test]
fn each_way_to_fail_counts_and_a_review_or_no_check_does_not() {
    for ends in ["deadline", "never", "task_not_succeeded"] {
        let job =
            traffic(1, 50, |n| (customer(n), if n % 10 == 0 { ends } else { "task_succeeded" }));
        job.run(CANARY).is(1, "it fails more: 100.0% (5/5) against 0.0% (0/45)");
        assert_eq!(json_of(&job, "alerts log.jsonl --slo 99%")["failures"], 5);
    }
    let ends = |n| if n < 20 { "semantic_review_required" } else { "completed" };
    let job = traffic(1, 50, |n| (customer(n), ends(n)));
    job.run(CANARY).is(0, "no harm has shown yet");
    job.run(CANARY).is(0, "Canary: 0.0% (0 of 5) failed; 2 in review and 3 unchecked");
    job.run("alerts log.jsonl --slo 99%").is(0, "20 in review and 30 unchecked");
}

#[test]
fn one_customer_who_keeps_trying_counts_once_unless_each_run_is_asked_for() {
    let job = traffic(1, 1008, |n| (customer(if n < 8 { 0 } else { n }), outcome(n < 8)));
    job.run(&format!("{CANARY} --canary-unit run")).is(1, "Each run counts as independent");
    let by_customer = json_of(&job, CANARY);
    let canary = &by_customer["canary"]["canary"];
    assert_eq!(
        json!([by_customer["passed"], canary["failures"], canary["failed_units"]]),
        json!([true, 8, 1])
    );
}

#[test]
fn a_test_that_does_not_apply_does_not_pass() {
    let job = traffic(1, 1000, |n| (customer(n), outcome(false)));
    job.run(&CANARY.replace("v8", "v9")).is(1, "no run has the canary's label");
    job.run(&format!("{CANARY} --where version=v8")).is(1, "nothing to compare with");
    job.run(&CANARY.replace("10%", "20%"))
        .is(1, "it has 10.0% (100/1000) of the traffic, and not 20%");
    job.run(&format!("{CANARY} --canary-unit client")).is(1, "missing from 1000 of the runs");
    job.run(&CANARY.replace("10%", "100%")).is(2, "below 100%");
    job.run("gate log.jsonl --canary version=v8").is(2, "--canary-share");

    let by_run = traffic(1, 1000, |n| {
        (json!({"version": customer(n)["version"], "customer": n / 2}), outcome(false))
    });
    by_run
        .run(&format!("{CANARY} --canary-unit customer"))
        .is(1, "both arms have 100 of the same units");
    by_run.run(CANARY).is(2, "give --canary-unit run");
    let anonymous = |n| json!({"version": customer(n)["version"], "user.id": (n > 0).then_some(n)});
    traffic(1, 1000, |n| (anonymous(n), outcome(false)))
        .run(CANARY)
        .is(2, "give --canary-unit run");
    let misspelt =
        traffic(1, 1000, |n| (customer(n), if n == 0 { "failed" } else { "task_succeeded" }));
    misspelt.run(CANARY).is(1, "canary (unknown)");
}

#[test]
fn an_outage_pages_after_nine_minutes_and_is_exit_1_only_while_it_fires() {
    let job = traffic(6, 9000, |n| (json!({}), outcome((4200..4500).contains(&n))));
    let done = job.run("alerts log.jsonl --slo 99%");
    assert_eq!(done.code, 0);
    insta::assert_snapshot!("alerts", done.stdout);

    let during = "alerts log.jsonl --slo 0.99 --until 2026-12-23T04:10:00Z";
    job.run(during).is(1, "FIRING at the end of the log: a ticket and a page");
    let replay = json_of(&job, during);
    let page = &replay["episodes"][1];
    assert_eq!(
        json!([replay["firing"], page["severity"], page["from"], page["to"]]),
        json!([true, "page", "2026-12-23T04:09:00Z", null])
    );
}

#[test]
fn a_lower_burn_rate_pages_where_the_default_sleeps() {
    let job = traffic(6, 9000, |n| (json!({}), outcome((4200..4500).contains(&n))));
    let pages = |flags: &str| {
        let replay = json_of(&job, &format!("alerts log.jsonl --slo 95%{flags}"));
        let episodes = replay["episodes"].as_array().unwrap().iter();
        Vec::from_iter(episodes.filter(|it| it["severity"] == "page").map(|it| it["from"].clone()))
    };
    assert_eq!(pages(""), [""; 0]);
    // 15% of an hour is nine minutes.
    assert_eq!(pages(" --burn-rates 3,6,1"), ["2026-12-23T04:09:00Z"]);
    for rates in ["3", "3,6,1,1", "3,0,1", "NaN,6,1", "14,4;6;1"] {
        job.run(&format!("alerts log.jsonl --slo 95% --burn-rates {rates}")).is(2, "three numbers");
    }
}

#[test]
fn it_says_when_a_rule_is_of_no_use() {
    let busy = traffic(1, 1000, |_| (json!({}), outcome(false)));
    busy.run("alerts log.jsonl --slo 90%")
        .is(0, "90% is too low for the 1 h page, which can never");
    busy.run("alerts log.jsonl --slo 100%").is(2, "no budget");
    busy.run("alerts log.jsonl --slo 99").is(2, "such as 5%");

    let quiet = traffic(360, 100, |n| (json!({}), outcome(n == 99)));
    quiet.run("alerts log.jsonl --slo 99.9%").is(1, "The traffic is too thin for the 1 h page");
    quiet.run("alerts log.jsonl --slo 99.9% --min-failures 3").is(0, "Nothing is firing");

    busy.write(
        "chat.json",
        r#"[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]"#,
    );
    busy.run("alerts chat.json --slo 99%").is(2, "no run has a time");
}

/// A hundred runs. Those that are `unobserved` are of a format that records no end, and the rest fail.
fn partly_unobserved(unobserved: impl Fn(u64) -> bool) -> Job {
    let start = |n| json!({"v": 1, "run_id": n, "ts": FakeClock::START, "event": "run_started", "end_unrecorded": unobserved(n), "labels": customer(n)});
    let job = Job::new();
    job.write("log.jsonl", &String::from_iter((0..100).map(|n| format!("{}\n", start(n)))));
    job
}

#[test]
fn a_canary_is_not_judged_if_no_failure_could_show_in_an_arm() {
    for (in_canary, in_control, arm) in
        [(true, true, "canary"), (true, false, "canary"), (false, true, "control")]
    {
        let job = partly_unobserved(|n| if n.is_multiple_of(10) { in_canary } else { in_control });
        job.run(CANARY).is(1, &format!("nothing says how the {arm}'s runs ended"));
        assert_eq!(json_of(&job, CANARY)["canary"]["finding"], "unobserved_arm");
    }
    partly_unobserved(|n| n < 50).run(CANARY).is(0, "No failure could show in 50 runs");
}

#[test]
fn runs_in_which_no_failure_could_show_are_not_passed_off_as_a_quiet_night() {
    let alerts = "alerts log.jsonl --slo 99%";
    partly_unobserved(|_| true).run(alerts).is(2, "no run records an end or an outcome");
    partly_unobserved(|n| n < 50).run(alerts).is(1, "No failure could show in 50 runs");
}

#[test]
fn an_unknown_outcome_casts_doubt_only_while_its_run_is_selected() {
    let job =
        traffic(1, 20, |n| (customer(n), if n == 0 { "task_failed" } else { outcome(false) }));
    job.run("gate log.jsonl --min-success-rate 50% --where version=v7").is(0, "");
    job.run("gate log.jsonl --min-success-rate 50%").is(1, "task_failed");
}

#[test]
fn a_damaged_line_counts_once_when_both_sides_are_in_one_file() {
    let job = traffic(1, 20, |n| (customer(n), outcome(false)));
    let log = std::fs::read_to_string(job.0.path().join("log.jsonl")).expect("it was written");
    job.write("log.jsonl", &(log + "{\"v\":\n"));
    let decision = json_of(&job, "gate log.jsonl --where version=v8 --baseline-where version=v7");
    assert_eq!(decision["skipped_lines"], 1);
}

#[test]
fn alerts_says_when_no_run_has_settled() {
    let job = Job::new();
    let ts = SystemClock::new().now();
    job.write(
        "log.jsonl",
        &json!({"v": 1, "ts": ts, "run_id": 1, "event": "run_started"}).to_string(),
    );
    job.run("alerts log.jsonl --slo 99% --settle 1h").is(2, "try again later");
}

#[test]
fn a_canary_that_is_checked_far_less_often_than_the_control_does_not_pass() {
    let checking = |canary: u64, control: u64, otherwise: &'static str| {
        traffic(1, 2000, move |n| {
            let in_twenty = if n % 10 == 0 { canary } else { control };
            (customer(n), if n / 10 % 20 < in_twenty { outcome(false) } else { otherwise })
        })
    };
    for otherwise in ["completed", "semantic_review_required"] {
        checking(0, 20, otherwise).run(CANARY).is(1, "0.0% (0/200) of its runs have a verdict");
        checking(10, 20, otherwise).run(CANARY).is(1, "verify both arms alike");
        checking(18, 20, otherwise).run(CANARY).is(0, "no harm has shown yet");
        checking(1, 1, otherwise).run(CANARY).is(0, "no harm has shown yet");
    }
}

/// A good run at each of these numbers of minutes before now.
fn minutes_ago(minutes: impl Iterator<Item = u64>) -> Job {
    let (job, now) = (Job::new(), SystemClock::new().now());
    let run = |ago| {
        let ts = now - Duration::from_mins(ago);
        format!(
            "{}\n",
            json!({"v": 1, "ts": ts, "run_id": ago, "event": "run_finished", "status": "completed"})
        )
    };
    job.write("log.jsonl", &String::from_iter(minutes.map(run)));
    job
}

#[test]
fn an_agent_that_has_stopped_fires_an_alert_that_looks_at_the_present() {
    let stopped = minutes_ago(1440..3000);
    for present in ["--settle 2m", "--since 3d", "--since 1h"] {
        stopped
            .run(&format!("alerts log.jsonl --slo 99% {present}"))
            .is(1, "FIRING: no run for 1d");
    }
    assert_eq!(json_of(&stopped, "alerts log.jsonl --slo 99% --since 1h")["firing"], true);
    for replay in ["", " --since 2020-01-01", " --since 3d --until 1h"] {
        stopped.run(&format!("alerts log.jsonl --slo 99%{replay}")).is(0, "Nothing is firing");
    }
}

#[test]
fn a_usual_silence_fires_nothing() {
    let alerts = "alerts log.jsonl --slo 99% --since 12h --settle 2m";
    minutes_ago(3..3000).run(alerts).is(0, "Nothing is firing");
    // Last night was as quiet, though it is outside the window.
    minutes_ago((480..1000).chain(1600..2500)).run(alerts).is(0, "Nothing is firing");
    minutes_ago([200, 300, 400].into_iter()).run(alerts).is(0, "Nothing is firing");
}
