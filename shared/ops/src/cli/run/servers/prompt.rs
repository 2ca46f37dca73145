//! Asking the person at the terminal.

use std::io::{self, IsTerminal, Write};

use reservo::agent::ToolError;
use reservo::permission::{Action, Approver};

use crate::cli::run::progress::Progress;
use reservo::text::escape_controls;

pub struct Prompt {
    progress: Progress,
}

impl Prompt {
    pub fn new(progress: Progress) -> Self {
        Self { progress }
    }
}

impl Approver for Prompt {
    fn authorize(&self, Action { tool, input, .. }: &Action) -> Result<(), ToolError> {
        // A pipe could answer yes to anything, and nobody would have seen the question.
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            self.progress.warn(&format!(
                "{tool} was refused, as there is no terminal to ask on: to allow it, add --approve {tool}"
            ));
            return Err(ToolError::Denied("there is nobody to approve it".to_owned()));
        }
        // Whole, however long: the yes is for exactly this.
        let call = escape_controls(&format!("{tool} {input}"));
        let answer = self.progress.suspend(|| {
            write!(io::stderr(), "The model asks for: {call}\nRun it? [y/N] ").ok()?;
            io::stdin().lines().next()?.ok()
        });
        match answer.unwrap_or_default().trim().to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(ToolError::Denied("the user said no".to_owned())),
        }
    }
}
