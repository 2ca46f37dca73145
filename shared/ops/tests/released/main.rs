//! What the first release stored opens whole, and its flags and JSON keys are all still there.
//! That release wrote the files in `0.1.0/`, so they are never edited or generated again.
#![allow(clippy::unwrap_used, reason = "the helpers of a test may panic too")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/0.1.0").join(name)
}

fn stored_json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(stored(name)).unwrap()).unwrap()
}

/// Runs the command in a folder, and gives what it printed.
fn reservo(folder: &Path, arguments: &str) -> String {
    let mut command = cargo_bin_cmd!("reservo");
    let done = command.current_dir(folder).args(arguments.split(' ')).assert().success();
    String::from_utf8(done.get_output().stdout.clone()).unwrap()
}

/// Objects may have gained keys.
#[track_caller]
fn assert_contains(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (key, then) in then {
                let now = now.get(key).unwrap_or_else(|| panic!("{place}.{key} is gone"));
                assert_contains(now, then, &format!("{place}.{key}"));
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_contains(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn its_run_logs_give_the_same_reports() {
    for (log, report) in
        [("night.jsonl.gz", "night.report.json"), ("live.jsonl", "live.report.json")]
    {
        let now = reservo(&stored(""), &format!("report {log} --prices course --format json"));
        let (now, mut then): (Value, _) =
            (serde_json::from_str(&now).unwrap(), stored_json(report));
        // Sentences for people may be reworded.
        then["notes"] = now["notes"].clone();
        assert_contains(&now, &then, log);
    }
}

#[test]
fn its_script_replays_on_its_state_and_a_stored_key_still_prevents_a_second_booking() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["state.db", "script.json"] {
        fs::write(folder.path().join(name), fs::read(stored(name)).unwrap()).unwrap();
    }
    let mut run = cargo_bin_cmd!("reservo");
    run.current_dir(&folder).args(["run", "Reserva Focus pro 3h para Ana"]);
    run.args("--script script.json --state state.db --request-id first".split(' '));
    run.assert().success();
    let bookings = reservo(folder.path(), "bookings --state state.db --format json");
    assert_contains(&serde_json::from_str(&bookings).unwrap(), &stored_json("bookings.json"), "");
}

#[test]
fn its_flags_are_still_there() {
    let flags: BTreeMap<String, Vec<String>> =
        serde_json::from_value(stored_json("flags.json")).unwrap();
    for (command, flags) in flags {
        let help = reservo(&stored(""), &format!("{command} --help"));
        for flag in flags {
            assert!(help.split([' ', '\n']).any(|word| word == flag), "{command} {flag}");
        }
    }
}
