//! Writing the log and reading it back.

use std::fs;
use std::io::Write;
use std::sync::Arc;

use proptest::prelude::*;
use reservo::Monitor;
use reservo::agent::ScriptedModel;
use reservo::log::{
    self, CONTENT_LIMIT, Content, Event, EventKind, LineError, LogFile, RunStarted, Sink, Trail,
    parse_line, to_line,
};
use reservo::rooms::runs::{self, ScriptedRun};
use reservo::rooms::{self, MemoryBookings};

use crate::strategies::{events, seeded};

/// What a log that held `before` holds after `run`.
fn logged(before: &str, content: Content, mut run: ScriptedRun) -> String {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let path = folder.path().join("log.jsonl");
    fs::write(&path, before).expect("a scratch file");
    let monitor = Monitor::simulated().sink(Arc::new(LogFile::append(&path).content(content)));
    monitor.run(
        &rooms::agent(rooms::tools(MemoryBookings::shared())),
        &run.question,
        &mut run.model,
    );
    fs::read_to_string(path).expect("the log is text")
}

#[test]
fn by_default_nothing_that_anyone_said_is_written() {
    let text = logged("", Content::default(), runs::a());
    assert!(["Ana", "Focus", "premium"].iter().all(|word| !text.contains(word)), "{text}");
    assert_eq!(text.lines().count(), 15);
}

#[test]
fn redaction_reaches_inputs_results_and_the_question() {
    let content = Content::kept().redact("member").redact("question").redact("price_cents");
    let text = logged("", content, runs::a());
    assert!(!text.contains("Ana") && !text.contains("6000") && text.contains("Focus"), "{text}");
}

#[test]
fn long_content_is_cut_after_its_secrets_are_hidden() {
    let question = format!("{}sk-secret-key{}", "ñ".repeat(CONTENT_LIMIT - 5), "x".repeat(20));
    let run = ScriptedRun::new(question, ScriptedModel::new().say("!"));
    let text = logged("", Content::kept().hide_secret("sk-secret-key"), run);
    assert!(text.contains("ñ[reda… [25 more characters]") && !text.contains("sk-"));
}

#[test]
fn a_writer_starts_a_new_line_after_a_torn_one() {
    let read =
        log::read(logged(r#"{"v":1,"ts":"20"#, Content::default(), runs::a()).as_bytes()).unwrap();
    assert_eq!((read.skipped.len(), read.events.len()), (1, 15));
}

#[test]
fn a_writer_that_is_already_open_notices_a_line_that_another_tore() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let log = LogFile::append(file.path());
    let start = |id| log.record(&Event::new(None, id, RunStarted::new()));
    start("run-1");
    start("run-2");
    let mut other = fs::OpenOptions::new().append(true).open(file.path()).unwrap();
    other.write_all(br#"{"v":1,"ts":"20"#).unwrap();
    start("run-3");

    let read = log::read(&fs::read(file.path()).unwrap()[..]).unwrap();
    assert_eq!((read.skipped.len(), read.events.len()), (1, 3));
}

#[test]
fn a_trail_answers_as_the_history_would() {
    let read = log::read(logged("", Content::default(), runs::a()).as_bytes()).unwrap();
    let trail = &Trail::split(read.events)[0];
    let tools: Vec<_> = trail.calls().iter().map(|call| call.tool).collect();
    assert_eq!(
        (trail.steps(), tools),
        (10, vec!["list_rooms", "get_quote", "get_quote", "book_room"])
    );
}

#[test]
fn later_additions_are_skipped_and_a_later_format_is_refused() {
    assert_eq!(parse_line(br#"{"v":1,"run_id":"r","event":"new_thing","x":1}"#), Ok(None));
    assert_eq!(parse_line(br#"{"v":2,"all":"new"}"#), Err(LineError::NewerFormat(2)));

    let line = br#"{"v":1,"run_id":7,"event":"run_finished","status":"x","latency_ms":2.6,"outcome":"new","y":1}"#;
    let EventKind::RunFinished(finished) = parse_line(line).unwrap().unwrap().kind else {
        panic!("another event")
    };
    assert_eq!((finished.latency_ms, finished.outcome), (Some(3), None));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_is_written_reads_back(events in events()) {
        let text: String = events.iter().map(to_line).collect();
        let read = log::read(text.as_bytes()).unwrap();
        prop_assert_eq!((read.events, read.skipped), (events, Vec::new()));
    }

    #[test]
    fn arbitrary_bytes_between_lines_cost_no_event(events in events(), noise in any::<Vec<u8>>()) {
        let lines = events.iter().map(|event| [&noise, &b"\n"[..], to_line(event).as_bytes()].concat());
        prop_assert_eq!(log::read(&lines.flatten().collect::<Vec<_>>()[..]).unwrap().events, events);
    }
}
