//! What the command does at the limits that a machine sets, and to the modes of its files.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;

use crate::rig::{ANA, Answer, Desk, Server};

/// The command, under this option of the shell's `ulimit`.
pub fn limited(limit: &str) -> Command {
    let mut command = Command::new("sh");
    let script = format!(r#"umask 022; ulimit {limit}; exec "$0" "$@""#);
    command.args(["-c", &script, env!("CARGO_BIN_EXE_reservo")]);
    command
}

#[test]
fn a_log_at_the_file_size_limit_does_not_end_the_run() {
    let desk = Desk::new();
    desk.write("RUN_LOG.jsonl", &"\n".repeat(1 << 20));
    let done = limited("-f 1000")
        .current_dir(desk.path(""))
        .args(["run", ANA, "--script", "ana.json"])
        .output()
        .unwrap();
    assert!(
        done.status.success()
            && String::from_utf8_lossy(&done.stderr).contains("cannot write the run log"),
        "{done:?}"
    );
    assert_eq!(desk.bookings().len(), 1);
}

#[test]
fn only_their_owner_can_read_the_files_that_hold_runs() {
    let desk = Desk::new();
    for line in
        ["run hola --script ana.json --record new.json", "simulate --runs 1 --log simulated.jsonl"]
    {
        assert!(
            limited("-c 0")
                .current_dir(desk.path(""))
                .args(line.split(' '))
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    for name in ["reservo.db", "RUN_LOG.jsonl", "new.json", "simulated.jsonl"] {
        assert_eq!(
            fs::metadata(desk.path(name)).unwrap().permissions().mode() & 0o777,
            0o600,
            "{name}"
        );
    }
}

#[test]
fn a_reply_of_too_many_values_is_refused_whole_or_streamed() {
    let zeros = vec![0; 100_000];
    let body =
        json!({"choices": [{"message": {"content": "Hola", "more": [zeros, zeros, zeros]}}]});
    let chunk = format!(
        "data: {}\n\n",
        json!({"choices": [{"delta": {"content": "Hola", "more": zeros}}]})
    );
    for (answer, flags, why) in [
        (Answer::json(200, &body), "", "over 262144 values"),
        (Answer::new(200, chunk.repeat(3) + "data: [DONE]\n\n"), "--stream", "too large"),
    ] {
        let server = Server::new(vec![answer; 3]);
        Desk::new().run_openai(&server, flags).said(1, &[why]);
    }
}
