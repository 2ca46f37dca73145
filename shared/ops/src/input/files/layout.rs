//! Whether a file holds a record a line, one JSON document, or server-sent events.

use std::io::Read;

use memchr::{memchr, memchr_iter, memrchr};

use super::batch::{BATCH_BYTES, Batch, Piece};
use super::decode::Text;
use super::document::Document;
use super::event_source::EventSource;
use crate::input::diagnostics::{RECORD_LIMIT, Refusal};
use crate::wire::json::opens_list_of_records;
use crate::wire::sse::is_stream;

/// How far to look for the end of the first line, which tells how a file is laid out.
const LAYOUT_BYTES: usize = 8 << 20;

/// Hands out a file's batches in order.
pub(in crate::input) struct Batches {
    text: Text,
    layout: Layout,
}

enum Layout {
    Lines(Lines),
    Document(Document),
    EventSource(Box<EventSource>),
}

impl Batches {
    /// Looks at the start of a file to see how it is encoded and laid out.
    pub fn open(bytes: Box<dyn Read + Send>) -> Result<Self, Refusal> {
        let mut text = Text::new(bytes)?;
        let mut head = Vec::new();
        let first_line = loop {
            let start = head.trim_ascii_start();
            match memchr(b'\n', start) {
                Some(end) => break Some(start[..end].trim_ascii_end()),
                None if text.ended => break Some(start.trim_ascii_end()),
                None if head.len() >= LAYOUT_BYTES => break None,
                None => {}
            }
            let wanted = head.len().max(BATCH_BYTES / 8);
            text.append_to(&mut head, wanted)?;
        };
        // A log whose first line is torn must still be read as lines.
        let is_document = match first_line {
            Some([b'[', .., b']']) => false,
            Some(line) => line == b"{" || opens_list_of_records(line),
            None => true,
        };
        let layout = if is_document {
            Layout::Document(Document::new(head))
        } else if is_stream(&head) {
            Layout::EventSource(Box::new(EventSource::new(head)))
        } else {
            Layout::Lines(Lines { unread: head, line: 1 })
        };
        Ok(Self { text, layout })
    }

    /// Refills `batch`, and says whether there was anything left to put in it.
    pub fn next(&mut self, batch: &mut Batch) -> Result<bool, Refusal> {
        // Lines are read over the old ones.
        if !matches!(self.layout, Layout::Lines(_)) {
            batch.text.clear();
        }
        batch.pieces.clear();
        batch.first_line = None;
        let line = match &mut self.layout {
            Layout::Lines(lines) => lines.fill(&mut self.text, batch)?,
            Layout::Document(document) => document.fill(&mut self.text, batch)?,
            Layout::EventSource(source) => source.fill(&mut self.text, batch)?,
        };
        if batch.text.is_empty() && batch.pieces.is_empty() {
            let broken = self.text.broken.take();
            batch.pieces.extend(broken.map(|why| Piece {
                line,
                offset: 0,
                array: 0,
                text: Err(why),
            }));
        }
        Ok(!batch.text.is_empty() || !batch.pieces.is_empty())
    }
}

struct Lines {
    /// What was read beyond the last batch.
    unread: Vec<u8>,
    line: u64,
}

impl Lines {
    /// Puts whole lines in `batch`, and returns the number of the line after them.
    fn fill(&mut self, text: &mut Text, batch: &mut Batch) -> Result<u64, Refusal> {
        let (mut filled, mut searched) = (self.unread.len(), 0);
        batch.text.splice(..filled.min(batch.text.len()), self.unread.drain(..));
        let end = loop {
            text.put_at(filled, &mut batch.text, BATCH_BYTES)?;
            let first_end = memchr(b'\n', &batch.text[searched..]).map(|at| searched + at);
            if first_end.unwrap_or(batch.text.len()) > RECORD_LIMIT {
                return Err(Refusal::TooLong { line: self.line });
            }
            if text.ended && text.broken.is_none() {
                break batch.text.len();
            }
            if text.ended || first_end.is_some() {
                break memrchr(b'\n', &batch.text).map_or(0, |at| at + 1);
            }
            (filled, searched) = (batch.text.len(), batch.text.len());
        };
        self.unread.extend_from_slice(&batch.text[end..]);
        batch.text.truncate(end);
        batch.first_line = Some(self.line);
        self.line += memchr_iter(b'\n', &batch.text).count() as u64;
        Ok(self.line)
    }
}
