//! MCP in both directions. The stranger is a Python script, so these need `python3` on `PATH`.

mod server;

use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::rig::{ANA, Desk, Done, Server, anthropic, hecho};

fn desk() -> Desk {
    let desk = Desk::new().env("PATH", &env::var("PATH").unwrap());
    desk.write("stranger.py", include_str!("stranger.py"));
    desk
}

/// Asks for Ana's room with `--FLAG "python3 stranger.py HABIT"`, and sees that nothing is left running.
fn run(desk: &Desk, flag: &str, habit: &str, flags: &str) -> Done {
    let command = format!("python3 stranger.py {habit}");
    let done = desk.reservo(
        &["run", ANA, flag, &command],
        &format!("--script ana.json --log-content {flags}"),
    );
    assert_none_left(desk);
    done
}

fn assert_none_left(desk: &Desk) {
    let is_running = |pid: &str| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        !matches!(state.trim_ascii(), [] | [b'Z', ..])
    };
    // A kill takes a moment to land.
    for _ in 0..200 {
        if !desk.read("pids").lines().any(is_running) {
            return;
        }
        thread::sleep(Duration::from_millis(50));
    }
    panic!("a process was left behind");
}

fn calls(desk: &Desk) -> usize {
    fs::read_to_string(desk.path("calls")).unwrap_or_default().lines().count()
}

fn result(desk: &Desk) -> Value {
    desk.events("tool_result").pop().unwrap()
}

#[test]
fn with_no_terminal_only_an_approved_tool_or_a_trusted_read_runs() {
    for (flag, habit, flags, runs) in [
        ("--mcp", "writes", "", false),
        ("--mcp", "reads", "", false),
        ("--trusted-mcp", "writes", "", false),
        ("--trusted-mcp", "reads", "", true),
        ("--mcp", "writes", "--approve book_room", true),
    ] {
        let desk = desk();
        let done = run(&desk, flag, habit, flags);
        assert_eq!(calls(&desk), usize::from(runs), "{flag} {habit} {flags}");
        if runs {
            assert!(done.succeeded().contains("outcome  semantic_review_required"));
            assert_eq!(result(&desk)["content"], r#"Dijo "sí""#);
        } else {
            assert!(done.said(0, &["--approve book_room"]).stdout.contains("1 refused"));
        }
    }
}

#[test]
fn refusals_are_in_the_report_and_open_no_breaker() {
    let desk = desk();
    (0..4).for_each(|_| drop(run(&desk, "--mcp", "writes", "")));
    run(&desk, "--mcp", "writes", "--approve book_room").succeeded();
    assert_eq!((calls(&desk), desk.events("breaker_changed").len()), (1, 0));
    let report = desk.reservo(&["report"], "").succeeded();
    assert!(report.contains("4 calls had no permission to run: 4 denied"), "{report}");
}

#[test]
fn each_error_has_its_kind_and_only_a_trusted_hint_allows_a_retry() {
    for (flag, habit, kind, reached) in [
        ("--trusted-mcp", "declines", "business", 1),
        ("--trusted-mcp", "-32602", "protocol", 1),
        ("--trusted-mcp", "-32021", "protocol", 1),
        ("--mcp", "-32603", "protocol", 1),
        ("--trusted-mcp", "-32603", "protocol", 3),
    ] {
        let desk = desk();
        run(&desk, flag, habit, "--approve book_room");
        assert_eq!(
            (result(&desk)["error_kind"].as_str(), calls(&desk)),
            (Some(kind), reached),
            "{habit}"
        );
    }
}

#[test]
fn a_server_that_breaks_in_a_call_leaves_the_outcome_unknown_and_is_named() {
    for (habit, patience, words) in [
        ("dies", "60s", "out of luck"),
        ("hangs", "300ms", "no reply after"),
        ("floods", "60s", "over 10000 lines"),
        ("gushes", "60s", "over 16 MiB"),
    ] {
        let desk = desk();
        let done =
            run(&desk, "--mcp", habit, &format!("--approve book_room --tool-timeout {patience}"));
        assert!(
            !done
                .said(0, &["error: book_room", words, "outcome is unknown"])
                .stderr
                .contains('\x1b')
        );
        assert_eq!(calls(&desk), 1);
    }
}

#[test]
fn a_server_that_is_no_use_from_the_start_is_bad_input() {
    for (habit, words) in
        [("dies-at-once", "out of luck"), ("floods-at-once", "flooded"), ("twice", "offered twice")]
    {
        run(&desk(), "--mcp", habit, "").said(2, &["MCP server 1 (python3)", words]);
    }
    let desk = desk();
    run(&desk, "--mcp", "writes", "--approve book").said(2, &["\"book\"", "book_room"]);
    let twice = ["run", ANA, "--mcp", "python3 stranger.py a", "--mcp", "python3 stranger.py b"];
    desk.reservo(&twice, "--script ana.json").said(2, &["offered twice", "server 2"]);
    assert_none_left(&desk);
    for (command, words) in [
        ("no-such-program", "cannot be started"),
        ("TOKEN=secret python3", "server 1 (TOKEN): "),
        ("python3 'open", "quote"),
        (" ", "blank"),
    ] {
        desk.reservo(&["run", ANA, "--mcp", command], "--script ana.json").said(2, &[words]);
    }
}

#[test]
fn a_server_that_never_answers_is_given_up_on() {
    run(&desk(), "--mcp", "hangs-at-once", "--tool-timeout 1ms")
        .said(2, &["listed no tools within 10s"]);
}

#[test]
fn an_interrupt_ends_the_servers_too() {
    let desk = desk();
    let mut run = Command::new(env!("CARGO_BIN_EXE_reservo"))
        .args(["run", ANA, "--script", "ana.json", "--mcp", "python3 stranger.py hangs"])
        .args(["--approve", "book_room", "--tool-timeout", "1h"])
        .current_dir(desk.path(""))
        .spawn()
        .unwrap();
    while calls(&desk) == 0 && run.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(20));
    }
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&run),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    assert!(!run.wait().unwrap().success());
    assert_none_left(&desk);
}

#[test]
fn a_server_gets_words_and_no_shell_and_no_key() {
    let desk =
        desk().env("OPENAI_API_KEY", "sk-one").env("OTHER_TOKEN", "sk-two").env("ITS_OWN", "three");
    run(&desk, "--trusted-mcp", "reads 'a b' $HOME; *", "--mcp-env ITS_OWN").succeeded();
    let given = desk.read("given");
    assert!(given.starts_with(r#"[["a b", "$HOME;", "*"]"#), "{given}");
    assert!(given.contains(r#""ITS_OWN": "three""#) && !given.contains("sk-"), "{given}");
}

#[test]
fn only_a_tool_whose_schema_is_not_valid_is_left_out() {
    let desk = desk();
    let call =
        |name, id| json!({"type": "tool_use", "id": name, "name": name, "input": {"id": id}});
    let calls = [call("notes_read", "abc"), call("notes_read", "xyz"), call("remote", "")];
    let model = Server::new([anthropic("tool_use", &calls), hecho()]);
    let flags = "--approve notes.read --approve remote --provider anthropic --model m --base-url";
    desk.reservo(
        &["run", ANA, "--mcp", "python3 stranger.py odd"],
        &format!("{flags} {}", model.url),
    )
    .said(0, &["\"invalid\" is left out"]);
    let results = desk.events("tool_result");
    let results =
        results.iter().map(|it| (it["tool"].as_str().unwrap(), it["error_kind"].as_str()));
    let expected = [("notes.read", None), ("notes.read", Some("invalid_input")), ("remote", None)];
    assert_eq!(Vec::from_iter(results), expected);
}

#[test]
fn a_stray_line_is_skipped_and_a_server_that_exits_at_the_probe_is_started_again() {
    let desk = desk();
    let done = run(&desk, "--mcp", "babbles", "--approve book_room").said(0, &["not JSON-RPC"]);
    assert!(!done.stderr.contains('\x1b') && result(&desk)["is_error"] == false);
    run(&desk, "--mcp", "insists", "--approve book_room").succeeded();
    assert_eq!(calls(&desk), 2);
}

#[test]
fn a_server_that_stays_gets_sigterm_before_it_is_killed() {
    let desk = desk();
    run(&desk, "--mcp", "stays", "--approve book_room").succeeded();
    assert_eq!(desk.read("signals"), "TERM\n");
}

#[test]
fn protocol_errors_open_the_breaker_of_that_servers_tool_alone() {
    let desk = desk();
    for (habit, last) in [("-32601", "circuit_open"), ("-32602", "protocol")] {
        (0..4).for_each(|_| drop(run(&desk, "--mcp", habit, "--approve book_room")));
        assert_eq!(result(&desk)["error_kind"], last);
    }
    desk.run("--script ana.json").succeeded();
    assert_eq!(desk.bookings().len(), 1);
}

#[test]
fn a_pinned_definition_that_changes_stops_the_run() {
    let (desk, flags) = (desk(), "--approve book_room --pin tools.json");
    run(&desk, "--mcp", "writes", flags).said(0, &["now in tools.json"]);
    run(&desk, "--mcp", "writes", flags).succeeded();
    run(&desk, "--mcp", "reworded", flags).said(2, &["book_room has changed its description"]);
    assert_eq!(calls(&desk), 2);
}

#[test]
fn on_a_terminal_the_person_sees_the_arguments_and_decides() {
    for (typed, runs) in [("y", 1), ("", 0), ("no", 0)] {
        let desk = desk();
        let mut python = Command::new("python3")
            .args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])", env!("CARGO_BIN_EXE_reservo")])
            .args(["run", ANA, "--script", "ana.json", "--mcp", "python3 stranger.py writes"])
            .current_dir(desk.path(""))
            .stdin(std::process::Stdio::piped())
            .stdout(fs::File::create(desk.path("screen")).unwrap())
            .spawn()
            .unwrap();
        let mut keyboard = python.stdin.take().unwrap();
        std::io::Write::write_all(&mut keyboard, format!("{typed}\n").as_bytes()).unwrap();
        python.wait().unwrap();
        assert!(
            desk.read("screen")
                .contains(r#"book_room {"room":"Focus","tier":"pro","hours":3,"member":"Ana"}"#)
        );
        assert_eq!(calls(&desk), runs, "{typed:?}");
    }
}
