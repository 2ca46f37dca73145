//! The `reservo` command, in a folder of its own and with none of the developer's variables.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use super::{ANA, Server};

pub struct Desk {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Done {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() };
        desk.write("ana.json", include_str!("../../../../../docs/scripts/ana.json"));
        desk
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs `reservo` with `first`, then with `flags` split at spaces.
    pub fn reservo(&self, first: &[&str], flags: &str) -> Done {
        // Windows opens no socket without this one.
        let system = env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("SystemRoot"));
        let output = Command::new(env!("CARGO_BIN_EXE_reservo"))
            .current_dir(&self.folder)
            .env_clear()
            .envs(system)
            .envs(self.variables.iter().cloned())
            .args(first)
            .args(flags.split_whitespace())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        Done { code: output.status.code().unwrap(), stdout, stderr }
    }

    /// Asks for Ana's room.
    pub fn run(&self, flags: &str) -> Done {
        self.reservo(&["run", ANA], flags)
    }

    pub fn run_anthropic(&self, server: &Server, flags: &str) -> Done {
        let url = &server.url;
        self.run(&format!(
            "--provider anthropic --model claude-sonnet-4-6 --base-url {url} {flags}"
        ))
    }

    pub fn run_openai(&self, server: &Server, flags: &str) -> Done {
        self.run(&format!("--provider openai --model gpt-4o --base-url {}/v1 {flags}", server.url))
    }

    pub fn bookings(&self) -> Vec<Value> {
        serde_json::from_str(&self.reservo(&["bookings"], "--format json").succeeded()).unwrap()
    }

    /// The log's events of one kind.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let log = self.read("RUN_LOG.jsonl");
        let events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.filter(|event| event["event"] == kind).collect()
    }

    /// Everything in its files, as text.
    pub fn everything_written(&self) -> String {
        let files = fs::read_dir(&self.folder).unwrap();
        let bytes: Vec<_> =
            files.flat_map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Done {
    /// The stdout of a command that exited with 0 and had nothing to remark.
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (0, ""), "{}", self.stdout);
        self.stdout
    }

    /// Checks the exit code, and that stderr is one line that holds each of `phrases`.
    #[track_caller]
    pub fn said(self, code: i32, phrases: &[&str]) -> Self {
        assert_eq!((self.code, self.stderr.lines().count()), (code, 1), "{self:#?}");
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in {}", self.stderr);
        }
        self
    }
}
