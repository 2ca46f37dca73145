//! What each release stored opens whole, and the latest one's flags are all still there.
//! Each folder was written by the commit that names it, so it is never edited or generated again.
#![allow(clippy::unwrap_used, reason = "the helpers of a test may panic too")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use tempfile::TempDir;

const LATEST: &str = "c761e61";
const RELEASES: [&str; 2] = ["eb736e8", LATEST];

fn stored(release: &str, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(release).join(name)
}

fn stored_json(release: &str, name: &str) -> Value {
    serde_json::from_slice(&fs::read(stored(release, name)).unwrap()).unwrap()
}

/// A scratch folder with copies of these files.
fn copies(release: &str, names: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in names {
        fs::copy(stored(release, name), folder.path().join(name)).unwrap();
    }
    folder
}

/// Has the script in `folder` book Ana's room.
fn book(folder: &TempDir) -> Command {
    let mut run = cargo_bin_cmd!("reservo");
    run.current_dir(folder).args(["run", "Reserva Focus pro 3h para Ana"]);
    run.args("--script script.json --state state.db".split(' '));
    run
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

fn assert_same_report(release: &str, log: &str) {
    let command = format!("report {log} --prices course --format json");
    let now: Value = serde_json::from_str(&reservo(&stored(release, ""), &command)).unwrap();
    let mut then = stored_json(release, &format!("{}.report.json", log.split('.').next().unwrap()));
    // Sentences for people may be reworded.
    then["notes"] = now["notes"].clone();
    assert_contains(&now, &then, &format!("{release}/{log}"));
}

#[test]
fn run_logs_give_the_same_reports() {
    for release in RELEASES {
        assert_same_report(release, "night.jsonl.gz");
        assert_same_report(release, "live.jsonl");
    }
}

#[test]
fn collected_traces_give_the_same_report() {
    assert_same_report("c761e61", "traces.jsonl.gz");
}

#[test]
fn a_script_replays_on_its_state_and_a_stored_key_still_prevents_a_second_booking() {
    for release in RELEASES {
        let folder = copies(release, &["state.db", "script.json"]);
        book(&folder).args(["--request-id", "first"]).assert().success();
        let bookings = reservo(folder.path(), "bookings --state state.db --format json");
        let then = stored_json(release, "bookings.json");
        assert_contains(&serde_json::from_str(&bookings).unwrap(), &then, release);
    }
}

/// The request `spelt` booked for `"Ana "`, and the request `twice` for `"Ana "` and for `"Ana"`.
#[test]
fn a_key_of_an_order_as_it_was_spelt_is_migrated() {
    let folder = copies("eb736e8", &["state.db", "script.json"]);
    let state = rusqlite::Connection::open(folder.path().join("state.db")).unwrap();
    state.execute("DELETE FROM bookings", []).unwrap();
    for (request, member) in [("spelt", "Ana "), ("twice", "Ana "), ("twice", "Ana")] {
        let input =
            serde_json::json!({"room": "Focus", "tier": "pro", "hours": 3, "member": member});
        let key = reservo::agent::IdempotencyKey::for_call(request, "book_room", &input);
        let insert = "INSERT INTO bookings (room, tier, hours, member, run_id, idempotency_key)
                      VALUES ('Focus', 'pro', 3, 'Ana', 'earlier', ?)";
        state.execute(insert, [key.as_str()]).unwrap();
    }
    for request in ["spelt", "twice"] {
        book(&folder).args(["--request-id", request]).assert().success();
    }
    let bookings = reservo(folder.path(), "bookings --state state.db --format json");
    assert_eq!(serde_json::from_str::<Vec<Value>>(&bookings).unwrap().len(), 3);
}

#[test]
#[cfg(feature = "mcp")]
fn a_pin_file_still_matches_the_server_that_it_was_made_from() {
    let folder = copies("c761e61", &["pin.json", "script.json"]);
    let server = format!("'{}' mcp", env!("CARGO_BIN_EXE_reservo"));
    let flags = ["--mcp", &server, "--approve", "book_room", "--pin", "pin.json"];
    book(&folder).args(flags).assert().success().stderr("");
}

#[test]
fn the_flags_are_still_there() {
    let flags: BTreeMap<String, Vec<String>> =
        serde_json::from_value(stored_json(LATEST, "flags.json")).unwrap();
    for (command, flags) in flags {
        let help = reservo(&stored(LATEST, ""), &format!("{command} --help"));
        for flag in flags {
            assert!(help.split([' ', '\n']).any(|word| word == flag), "{command} {flag}");
        }
    }
}
