//! A scratch folder in which the command runs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;
use tempfile::TempDir;

pub struct Desk(TempDir);

impl Desk {
    /// With `events` in the default log.
    pub fn with(events: &[Value]) -> Self {
        let desk = Self(tempfile::tempdir().expect("a scratch folder"));
        desk.write_lines("RUN_LOG.jsonl", events);
        desk
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::write(&path, content).expect("a scratch file");
        path
    }

    pub fn write_lines(&self, name: &str, lines: &[Value]) {
        self.write(name, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `reservo` with these arguments, which are split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reservo"));
        command.current_dir(&self.0).args(args.split_whitespace());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    /// What it prints. It must succeed.
    pub fn stdout(&self, args: &str) -> String {
        let done = self.command(args).assert().success();
        String::from_utf8(done.get_output().stdout.clone()).expect("UTF-8")
    }

    pub fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("report --format json {args}"))).expect("JSON")
    }

    /// Why it refuses. It must exit 2, with nothing on stdout.
    pub fn refusal(&self, args: &str) -> String {
        let done = self.command(args).assert().code(2).stdout("");
        String::from_utf8_lossy(&done.get_output().stderr).into_owned()
    }
}
