//! The options of the commands that write a run log.

use std::path::PathBuf;

use reservo::log::{Content, LogFile};

use super::values::DEFAULT_LOG;
use crate::providers::ApiKey;

#[derive(clap::Args)]
pub struct LogOptions {
    /// The log to append to
    #[arg(id = "log", long, value_name = "FILE", default_value = DEFAULT_LOG)]
    pub path: PathBuf,
    /// Log the question, the replies and the tools' inputs and results, and not only structure and numbers
    #[arg(long)]
    log_content: bool,
    /// Hide this field in logged content, such as member or question. Can be repeated
    #[arg(long, value_name = "FIELD", requires = "log_content")]
    redact: Vec<String>,
}

impl LogOptions {
    pub fn open(&self, secrets: &[ApiKey]) -> LogFile {
        let mut content = if self.log_content { Content::kept() } else { Content::omitted() };
        content = self.redact.iter().fold(content, Content::redact);
        content = secrets.iter().fold(content, |content, secret| secret.hidden_from(content));
        LogFile::append(&self.path).content(content)
    }
}
