//! `reservo gate`, as a CI job runs it.

mod damage;
mod shipping;

use std::fs;

use assert_cmd::Command;
use assert_cmd::cargo::cargo_bin_cmd;
use reservo::clock::{Clock, SystemClock};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A scratch folder to run the command in.
struct Job(TempDir);

/// What the command did.
struct Done {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Job {
    /// With `log.jsonl`: four runs of $0.003 in two tasks, the last of which goes wrong in every way.
    fn new() -> Self {
        let job = Self(tempfile::tempdir().expect("a scratch folder"));
        job.write("log.jsonl", &log("claude-sonnet-5", "book"));
        job
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).expect("the scratch folder is writable");
    }

    fn command(&self, line: &str) -> Command {
        let mut command = cargo_bin_cmd!("reservo");
        command.current_dir(self.0.path()).args(line.split(' '));
        command
    }

    fn run(&self, line: &str) -> Done {
        let output = self.command(line).output().expect("cargo has built the command");
        Done {
            code: output.status.code().expect("it ends by itself"),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Done {
    #[track_caller]
    fn is(&self, code: i32, text: &str) {
        let Self { stdout, stderr, .. } = self;
        assert_eq!(self.code, code, "{stdout}{stderr}");
        assert!(if code == 2 { stderr } else { stdout }.contains(text), "{stdout}{stderr}");
    }
}

fn log(model: &str, tool: &str) -> String {
    let mut text = String::new();
    for n in 1..=4 {
        let (status, outcome) = match n {
            4 => ("truncated", "task_not_succeeded"),
            _ => ("completed", "task_succeeded"),
        };
        for mut event in [
            json!({"event": "run_started", "task_id": format!("task-{}", n % 2)}),
            json!({"event": "model_call", "model": model, "usage": {"input": 500, "output": 100}}),
            json!({"event": "tool_result", "call_id": "1", "tool": "list", "is_error": false}),
            json!({"event": "tool_result", "call_id": "2", "tool": tool, "is_error": n == 4}),
            json!({"event": "run_finished", "status": status, "latency_ms": n * 500, "outcome": outcome}),
        ] {
            event["v"] = json!(1);
            event["ts"] = json!("2026-12-22T21:00:00Z");
            event["run_id"] = json!(format!("run-{n}"));
            text += &format!("{event}\n");
        }
    }
    text
}

#[test]
fn each_limit_holds_at_its_figure_and_is_named_when_it_breaks() {
    let job = Job::new();
    for (flag, at, beyond, name) in [
        ("--min-runs", "4", "5", "runs"),
        ("--min-success-rate", "75%", "0.76", "success rate"),
        ("--min-pass-k", "2=50%", "2=51%", "pass^2"),
        ("--max-run-error-rate", "0.25", "24%", "run error rate"),
        ("--max-tool-failure-rate", "12.5%", "12.4%", "tool failure rate"),
        ("--max-tool-failure-rate", "book=25%", "book=24%", "book failure rate"),
        ("--max-p95", "2s", "1999ms", "p95 latency"),
        ("--max-cost-per-run", "0.003", "0.002999", "cost per run"),
        ("--max-cost-per-success", "$0.004", "0.003999", "cost per success"),
    ] {
        let gate = |limit| job.run(&format!("gate log.jsonl --prices course {flag} {limit}"));
        gate(at).is(0, "PASSED");
        gate(beyond).is(1, &format!("STOPPED by: {name}\n"));
    }
}

#[test]
fn a_baseline_stops_the_worse_profile_and_passes_another_seed() {
    let job = Job::new();
    job.run("simulate --runs 1000 --seed 1 --log main.jsonl").is(0, "");
    job.run("simulate --runs 1000 --seed 2 --log same.jsonl").is(0, "");
    job.run("simulate --runs 1000 --seed 2 --log new.jsonl --profile hasty").is(0, "");
    job.run("gate same.jsonl --baseline main.jsonl").is(0, "PASSED");

    let stopped = job.run("gate new.jsonl --baseline main.jsonl --prices course");
    stopped.is(1, "STOPPED by: success rate, pass^3\n");
    insta::assert_snapshot!("hasty", stopped.stdout);

    // The signals that need no verifier all approve of it.
    let unverified = "--compare run-error-rate,tool-failure-rate,p95,cost-per-run";
    job.run(&format!("gate new.jsonl --baseline main.jsonl {unverified}")).is(0, "PASSED");
    job.run("gate new.jsonl --baseline main.jsonl --tolerance-points 30").is(0, "PASSED");
    // The window is the runs', and leaves the baseline whole. It cuts off trials, so pass^3 is lost.
    let window = job.run("gate same.jsonl --baseline main.jsonl --since 2026-12-22T21:05:00Z");
    window.is(1, "Runs: 700, and in the baseline 1000\n");
    window.is(1, "STOPPED by: pass^3 (unknown)\n");
}

#[test]
fn no_data_and_unknown_figures_never_pass() {
    let job = Job::new();
    job.write("empty.jsonl", "");
    job.write("unpriced.jsonl", &log("next-model", "book"));
    job.write("twice.jsonl", &log("claude-sonnet-5", "book").repeat(2));

    job.run("gate log.jsonl").is(2, "a gate needs a rule");
    job.run("gate empty.jsonl --max-run-error-rate 100%").is(2, "error: ");
    job.run("gate log.jsonl --baseline empty.jsonl").is(2, "the baseline");
    job.run("gate missing.jsonl --min-runs 0").is(2, "missing.jsonl");
    job.run("gate twice.jsonl --min-runs 5").is(1, "4, minimum 5");
    job.run("gate unpriced.jsonl --max-cost-per-run 100").is(1, "\"next-model\" has no price");
    job.run("gate log.jsonl --max-tool-failure-rate bok=100%").is(1, "no tool of that name");
    job.run("gate log.jsonl --baseline log.jsonl").is(1, "success rate (too few)");
    assert_ne!(job.run("gate log.jsonl --since 2030-01-01 --max-run-error-rate 100%").code, 0);
}

#[test]
fn a_value_that_could_be_misread_is_refused_with_its_form() {
    let job = Job::new();
    for (flags, advice) in [
        ("--max-run-error-rate 5", "such as 5%"),
        ("--max-run-error-rate NaN", "such as 5%"),
        ("--max-tool-failure-rate =5%", "name the tool"),
        ("--max-p95 800", "with its unit"),
        ("--min-pass-k 70%", "3=70%"),
        ("--min-pass-k 0=70%", "from 1 up"),
        ("--max-cost-per-run 5c", "like 0.05"),
        ("--compare p95", "--baseline"),
        ("--baseline log.jsonl --compare speed", "the figures are"),
        ("--baseline log.jsonl --tolerance-points inf", "0 or more"),
        ("- --baseline -", "stdin cannot be both"),
    ] {
        job.run(&format!("gate log.jsonl {flags}")).is(2, advice);
    }
}

#[test]
fn damaged_lines_are_counted_or_with_strict_refused() {
    let job = Job::new();
    job.write("torn.jsonl", &(log("claude-sonnet-5", "book") + "{\"v\": 1, \"ev\n"));
    job.run("gate torn.jsonl --min-runs 4").is(0, "damaged lines skipped: 1");
    let against = job.run("gate log.jsonl --baseline torn.jsonl --compare runs").stdout;
    assert!(against.contains("Warning: in the baseline: skipped torn.jsonl:"), "{against}");
    job.run("gate torn.jsonl --min-runs 4 --strict").is(2, "torn.jsonl");
}

#[test]
fn json_gives_each_rule_from_stdin() {
    let job = Job::new();
    job.write("other.jsonl", &log("claude-sonnet-5", "pay"));
    let line =
        "gate - --format json --min-runs 5 --baseline other.jsonl --compare p95,pass-k=3,runs";
    let output = job.command(line).write_stdin(log("claude-sonnet-5", "book")).assert().code(1);
    let decision: Value = serde_json::from_slice(&output.get_output().stdout).unwrap();

    assert_eq!((&decision["passed"], &decision["baseline_runs"]), (&json!(false), &json!(4)));
    let rules = decision["rules"].as_array().unwrap().iter();
    let rules: Value = rules.map(|rule| json!([rule["figure"], rule["standing"]])).collect();
    assert_eq!(
        rules,
        json!([["runs", "broken"], ["p95", "too_few"], ["pass-k=3", "unknown"], ["runs", "held"]])
    );
}

#[test]
fn a_name_from_the_log_cannot_write_to_the_terminal() {
    let job = Job::new();
    job.write("odd.jsonl", &log("m\u{1b}[2J", "x\nPASSED\u{1b}[2J"));
    let done = job.run("gate odd.jsonl --baseline odd.jsonl");
    done.is(1, r"tool x\nPASSED\u{1b}[2J");
    done.is(1, r#""m\u{1b}[2J" has no price"#);
}

#[test]
fn a_gap_on_either_side_stops_the_figures_that_it_could_change_and_no_others() {
    let job = Job::new();
    let odd = json!({"v": 1, "ts": "2026-12-22T21:00:00Z", "run_id": "odd", "event": "run_finished", "status": "completed", "outcome": "task_failed"});
    job.write("odd.jsonl", &format!("{}{odd}\n", log("claude-sonnet-5", "book")));

    job.run("gate log.jsonl --min-success-rate 1%").is(0, "PASSED");
    let stopped = job.run("gate odd.jsonl --min-success-rate 1%");
    stopped.is(1, "success rate (unknown)");
    assert!(stopped.stdout.contains("task_failed"), "{}", stopped.stdout);
    job.run("gate odd.jsonl --max-run-error-rate 100%").is(0, "PASSED");

    let stopped = job.run("gate log.jsonl --baseline odd.jsonl --compare success-rate");
    stopped.is(1, "success rate (unknown)");
    assert!(stopped.stdout.contains("in the baseline, "), "{}", stopped.stdout);

    for view in [
        "report odd.jsonl",
        "report odd.jsonl --format json",
        "report odd.jsonl --format html --no-traces",
    ] {
        assert!(job.run(view).stdout.contains("task_failed"), "{view}");
    }
}

/// 100 runs of v7 at ten o'clock, and 100 of v8 at eleven, of which half fail.
fn two_versions() -> Job {
    let run = |number: u32| {
        let (hour, version) = if number < 100 { (10, "v7") } else { (11, "v8") };
        let status = if number < 150 { "completed" } else { "truncated" };
        let line = |event: &str| {
            json!({"v": 1, "ts": format!("2026-01-01T{hour}:00:00Z"), "run_id": number.to_string(),
                "event": event, "labels": {"version": version}, "status": status})
        };
        format!("{}\n{}\n", line("run_started"), line("run_finished"))
    };
    let job = Job::new();
    job.write("all.jsonl", &(0..200).map(run).collect::<String>());
    job
}

#[test]
fn a_baseline_can_be_part_of_the_same_log_and_no_run_is_on_both_sides() {
    let job = two_versions();
    let gate = |flags| job.run(&format!("gate all.jsonl --compare run-error-rate {flags}"));
    for flags in [
        "--where version=v8 --baseline-where version=v7",
        "--baseline-where version=v7",
        "--baseline-until 2026-01-01T10:30",
        "--since 2026-01-01T10:30 --baseline-since 2026-01-01",
    ] {
        gate(flags).is(1, "Runs: 100, and in the baseline 100");
    }
    gate("--where version=v7 --baseline-where version=v8").is(0, "Runs: 100");
    gate("--where version=v7 --baseline-where version=v7").is(2, "the same runs");
    gate("--baseline-where version=v6").is(2, "v7, v8");
}

#[test]
fn settle_leaves_out_only_recent_runs_that_have_not_finished() {
    let job = two_versions();
    let started = |id: &str, ago: i64| {
        let ts = SystemClock::new().now() - jiff::SignedDuration::from_mins(ago);
        format!("{}\n", json!({"v": 1, "ts": ts, "run_id": id, "event": "run_started"}))
    };
    job.write("now.jsonl", &(started("going", 0) + &started("dead", 600)));
    job.run("gate all.jsonl now.jsonl --min-runs 1").is(0, "Runs: 202");
    job.run("gate all.jsonl now.jsonl --min-runs 1 --settle 2h").is(0, "Runs: 201");
}

#[test]
fn its_json_escapes_what_a_terminal_would_obey() {
    let job = Job::new();
    job.write("odd.jsonl", &log("claude-sonnet-5", "a\u{9b}2J\u{202e}"));
    job.run("gate odd.jsonl --baseline odd.jsonl --format json").is(1, r"a\u009b2J\u202e");
}
