//! Running git in a clone, and recognising what a failed merge leaves in a file.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};

use crate::process;
use crate::terminal::excerpt;

pub struct Git<'a> {
    root: &'a Path,
}

impl<'a> Git<'a> {
    /// `None` unless `root` is itself the top of a repository.
    pub fn open(root: &'a Path) -> Option<Self> {
        root.join(".git").exists().then_some(Self { root })
    }

    /// What git printed.
    ///
    /// # Errors
    ///
    /// With git's own message, if it fails.
    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut git = Command::new("git");
        git.arg("--literal-pathspecs").args(arguments).current_dir(self.root);
        let output = process::run_attended(git)?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            bail!("git {}:\n{}", arguments.join(" "), excerpt(&message, 20));
        }
        Ok(output.stdout)
    }

    /// Like [`Self::bytes`], as text with no line end.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end().to_owned())
    }

    /// For a command that answers by its exit code.
    pub fn succeeds(&self, arguments: &[&str]) -> bool {
        self.bytes(arguments).is_ok()
    }

    /// The paths that a command lists, which must be given `-z`.
    pub fn paths(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(self.run(arguments)?.split_terminator('\0').map(str::to_owned).collect())
    }

    /// A file as it is in a commit, if it is there.
    pub fn file_at(&self, revision: &str, path: &str) -> Option<Vec<u8>> {
        self.bytes(&["cat-file", "blob", &format!("{revision}:{path}")]).ok()
    }
}

/// The number of the first line that git wrote to mark a conflict.
pub fn conflict_marker_line(text: &str) -> Option<usize> {
    let is_marker = |line: &str| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ");
    text.lines().position(is_marker).map(|index| index + 1)
}
