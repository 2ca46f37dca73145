//! The `//!` lines with which an exercise's file opens.

/// The task, as it stands in the file.
pub fn header(source: &str) -> &str {
    let lines = source.split_inclusive('\n').take_while(|line| line.starts_with("//!"));
    &source[..lines.map(str::len).sum()]
}

/// A learner's work under the task of the new starter. A task that they have written in stays.
pub fn refresh(work: &str, old_starter: &str, new_starter: &str) -> String {
    match work.strip_prefix(header(old_starter)) {
        Some(code) => format!("{}{code}", header(new_starter)),
        None => work.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::refresh;

    #[test]
    fn only_an_untouched_task_is_replaced() {
        let (old, new) = ("//! Old.\n\ntodo", "//! New,\n//! longer.\n\nother todo");
        assert_eq!(refresh("//! Old.\n\nmine", old, new), "//! New,\n//! longer.\n\nmine");
        assert_eq!(refresh("//! Old. DONE\n\nmine", old, new), "//! Old. DONE\n\nmine");
    }
}
