//! `reservo simulate`, as a user runs it.

use std::fs;
use std::path::Path;

use assert_cmd::assert::Assert;
use assert_cmd::cargo::cargo_bin_cmd;
use reservo::log::{self, ErrorKind, EventKind, ToolResult};

fn simulate(folder: &Path, flags: &str) -> Assert {
    cargo_bin_cmd!("reservo").current_dir(folder).arg("simulate").args(flags.split(' ')).assert()
}

fn log_of(flags: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().expect("a scratch folder");
    simulate(folder.path(), flags).success();
    fs::read(folder.path().join("RUN_LOG.jsonl")).expect("the default log")
}

fn stderr(assert: Assert) -> String {
    String::from_utf8_lossy(&assert.get_output().stderr).into_owned()
}

#[test]
fn the_same_seed_gives_the_same_bytes() {
    assert_eq!(log_of("--runs 40 --seed 3"), log_of("--runs 40 --seed 3"));
}

#[test]
fn different_simulations_share_no_run_id() {
    let both = [log_of("--runs 5"), log_of("--runs 5 --no-breaker")].concat();
    assert_eq!(log::Trail::split(log::read(&both[..]).unwrap().events).len(), 10);
}

#[test]
fn the_breaker_saves_nine_failing_calls_in_ten_and_bookings_resume() {
    let failing_calls = |flags: &str| -> u32 {
        let log = log_of(&format!("--runs 400 --outage book_room:1m..5m{flags}"));
        let kinds = log::read(&log[..]).unwrap().events.into_iter().map(|event| event.kind);
        let results: Vec<ToolResult> = kinds
            .filter_map(|kind| match kind {
                EventKind::ToolResult(result) if result.tool == "book_room" => Some(result),
                _ => None,
            })
            .collect();
        assert!(!results.last().unwrap().is_error);
        let failed =
            results.iter().filter(|result| result.error_kind == Some(ErrorKind::Transient));
        failed.filter_map(|result| result.attempts).sum()
    };
    let with_breaker = failing_calls("");
    assert!(with_breaker > 0 && with_breaker * 10 <= failing_calls(" --no-breaker"));
}

#[test]
fn a_log_that_is_not_empty_is_kept_unless_it_is_to_be_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("RUN_LOG.jsonl");
    fs::write(&path, "mine").unwrap();

    assert!(stderr(simulate(folder.path(), "--runs 1").code(2)).contains("--replace"));
    let mistyped = simulate(folder.path(), "--replace --outage book:1s..2s").code(2);
    assert!(stderr(mistyped).contains("the tools are: list_rooms"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "mine");

    simulate(folder.path(), "--runs 1 --replace").success();
    assert_eq!(fs::read(&path).unwrap(), log_of("--runs 1"));
}

#[test]
fn a_bad_setting_is_refused_with_its_cure() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, cure) in [
        ("--runs 0", "1.."),
        ("--every 5", "like 500ms"),
        ("--outage book_room", "like book_room:60s..360s"),
        ("--outage book_room:2m..1m", "end after it begins"),
        ("--profile worse", "careful, hasty"),
        ("--log no/such/folder.jsonl", "name another file"),
    ] {
        let said = stderr(simulate(folder.path(), flags).code(2));
        assert!(said.contains(cure), "{said}");
    }
}
