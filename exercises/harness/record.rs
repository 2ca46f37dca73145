//! The file that tells the grader what happened; `xtask/src/grader/record.rs` reads it.
//!
//! Each entry is a line of JSON, and is written at once, so that a run which hangs or exits
//! still shows the cases before it and the case that it was in.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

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
        self.write(json!({"start": rule}));
    }

    /// `text` is `None` when the case panicked.
    pub(crate) fn end(
        &mut self,
        text: Option<String>,
        story: Option<String>,
        panic: Option<Panic>,
    ) {
        let panic = panic.map(|Panic { is_todo, location, message }| {
            json!({"is_todo": is_todo, "location": location, "message": message})
        });
        self.write(
            json!({"end": {"text": text, "story": story.unwrap_or_default(), "panic": panic}}),
        );
    }

    pub(crate) fn finish(mut self) {
        self.write(json!("finished"));
    }

    fn write(&mut self, entry: Value) {
        let entry = format!("{entry}\n");
        if let Err(error) = self.0.write_all(entry.as_bytes()) {
            eprintln!("cannot write the record: {error}");
            std::process::exit(1);
        }
    }
}
