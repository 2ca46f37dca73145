//! The report as text and as JSON.

use serde_json::{Value, json};

use crate::desk::Desk;
use crate::logs::{self, Run};

#[test]
fn a_night_with_an_outage_as_text() {
    insta::assert_snapshot!(Desk::with(&logs::night(10)).stdout("report"));
}

#[test]
fn a_night_with_an_outage_as_json() {
    let mut report = Desk::with(&logs::night(10)).json("");
    // The first of each list shows its shape.
    for runs in report["worst_runs"].as_object_mut().unwrap().values_mut() {
        runs.as_array_mut().unwrap().truncate(1);
    }
    insta::assert_snapshot!(format!("{report:#}"));
}

#[test]
fn the_manual_names_every_key() {
    let manual = include_str!("../../../../docs/command.md");
    let report = Desk::with(&logs::night(10)).json("");
    let nested = ["/tools/book_room", "/outcomes", "/funnel", "/outages/0", "/by_hour/0"];
    for path in nested.into_iter().chain(["", "/worst_runs", "/worst_runs/failed/0"]) {
        for key in report.pointer(path).unwrap().as_object().unwrap().keys() {
            assert!(manual.contains(&format!("`{key}`")), "docs/command.md lacks {path}/{key}");
        }
    }
}

#[test]
fn what_is_not_on_record_is_null() {
    let desk = Desk::with(&logs::bare());
    let report = desk.json("");
    let unknown = "/runs_failed /runs_unfinished /run_error_rate /tokens /cost_usd /cost_usd_at_least \
                   /cost_per_run_usd /cost_per_success_usd /run_latency_ms/p95 /pass_hat_k /outcomes \
                   /funnel/verified /success_rate /model_retries /tools/search/p50_ms \
                   /tools/search/attempts /tools/search/retries /by_hour/0/run_errors /by_hour/0/cost_usd";
    for path in unknown.split_whitespace() {
        assert_eq!(report.pointer(path), Some(&Value::Null), "{path}");
    }
    insta::assert_snapshot!(desk.stdout("report"));
}

#[test]
fn attempts_with_no_retry_events_leave_the_retries_unknown() {
    let run = Run::start("r", 0, json!({})).tool("t", json!({"attempts": 3, "latency_ms": 9}));
    let tool = &Desk::with(&run.events).json("")["tools"]["t"];
    assert_eq!((&tool["attempts"], &tool["retries"]), (&json!(3), &Value::Null));
}

#[test]
fn ties_go_to_the_smaller_id_in_whatever_order_runs_come() {
    let run = |id| Run::start(id, 0, json!({})).model().finish("refused", 7, None);
    let mut events: Vec<_> =
        ["d", "a", "g", "c", "f", "b", "e"].into_iter().flat_map(run).collect();
    let forwards = Desk::with(&events).json("");
    events.reverse();
    assert_eq!(forwards, Desk::with(&events).json(""));
    for list in ["failed", "costliest", "slowest"] {
        let runs = forwards["worst_runs"][list].as_array().unwrap();
        assert_eq!(
            runs.iter().map(|run| &run["run_id"]).collect::<Vec<_>>(),
            ["a", "b", "c", "d", "e"]
        );
    }
}

#[test]
fn the_text_fits_a_screen_however_many_tools_there_are() {
    let mut events = logs::night(10);
    for number in 0..200 {
        let tool = format!("mcp__a_server_with_a_long_name__予約を取り消すための道具_{number}");
        let result = json!({"error_kind": "business", "latency_ms": 3_000_000, "attempts": 1});
        events.extend(
            Run::start("run-00", 0, json!({})).tool(&tool, result).events.into_iter().skip(1),
        );
    }
    let text = Desk::with(&events).stdout("report");
    assert!(text.lines().count() <= 30, "{text}");
    assert!(text.lines().all(|line| textwrap::core::display_width(line) <= 80), "{text}");
    assert!(text.contains("\nbook_room ") && text.contains(" more tools: "), "{text}");
}

#[test]
fn the_text_fits_a_screen_on_a_night_of_two_outages() {
    let desk = Desk::with(&[]);
    desk.stdout("simulate --runs 400 --outage book_room:1m..3m --outage get_quote:4m..5m");
    let text = desk.stdout("report");
    assert!(text.lines().count() <= 30 && text.matches("! Outage of").count() == 2, "{text}");
}

#[test]
fn a_small_outage_does_not_hide_a_great_many_failed_runs() {
    let failed =
        (0..200).map(|n| Run::start(&format!("x{n}"), 9000, json!({})).finish("refused", 1, None));
    let events: Vec<_> = logs::night(10).into_iter().chain(failed.flatten()).collect();
    let text = Desk::with(&events).stdout("report");
    assert!(text.lines().nth(1).unwrap().contains("201 failed"), "{text}");
    assert!(text.contains("! Outage of book_room"), "{text}");
}

#[test]
fn a_simulated_outage_is_found_and_a_quiet_night_has_none() {
    let desk = Desk::with(&[]);
    desk.stdout("simulate --runs 400 --log quiet.jsonl");
    assert_eq!(desk.json("quiet.jsonl")["outages"], json!([]));

    desk.stdout("simulate --runs 400 --outage book_room:2m..4m --log down.jsonl");
    let report = desk.json("down.jsonl");
    let [outage] = &report["outages"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert_eq!(outage["tool"], "book_room");
    let time = |key: &str| &outage[key].as_str().unwrap()[11..19];
    assert!(("21:01:55".."21:02:05").contains(&time("from")), "{outage}");
    // The breaker goes on refusing for up to its cool-down of 30 s.
    assert!(("21:03:55".."21:04:35").contains(&time("to")), "{outage}");
}

#[test]
fn no_view_shows_a_rate_or_a_cost_as_exact_beside_a_damaged_line() {
    let desk = Desk::with(&[]);
    desk.stdout("simulate --runs 100");
    let log = std::fs::read_to_string(desk.path("RUN_LOG.jsonl")).unwrap();
    let exact = desk.json("")["success_rate"].as_f64().unwrap();
    desk.write("RUN_LOG.jsonl", log + "{\"v\":1,");

    fn known(json: &Value, found: &mut Vec<String>) {
        for (key, value) in json.as_object().into_iter().flatten() {
            let is_figure = key.ends_with("_rate") || key.ends_with("_usd") || key == "pass_hat_k";
            if is_figure && !value.is_null() && !value.is_array() {
                found.push(key.clone());
            }
            known(value, found);
        }
        json.as_array().into_iter().flatten().for_each(|item| known(item, found));
    }
    let (json, mut found) = (desk.json("--by day"), Vec::new());
    known(&json, &mut found);
    assert_eq!(found, [""; 0]);
    let bounds = &json["rate_bounds"]["success_rate"];
    assert!((bounds[0].as_f64().unwrap() - (exact - 0.01)).abs() < 1e-9, "{bounds}");

    let range = format!("{:.1}% to {:.1}%", 100.0 * exact - 1.0, 100.0 * exact + 1.0);
    for view in ["report", "report --by day", "report --format html"] {
        let shown = desk.stdout(view);
        assert!(shown.contains(&range) && shown.contains("at least $"), "{view}: {shown}");
    }
    let csv = desk.stdout("report --by day --format csv");
    let mut rows = csv.lines().map(|row| row.split(','));
    let mut cells = rows.next().unwrap().zip(rows.next().unwrap());
    assert!(cells.all(|(key, cell)| cell.is_empty() || !key.ends_with("_rate") && !key.ends_with("_usd")), "{csv}");
}

#[test]
fn an_unknown_block_leaves_the_tools_rates_unknown_in_every_view() {
    let blocks = json!([{"type": "tool_use", "id": "1", "name": "look"}, {"type": "mystery_call"}]);
    let desk = Desk::with(&[json!([{"role": "assistant", "content": blocks}])]);
    assert_eq!(desk.json("")["tool_error_rate"], Value::Null);
    for view in ["report", "report --by model", "report --format html"] {
        let shown = desk.stdout(view);
        assert!(!shown.contains(" 0.0%") && !shown.contains(">0.0%"), "{view}: {shown}");
    }
}

#[test]
fn repeated_ids_estimates_and_damage_are_owned_up_to() {
    let run = |second| {
        let usage = json!({"input": 8, "output": 2, "estimated": true});
        Run::start("same", second, json!({})).usage("gpt-4o", usage).finish("completed", 5, None)
    };
    let desk = Desk::with(&[run(0), vec![json!({"v": 1, "event": "tool_use"})], run(60)].concat());
    let (text, json) = (desk.stdout("report"), desk.json(""));
    for note in
        ["Skipped 1 damaged line", "1 run id started more than once", "Tokens are estimated"]
    {
        assert!(text.contains(note), "{text}");
    }
    let flags =
        ["skipped_lines", "repeated_run_ids", "tokens_estimated"].map(|key| json[key].clone());
    assert_eq!(flags, [json!(1), json!(1), json!(true)]);
}

#[test]
fn the_largest_numbers_do_not_overflow() {
    let most = u64::MAX;
    let run = |id, second| {
        Run::start(id, second, json!({}))
            .usage("claude-opus-5", json!({"input": most, "output": most, "cache_read": most}))
            .tool("t", json!({"latency_ms": most, "chars": most, "attempts": u32::MAX}))
            .event(
                "retry",
                json!({"tool": "t", "attempt": 1, "error_kind": "timeout", "wait_ms": most}),
            )
            .model()
            .finish("completed", most, None)
    };
    let desk =
        Desk::with(&[run("a", -60_000_000_000), run("b", 0), run("c", 250_000_000_000)].concat());
    assert_eq!(desk.json("")["tokens"]["input"], most);
    for command in ["report", "report --format html", "trace"] {
        assert!(desk.stdout(command).contains("18,446,744,073,709.6M in"), "{command}");
    }
}

#[test]
fn calls_whose_results_no_format_holds_have_no_error_rate() {
    let call = json!({"type": "tool_use", "id": "toolu_1", "name": "search", "input": {}});
    let desk = Desk::with(&[json!({
        "type": "message", "id": "msg_1", "role": "assistant", "model": "claude-opus-5",
        "content": [call], "stop_reason": "tool_use", "usage": {"input_tokens": 9, "output_tokens": 1},
    })]);
    let report = desk.json("");
    assert_eq!((&report["tool_calls"], &report["tool_errors"]), (&json!(1), &Value::Null));
    assert_eq!(report["tools"]["search"]["errors"], Value::Null);
    assert!(desk.stdout("report").contains("tool calls not recorded"));
}
