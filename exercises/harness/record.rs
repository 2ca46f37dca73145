//! The file that tells the grader what happened; `xtask/src/grader/record.rs` reads it.
//!
//! Each entry is `TAG LENGTH\nBODY\n`, and is written at once, so that a run which hangs or exits
//! still shows the cases before it and the case that it was in.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::panics::Panic;

pub(crate) struct Record(File);

impl Record {
    /// Refuses a file that holds anything: an argument given by hand must not damage it.
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        let file = File::options().create(true).append(true).open(path)?;
        if file.metadata()?.len() > 0 {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        Ok(Self(file))
    }

    pub(crate) fn start(&mut self, rule: &str) {
        // A record separator lets the grader tell which case printed what.
        print!("\u{1e}");
        io::stdout().flush().ok();
        self.write("case", rule);
    }

    /// `text` is `None` when the case panicked.
    pub(crate) fn end(
        &mut self,
        text: Option<String>,
        story: Option<String>,
        panic: Option<Panic>,
    ) {
        if let Some(panic) = panic {
            let tag = if panic.is_todo { "todo" } else { "panic" };
            self.write(tag, &format!("{}\n{}", panic.location, panic.message));
        }
        if let Some(story) = story.filter(|story| !story.is_empty()) {
            self.write("story", &story);
        }
        if let Some(text) = text {
            self.write("returned", &text);
        }
    }

    pub(crate) fn finish(mut self) {
        self.write("finished", "");
    }

    fn write(&mut self, tag: &str, body: &str) {
        let entry = format!("{tag} {}\n{body}\n", body.len());
        if let Err(error) = self.0.write_all(entry.as_bytes()) {
            eprintln!("cannot write the record: {error}");
            std::process::exit(1);
        }
    }
}
