//! The file that tells the grader what happened; `xtask/src/grader/record.rs` reads it.
//!
//! Each entry is a line of JSON, and is written at once, so that a run which hangs or exits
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
        self.write(&format!(r#"{{"start":{}}}"#, quoted(rule)));
    }

    /// `text` is `None` when the case panicked.
    pub(crate) fn end(
        &mut self,
        text: Option<String>,
        story: Option<String>,
        panic: Option<Panic>,
    ) {
        let panic = panic.map_or("null".to_owned(), |Panic { is_todo, location, message }| {
            let [location, message] = [location, message].map(|text| quoted(&text));
            format!(r#"{{"is_todo":{is_todo},"location":{location},"message":{message}}}"#)
        });
        let text = text.map_or("null".to_owned(), |text| quoted(&text));
        let story = quoted(&story.unwrap_or_default());
        self.write(&format!(r#"{{"end":{{"text":{text},"story":{story},"panic":{panic}}}}}"#));
    }

    pub(crate) fn finish(mut self) {
        self.write(&quoted("finished"));
    }

    fn write(&mut self, entry: &str) {
        let entry = format!("{entry}\n");
        if let Err(error) = self.0.write_all(entry.as_bytes()) {
            eprintln!("cannot write the record: {error}");
            std::process::exit(1);
        }
    }
}

/// A JSON string. Not by serde_json, which each of the grader's tests would then have to build.
fn quoted(text: &str) -> String {
    let escape = |letter| match letter {
        '"' | '\\' | ..' ' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.to_string(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}
