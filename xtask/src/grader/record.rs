//! What an exercise's binary did, read from the file that `exercises/harness/record.rs` writes.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The harness prints this as each case starts.
const CASE_SEPARATOR: char = '\u{1e}';
/// How much of what a case printed is kept.
const PRINTED_CHARS: usize = 16_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub cases: Vec<RecordedCase>,
    pub ending: Ending,
    /// Everything printed, for a run that ended outside any case.
    pub printed_before_cases: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RecordedCase {
    pub rule: String,
    /// `None` unless the case returned.
    pub text: Option<String>,
    /// Also set when something caught the panic and the case went on to return.
    pub panic: Option<Panic>,
    pub printed: String,
    /// What happened, if the check tells it.
    pub story: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Panic {
    pub is_todo: bool,
    pub location: String,
    pub message: String,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// Every case had its turn.
    Finished,
    Exited(i32),
    Crashed(String),
    TimedOut(Duration),
    Flooded,
}

/// In English, for machines.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finished => write!(f, "finished"),
            Self::Exited(code) => write!(f, "exited with code {code} before the last case"),
            Self::Crashed(how) => write!(f, "crashed: {how}"),
            Self::TimedOut(limit) => write!(f, "still running after {} s", limit.as_secs_f32()),
            Self::Flooded => write!(f, "more than 1 MiB of output"),
        }
    }
}

/// One line of the record.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    Start(String),
    End { text: Option<String>, story: String, panic: Option<Panic> },
    Finished,
}

impl Run {
    /// `ending` is how the process ended; only the record can tell that the check finished.
    pub fn read(record: &[u8], printed: &str, mut ending: Ending) -> Self {
        let mut cases: Vec<RecordedCase> = Vec::new();
        // A torn entry ends the record.
        for entry in serde_json::Deserializer::from_slice(record).into_iter().map_while(Result::ok)
        {
            match (entry, cases.last_mut()) {
                (Entry::Start(rule), _) => {
                    cases.push(RecordedCase { rule, ..RecordedCase::default() })
                }
                (Entry::End { text, story, panic }, Some(case)) => {
                    (case.text, case.story, case.panic) = (text, story, panic);
                }
                (Entry::Finished, _) if matches!(ending, Ending::Exited(_)) => {
                    ending = Ending::Finished
                }
                _ => {}
            }
        }

        let parts = printed.splitn(cases.len() + 1, CASE_SEPARATOR);
        let mut parts = parts.map(|part| part.chars().take(PRINTED_CHARS).collect::<String>());
        let printed_before_cases = parts.next().unwrap_or_default();
        for (case, printed) in cases.iter_mut().zip(parts) {
            case.printed = printed;
        }
        Self { cases, ending, printed_before_cases }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_torn_anywhere_keeps_its_whole_entries_and_never_counts_as_finished() {
        let case = concat!(r#"{"start":"año"}"#, "\n", r#"{"end":{"text":"a\nb","story":""}}"#);
        let whole = format!("{case}\n\"finished\"");
        let whole = whole.as_bytes();
        for length in 0..whole.len() {
            let run = Run::read(&whole[..length], "", Ending::Exited(0));
            assert!(run.ending == Ending::Exited(0));
            let text = run.cases.first().and_then(|case| case.text.as_deref());
            assert_eq!(text, (length >= case.len()).then_some("a\nb"), "at {length}");
        }
        assert!(Run::read(whole, "", Ending::Exited(0)).ending == Ending::Finished);
    }
}
