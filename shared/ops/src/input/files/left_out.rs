//! Whether a file that is in no known format is a gap in the input.

use std::path::Path;

use memchr::memmem;

use super::decode::Text;
use super::{Batch, Batches, Source};
use crate::wire::json;

const DATA_EXTENSIONS: [&str; 9] =
    ["json", "jsonl", "ndjson", "sse", "gz", "zst", "bz2", "xz", "zip"];

/// What Claude Code writes beside its transcripts. They are known even where no transcript is.
const COMPANIONS: [&str; 4] =
    ["journal.jsonl", "history.jsonl", "sessions-index.json", ".meta.json"];

/// A record of a run, in any format, has one of these.
const KEYS_OF_RUNS: [&str; 5] =
    [r#""role":"#, r#""usage":"#, r#""messages":"#, r#""run_id":"#, r#""event":"#];

impl Source {
    /// Whether it may hold runs, though it is in no known format. A README or a database does not,
    /// and nor does the other JSON that Claude Code keeps `beside_transcripts`.
    pub fn may_hold_runs(&self, beside_transcripts: bool) -> bool {
        let name = self.file_name();
        let is_result =
            Path::new(&self.name).parent().is_some_and(|it| it.ends_with("tool-results"));
        let may_be_companion =
            beside_transcripts || COMPANIONS.iter().any(|end| name.ends_with(end));
        if is_result && !self.named || may_be_companion && self.is_json_without_runs() {
            return false;
        }
        self.named
            || name.split('.').skip(1).any(|end| DATA_EXTENSIONS.contains(&end))
            || !name.ends_with(".md") && self.looks_like_json()
    }

    /// What it is and what to do about it, if it is a usual kind of traces file that is not read.
    pub fn advice(&self) -> Option<String> {
        const ZSTD: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
        let (head, name) = (self.head()?, &self.name);
        let has = |key: &str| memmem::find(&head, key.as_bytes()).is_some();
        if head.starts_with(&ZSTD) {
            Some(format!(
                "{name} is compressed with zstd, which is not read: unpack it with `zstd -d`."
            ))
        } else if head.get(4..8) == Some(&ZSTD) {
            Some(format!(
                "{name} is the OpenTelemetry Collector's zstd file, which is not read: remove \
                 `compression` from the file exporter's settings."
            ))
        } else if has(r#""traceID""#) && has(r#""operationName""#) {
            Some(format!(
                "{name} is a Jaeger download, which is not OTLP: send the traces to `reservo \
                 collect` too, or to the OpenTelemetry Collector's file exporter."
            ))
        } else {
            None
        }
    }

    /// Whether it is empty and cannot have been written so. An empty log is usual, but gzip and
    /// JSON each have some bytes, and a link had a file.
    pub fn has_lost_everything(&self) -> bool {
        self.bytes == 0
            && (self.is_broken_link()
                || [".gz", ".json"].iter().any(|end| self.file_name().ends_with(end)))
    }

    fn file_name(&self) -> String {
        Path::new(&self.name).file_name().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn is_json_without_runs(&self) -> bool {
        let mut batch = Batch::default();
        let read = self
            .open()
            .map_err(Into::into)
            .and_then(Batches::open)
            .and_then(|mut it| it.next(&mut batch));
        let records = || batch.records().filter_map(|record| record.text.ok());
        read.is_ok()
            && records().any(|text| {
                matches!(text, [b'{' | b'[', ..]) && json::value_len(text) == Ok(text.len())
            })
            && !records().any(|text| {
                KEYS_OF_RUNS.iter().any(|key| memmem::find(text, key.as_bytes()).is_some())
            })
    }

    /// The start of its text, unless that cannot be read.
    fn head(&self) -> Option<Vec<u8>> {
        let (mut text, mut head) = (self.open().and_then(Text::new).ok()?, Vec::new());
        (text.append_to(&mut head, 8 << 10).is_ok() && text.broken.is_none()).then_some(head)
    }

    fn looks_like_json(&self) -> bool {
        let Some(head) = self.head() else { return true };
        let head = String::from_utf8_lossy(&head);
        let objects =
            head.lines().filter(|line| line.contains("{\"") || line.contains("{'")).count();
        let first = head.chars().find(|&letter| letter != '[' && !letter.is_whitespace());
        let is_json = first.map_or(head.contains('['), |first| first == '{');
        !head.contains('\0') && (is_json || objects * 2 > head.lines().count())
    }
}
