//! `reservo mcp`, spoken to by hand.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::rig::{ANA, Desk};

/// Sends each message, and gives the answer to each request. The server must then exit cleanly.
fn talk(desk: &Desk, messages: Vec<Value>) -> Vec<Value> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reservo"));
    command.arg("mcp").current_dir(desk.path("")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut answers = Vec::new();
    for message in messages {
        writeln!(server.stdin.as_mut().unwrap(), "{message}").unwrap();
        if message.get("id").is_some() {
            answers.push(serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap());
        }
    }
    assert!(server.wait().unwrap().success());
    answers
}

#[test]
fn it_serves_the_four_tools_in_both_eras() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    for is_modern in [false, true] {
        let request = |method: &str, mut params: Value| {
            if is_modern {
                params["_meta"] = meta.clone();
            }
            json!({"jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params})
        };
        let call =
            |name, arguments| request("tools/call", json!({"name": name, "arguments": arguments}));
        let client = json!({"name": "test", "version": "1"});
        let mut messages = if is_modern {
            vec![request("server/discover", json!({}))]
        } else {
            vec![
                request(
                    "initialize",
                    json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
                ),
                json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            ]
        };
        messages.extend([
            request("tools/list", json!({})),
            call("book_room", json!({"room": "Focus", "tier": "pro", "hours": 3, "member": "Ana"})),
            call("book_room", json!({"room": "Moon"})),
            call("cancel_booking", json!({"id": 9})),
            call("fly", json!({})),
        ]);
        let desk = Desk::new();
        let [_, listed, booked, invalid, declined, unknown] = &talk(&desk, messages)[..] else {
            panic!("six answers")
        };

        let hints = listed["result"]["tools"].as_array().unwrap().iter().map(|tool| {
            let hint = |name| tool["annotations"][name].as_bool().unwrap();
            (
                tool["name"].as_str().unwrap(),
                ["readOnlyHint", "destructiveHint", "idempotentHint"].map(hint),
            )
        });
        assert_eq!(
            Vec::from_iter(hints),
            [
                ("list_rooms", [true, false, true]),
                ("get_quote", [true, false, true]),
                ("book_room", [false, false, false]),
                ("cancel_booking", [false, true, false]),
            ]
        );
        assert!(
            !is_modern
                || listed["result"]["ttlMs"].is_u64()
                    && booked["result"]["resultType"] == "complete"
        );
        assert_eq!(booked["result"]["structuredContent"]["booking_id"], 1);
        assert_eq!([invalid, declined].map(|answer| &answer["result"]["isError"]), [true, true]);
        assert_eq!(unknown["error"]["code"], -32602);

        assert_eq!(desk.bookings().len(), 1);
        let kinds = desk.events("tool_result").into_iter().map(|mut it| it["error_kind"].take());
        assert_eq!(
            Value::from_iter(kinds),
            json!([null, "invalid_input", "business", "unknown_tool"])
        );
        assert!(!desk.read("RUN_LOG.jsonl").contains("Ana"));
    }
    assert!(talk(&Desk::new(), Vec::new()).is_empty());
}

#[test]
fn the_agent_books_through_it() {
    let desk = Desk::new();
    let server = format!("'{}' mcp --log server.jsonl", env!("CARGO_BIN_EXE_reservo"));
    let flags = "--script ana.json --approve book_room --state client.db";
    desk.reservo(&["run", ANA, "--mcp", &server], flags).succeeded();
    assert_eq!(desk.bookings()[0]["member"], "Ana");
}

#[test]
#[ignore = "waits longer than the SDK does for the calls that are left"]
fn every_call_that_was_begun_is_answered_after_the_input_closes() {
    let desk = Desk::new();
    desk.run("--script ana.json").succeeded();
    let mut command = Command::new(env!("CARGO_BIN_EXE_reservo"));
    command.arg("mcp").current_dir(desk.path("")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let mut stdin = server.stdin.take().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut send = |id, method, params: &Value| {
        writeln!(
            stdin,
            "{}",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        )
        .unwrap();
    };
    let client = json!({"name": "test", "version": "1"});
    send(
        0,
        "initialize",
        &json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
    );
    lines.next().unwrap().unwrap();

    let state = rusqlite::Connection::open(desk.path("reservo.db")).unwrap();
    state.execute_batch("BEGIN IMMEDIATE").unwrap();
    let order = json!({"room": "Focus", "tier": "pro", "hours": 3, "member": "Ana"});
    (1..=10)
        .for_each(|id| send(id, "tools/call", &json!({"name": "book_room", "arguments": order})));
    drop(stdin);
    std::thread::sleep(std::time::Duration::from_millis(5500));
    state.execute_batch("COMMIT").unwrap();

    let answers: Vec<_> = lines.map(Result::unwrap).collect();
    assert!(server.wait().unwrap().success());
    let confirmed = answers.iter().filter(|answer| answer.contains("booking_id")).count();
    assert_eq!((answers.len(), confirmed), (10, desk.bookings().len() - 1));
}
