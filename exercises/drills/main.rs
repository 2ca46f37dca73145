//! What `cargo xtask drill` runs.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, bail};

fn main() -> ExitCode {
    match write_night() {
        Ok(page) => {
            println!("{page}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn write_night() -> Result<String> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [id, answer, folder, language] = &arguments[..] else {
        bail!("usage: drill-night ID ANSWER_FILE FOLDER en|es");
    };
    let text =
        fs::read_to_string(answer).with_context(|| format!("cannot read {answer} as UTF-8"))?;
    drills::write_night(id, &text, Path::new(folder), language == "es").context(answer.clone())
}
