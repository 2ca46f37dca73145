//! Ordinary files: however they were saved, they give the clean file's result.

use std::io::Write;

use assert_cmd::cargo::cargo_bin_cmd;
use flate2::Compression;
use flate2::write::GzEncoder;
use reservo::signals::Signals;
use reservo_ops::input::{Format, Input, Options};
use serde_json::{Value, json};

use crate::{
    CLAUDE_CODE, Files, LOG, RESPONSES, SAMPLES, TAU_BENCH, lines, prices, records, without_gaps,
};

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf_16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// The records of `text`, saved in each way that people do.
fn ways_to_save(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{feff}{text}");
    let array = Value::from(records(text));
    let mut sorted = records(text);
    sorted.iter_mut().for_each(Value::sort_all_objects);
    let indented: String = records(text).iter().map(|record| format!("{record:#}\n")).collect();
    let (first, second) = text.as_bytes().split_at(text.len() / 2);
    vec![
        ("a BOM, CRLF and blank lines", marked.replace('\n', "\r\n \r\n").into()),
        ("no last line end", text.trim_end().into()),
        ("UTF-16 from PowerShell", utf_16(&marked.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16, big-endian", utf_16(&marked, u16::to_be_bytes)),
        ("escapes", text.replace('í', "\\u00ed").into()),
        ("sorted keys", lines(sorted).into()),
        ("indented", indented.into()),
        ("an array", array.to_string().into()),
        ("an indented array", format!("\u{feff}{array:#}").replace('\n', "\r\n").into()),
        ("an array, a record a line", format!("[\n{}\n]", text.trim().replace('\n', ",\n")).into()),
        ("an array in a wrapper", format!("{:#}", json!({"count": 4, "results": array})).into()),
        ("gzip", gzip(text.as_bytes())),
        ("two gzips, joined", [gzip(first), gzip(second)].concat()),
        ("UTF-16 in gzip", gzip(&utf_16(&marked, u16::to_le_bytes))),
    ]
}

#[test]
fn every_format_reads_the_same_however_it_is_saved() {
    for (format, text) in SAMPLES {
        let clean = Files::one(text);
        for (way, bytes) in ways_to_save(text) {
            let files = Files::one(bytes);
            let folded = files.fold();
            assert_eq!((folded.formats, folded.skipped_lines), (vec![format], 0), "{way}");
            assert_eq!(folded.signals, clean.signals(), "{format}: {way}");
            assert_eq!(files.trails(), clean.trails(), "{format}: {way}");
        }
    }
}

#[test]
fn records_that_straddle_batches_are_read_whole() {
    let trial = |n: usize| {
        let traj = json!([{"role": "assistant", "content": "ñ\"".repeat(n * n * 100)}]);
        json!({"task_id": n, "reward": 1, "traj": traj})
    };
    let trials = Value::from_iter((0..32).map(trial));
    let one_a_line = lines(trials.as_array().unwrap().clone());
    for text in [format!("{trials:#}"), one_a_line] {
        assert_eq!(Files::one(text).signals().outcomes().succeeded, 32);
    }
}

#[test]
fn other_languages_may_spell_times_and_numbers_their_way() {
    let spelt = LOG
        .replace("2026-12-22T21:00:04Z", "2026-12-22 22:00:04.000+01:00")
        .replace("\"latency_ms\":500", "\"latency_ms\":499.6")
        .replace("\"input\":100,", "\"input\":100.0,")
        .replace("\"event\":\"run_started\"}", "\"event\":\"run_started\",\"score\":NaN}");
    assert_eq!(Files::one(spelt).signals(), Files::one(LOG).signals());
}

#[test]
fn a_folder_may_hold_empty_hidden_and_foreign_files() {
    let files = Files::none()
        .with("logs/today.jsonl", LOG)
        .with("logs/empty.jsonl", "")
        .with("logs/README.md", "# Logs\n")
        .with("settings.json", r#"{"permissions": ["Bash"]}"#)
        .with(".backup/today.jsonl", LOG.replace("run-", "old-"));
    assert_eq!(without_gaps(files.signals()), Files::one(LOG).signals());
}

#[test]
fn a_file_that_is_named_twice_counts_once() {
    let files = Files::one(LOG);
    let paths = [files.path("a"), files.path("./a"), files.path("")];
    let folded = Input::open(&paths, &Options::default()).unwrap().fold(prices().into());
    assert_eq!(folded.unwrap().signals, files.signals());
}

#[test]
fn formats_mix_unless_from_picks_one() {
    let files = Files::one(LOG).with("b", RESPONSES).with("c", CLAUDE_CODE);
    assert_eq!(files.fold().formats, ["run-log", "responses", "claude-code"]);
    let files = files.options(|options| options.from = Some(Format::Responses));
    assert_eq!((files.fold().formats, files.signals().run_count()), (vec!["responses"], 4));
}

#[test]
fn from_overrules_what_a_file_looks_like() {
    let trial = json!({"traj": [], "messages": [{"role": "assistant"}]}).to_string();
    assert_eq!(Files::one(&trial).signals().model_calls(), 0);
    let files = Files::one(&trial).options(|options| options.from = Some(Format::Conversations));
    assert_eq!(files.signals().model_calls(), 1);
}

#[test]
fn stdin_can_be_read_twice() {
    let mut trace = cargo_bin_cmd!("reservo");
    let done = trace.args(["trace", "-", "run-1"]).write_stdin(gzip(LOG.as_bytes())).assert();
    assert!(String::from_utf8_lossy(&done.success().get_output().stdout).contains("para Sofía"));
}

#[test]
fn a_window_takes_whole_runs_by_their_start() {
    let files = Files::one(LOG).options(|options| {
        options.since = "2026-12-22T21:00:00.7Z".parse().ok();
        options.until = "2026-12-22T21:00:01Z".parse().ok();
    });
    let run_2 = Files::one(LOG).trails().remove(1);
    assert_eq!(run_2.run_id, "run-2");
    assert_eq!(files.signals(), Signals::of(&run_2.events, prices()));
    assert_eq!(files.trails(), [run_2]);
}

#[test]
fn an_empty_window_says_where_the_runs_are() {
    let late = |options: &mut Options| options.since = "2027-01-01T00:00:00Z".parse().ok();
    assert!(Files::one(LOG).options(late).error().contains("the last at 2026-12-22T21:10:00Z"));
    assert!(Files::one(TAU_BENCH).options(late).error().contains("records no times"));
}

#[test]
fn a_run_that_spans_a_rotation_is_traced_in_order() {
    let (older, newer) = LOG.split_at(LOG.match_indices('\n').nth(1).unwrap().0 + 1);
    let files = Files::none().with("log", newer).with("log.1.gz", gzip(older.as_bytes()));
    assert_eq!(files.trails(), Files::one(LOG).trails());
}
