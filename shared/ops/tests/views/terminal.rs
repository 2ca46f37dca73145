//! Pipes, control codes and exit codes.

use std::io;

use crate::desk::Desk;
use crate::logs;

const VIEWS: [&str; 4] = ["report", "report --format json", "report --format html", "trace"];

/// Clears the screen, sets the title, returns the carriage, and reverses what follows.
const CONTROLS: &str = "\u{1b}[2J\u{1b}]0;x\u{7}\u{9b}1m\r\u{202e}\u{7f}end";

#[test]
fn a_closed_pipe_is_no_error() {
    let desk = Desk::with(&logs::night(1));
    for view in VIEWS {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let done = desk.command(view).stdout(writer).output().unwrap();
        assert!(done.status.success() && done.stderr.is_empty(), "{view}: {done:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let done = Desk::with(&logs::night(1)).command("report").stdout(full).output().unwrap();
    assert_eq!(done.status.code(), Some(2), "{done:?}");
}

#[test]
fn control_codes_in_a_log_never_reach_the_terminal() {
    let desk = Desk::with(&logs::every_field_holds(CONTROLS));
    for view in VIEWS {
        // With colour on, as otherwise every escape sequence is stripped on the way out.
        let done = desk.command(view).env("CLICOLOR_FORCE", "1").output().unwrap();
        let mut shown = String::from_utf8(done.stdout).unwrap();
        for colour in ["0", "1", "2", "31", "33"] {
            shown = shown.replace(&format!("\u{1b}[{colour}m"), "");
        }
        let is_control = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
        assert!(shown.contains("[2J") && !shown.contains(is_control), "{view}: {shown:?}");
    }
    assert!(!desk.refusal("trace RUN_LOG.jsonl end").contains('\u{1b}'));
}

#[test]
fn json_gives_names_back_exactly() {
    let report = Desk::with(&logs::every_field_holds(CONTROLS)).json("");
    assert_eq!(report["tools"][CONTROLS]["calls"], 5);
}

#[test]
fn failed_runs_are_no_failure_of_the_command_and_bad_input_is_exit_2() {
    let desk = Desk::with(&logs::every_field_holds("x"));
    desk.write("notes.txt", "not a log\n");
    for view in VIEWS {
        desk.stdout(view);
        assert!(desk.refusal(&format!("{view} absent.jsonl")).contains("absent.jsonl"));
        desk.refusal(&format!("{view} notes.txt"));
    }
    assert!(desk.refusal("report --format xml").contains("text, json, html"));
}
