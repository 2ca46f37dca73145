//! Damaged files, foreign files, and the limits.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

use crate::files::gzip;
use crate::{Files, LOG, SAMPLES, TAU_BENCH, records, without_gaps};

const MIB: usize = 1 << 20;

/// The exit code and stderr of a report on the file `a`.
fn report(files: &Files, flags: &[&str]) -> (i32, String) {
    let mut report = cargo_bin_cmd!("reservo");
    let output =
        report.current_dir(files.path("")).args(["report", "a"]).args(flags).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_damaged_line_costs_that_line_alone_wherever_it_is() {
    for (format, text) in SAMPLES {
        let clean = Files::one(text).signals();
        let torn = &text.as_bytes()[..40];
        for damage in [torn, b"\xff\"ool\"}", b"[INFO] starting", b"\0\0\0\0", b"{\"a\": 1}", b"7"]
        {
            for place in [0, text.find('\n').unwrap() + 1, text.len()] {
                let (before, after) = text.as_bytes().split_at(place);
                let folded = Files::one([before, damage, b"\n", after].concat()).fold();
                let case = format!("{format}: {} at {place}", damage.escape_ascii());
                assert_eq!(folded.signals.cost().exact(), None, "{case}");
                assert_eq!(
                    (folded.skipped_lines, &without_gaps(folded.signals)),
                    (1, &clean),
                    "{case}"
                );
            }
        }
    }
}

#[test]
fn a_damaged_line_counts_for_each_event_that_it_could_have_held() {
    let first = LOG.lines().next().unwrap();
    for (damage, events) in
        [(first[..50].to_owned(), 1), (first[..50].to_owned() + first, 2), ("\0".repeat(400), 11)]
    {
        let signals = Files::one(format!("{LOG}{damage}\n")).fold().signals;
        assert_eq!(signals.gaps().lost_events(), events, "{damage}");
    }
}

#[test]
fn a_broken_array_keeps_the_elements_before_the_break_and_is_a_gap() {
    let array = format!("{:#}", Value::from(records(TAU_BENCH)));
    let last_quote = array.rfind('"').unwrap();
    for broken in [
        array[..last_quote].to_owned() + &array[last_quote + 1..],
        array[..array.len() - 30].to_owned(),
    ] {
        let folded = Files::one(broken).fold();
        assert_eq!((folded.skipped_lines, folded.signals.run_count()), (1, 3));
        assert!(folded.signals.gaps().reason(reservo::signals::Scope::Everything).is_some());
    }
}

#[test]
fn a_file_in_another_encoding_is_told_to_be_saved_as_utf_8() {
    let latin_1: Vec<u8> = LOG.chars().map(|letter| u8::try_from(letter).unwrap()).collect();
    let (_, warnings) = report(&Files::one(latin_1), &[]);
    assert!(warnings.contains("save it as UTF-8"), "{warnings}");
}

#[test]
fn a_gzip_file_that_is_cut_off_keeps_what_came_before() {
    let packed = gzip(LOG.as_bytes());
    let folded = Files::one(&packed[..packed.len() - 4]).fold();
    assert_eq!(
        (folded.skipped_lines, without_gaps(folded.signals)),
        (1, Files::one(LOG).signals())
    );
}

#[test]
fn damage_is_named_by_file_and_line_and_the_naming_is_bounded() {
    // Long enough for many batches, which threads take in no fixed order.
    let files = Files::one(format!("{}{{\"v\":1,\"ts\n", LOG.repeat(20)).repeat(30));
    let (code, warnings) = report(&files, &[]);
    let expected: String = (1..=10)
        .map(|nth| format!("warning: skipped a:{}: the JSON is cut off\n", nth * 381))
        .collect();
    assert_eq!((code, warnings), (0, expected + "warning: more damaged lines skipped: 20\n"));

    let (code, error) = report(&files, &["--strict"]);
    assert_eq!(code, 2);
    assert!(error.starts_with("error: a:381: the JSON is cut off"), "{error}");
}

#[test]
fn nothing_recognisable_is_an_error_that_lists_the_formats() {
    for content in
        ["not a log\n", "", "[]", "{\"name\": \"reservo\"}", "a,b\n1,2\n", "\u{1f}\u{8b}"]
    {
        let (code, error) = report(&Files::one(content), &[]);
        assert!(code == 2 && error.contains("tau-bench results"), "{content:?}: {error}");
    }
}

#[test]
fn a_fault_in_every_line_is_named() {
    let error = Files::one(LOG.replace("Z\"", "\"")).error();
    assert!(error.contains("a:1: `ts`: it must be like"), "{error}");
}

#[test]
fn a_later_format_is_refused_by_name() {
    let error = Files::one(format!("{LOG}{{\"v\":2}}\n")).error();
    assert!(error.contains("a:20: this is run log format 2"), "{error}");
}

#[test]
fn nesting_is_read_to_128_levels_and_refused_beyond() {
    let nested = |levels: usize| {
        let value = "[".repeat(levels - 1) + &"]".repeat(levels - 1);
        Files::one(LOG.replace("\"input\":{}", &format!("\"input\":{value}")))
    };
    assert_eq!(nested(128).signals(), Files::one(LOG).signals());
    for files in [nested(129), nested(100_000), Files::one("[".repeat(100_000))] {
        assert!(files.error().contains("limit of 128 levels"));
    }
}

#[test]
fn a_line_or_an_element_over_64_mib_is_refused() {
    let long = format!("{{\"traj\": [], \"info\": \"{}\"}}", "x".repeat(64 * MIB));
    for (text, line) in [(format!("{LOG}{long}\n"), 20), (format!("[\n{long}]"), 2)] {
        let error = Files::one(text).error();
        assert!(error.contains(&format!("a:{line}: a line or array element is over")), "{error}");
    }
}

#[test]
fn a_record_of_millions_of_objects_is_refused() {
    let error = Files::one(format!("{{\"messages\": [{}{{}}]}}", "{},".repeat(MIB))).error();
    assert!(error.contains("a:1: a line or array element has over a million objects"), "{error}");
}

#[test]
fn an_array_over_64_mib_is_streamed() {
    let trial = format!("{{\"traj\": [], \"info\": \"{}\"}}", "x".repeat(MIB));
    let array = format!("[{}]", vec![trial; 66].join(","));
    assert_eq!(Files::one(array).signals().run_count(), 66);
}
