//! Records in a file that is not laid out in lines: indented JSON, or one large array.

use memchr::{memchr, memchr_iter};

use super::batch::{BATCH_BYTES, Batch, Piece};
use super::decode::Text;
use crate::input::findings::{RECORD_LIMIT, Refusal};
use crate::wire::json::{Fault, value_len};

/// Cuts out each value at the top of a file, and each element of an array at the top.
pub(super) struct Document {
    buffer: Vec<u8>,
    /// How much of `buffer` is done with.
    at: usize,
    /// How many bytes came before `buffer`.
    dropped: u64,
    line: u64,
    /// The white space at the start of this line, and whether that is all of the line so far.
    indent: usize,
    in_indent: bool,
    /// The indent of the line that opened the array that is being read.
    array_indent: Option<usize>,
    arrays: u64,
}

impl Document {
    /// A document that begins with `head`.
    pub fn new(head: Vec<u8>) -> Self {
        Self {
            buffer: head,
            at: 0,
            dropped: 0,
            line: 1,
            indent: 0,
            in_indent: true,
            array_indent: None,
            arrays: 0,
        }
    }

    /// Puts the next records in `batch`, and returns the number of the line that it got to.
    pub fn fill(&mut self, text: &mut Text, batch: &mut Batch) -> Result<u64, Refusal> {
        while batch.text.len() < BATCH_BYTES && batch.pieces.len() < BATCH_BYTES / 64 {
            let next = self.skip_to_content(text)?;
            let (line, offset, array) = (self.line, self.dropped + self.at as u64, self.arrays);
            let piece = match (next, self.array_indent) {
                (None, None) => break,
                (None, Some(_)) => {
                    self.array_indent = None;
                    Err("the file ends before its array does".to_owned())
                }
                (Some(b'['), None) | (Some(b']'), _) => {
                    self.array_indent = (next == Some(b'[')).then_some(self.indent);
                    self.arrays += 1;
                    self.advance(1);
                    continue;
                }
                (Some(b'{'), _) | (Some(_), Some(_)) => self.value(text)?.map(|length| {
                    let start = batch.text.len();
                    batch.text.extend_from_slice(&self.buffer[self.at..][..length]);
                    self.advance(length);
                    start..start + length
                }),
                (Some(_), None) => {
                    self.skip_line(text)?;
                    Err("this is not a JSON object".to_owned())
                }
            };
            batch.pieces.push(Piece { line, offset, array, text: piece });
        }
        Ok(self.line)
    }

    /// The length of the value that starts here. A broken one is stepped over.
    fn value(&mut self, text: &mut Text) -> Result<Result<usize, String>, Refusal> {
        loop {
            let unread = &self.buffer[self.at..];
            match value_len(unread) {
                Ok(length) if length > RECORD_LIMIT => break,
                // A number at the end of the buffer may go on.
                Ok(length) if length < unread.len() || text.ended => return Ok(Ok(length)),
                Ok(_) | Err(Fault::CutOff) if unread.len() > RECORD_LIMIT => break,
                Ok(_) | Err(Fault::CutOff) if !text.ended => self.read_more(text)?,
                Err(Fault::TooDeep) => return Err(Refusal::TooDeep { line: self.line }),
                broken => {
                    let fault = broken.err().unwrap_or(Fault::CutOff);
                    let first = self.line;
                    self.skip_broken_value(text)?;
                    return Ok(Err(match self.line - first {
                        0 | 1 => format!("{fault}; the rest of the line is lost"),
                        lines => format!("{fault}; {lines} lines are lost"),
                    }));
                }
            }
        }
        Err(Refusal::TooLong { line: self.line })
    }

    /// Brackets cannot be trusted here, so the next value is the next that is indented no deeper.
    fn skip_broken_value(&mut self, text: &mut Text) -> Result<(), Refusal> {
        let indent = self.indent;
        loop {
            self.skip_line(text)?;
            match self.skip_to_content(text)? {
                Some(b'{' | b'[') if self.indent <= indent => break,
                Some(_) => {}
                None => {
                    self.array_indent = None;
                    return Ok(());
                }
            }
        }
        if self.array_indent.is_some_and(|array| self.indent <= array) {
            self.array_indent = None;
        }
        Ok(())
    }

    /// Steps over white space, commas and marks, and returns the byte after them.
    fn skip_to_content(&mut self, text: &mut Text) -> Result<Option<u8>, Refusal> {
        loop {
            if self.buffer.len() - self.at < 3 && !text.ended {
                self.read_more(text)?;
            }
            match self.buffer[self.at..] {
                [0xef, 0xbb, 0xbf, ..] => self.at += 3,
                [b'\n' | b',', ..] => self.advance(1),
                [b' ' | b'\t' | b'\r' | 0x1a | 0x1e, ..] => {
                    self.indent += usize::from(self.in_indent);
                    self.at += 1;
                }
                [byte, ..] => return Ok(Some(byte)),
                [] => return Ok(None),
            }
        }
    }

    fn skip_line(&mut self, text: &mut Text) -> Result<(), Refusal> {
        let mut skipped = 0;
        loop {
            let unread = &self.buffer[self.at..];
            let end = memchr(b'\n', unread).map(|at| at + 1);
            let length = end.unwrap_or(unread.len());
            skipped += length;
            if skipped > RECORD_LIMIT {
                return Err(Refusal::TooLong { line: self.line });
            }
            self.advance(length);
            if end.is_some() || text.ended {
                return Ok(());
            }
            self.read_more(text)?;
        }
    }

    fn advance(&mut self, length: usize) {
        let passed = &self.buffer[self.at..][..length];
        self.line += memchr_iter(b'\n', passed).count() as u64;
        self.in_indent = passed.ends_with(b"\n");
        if self.in_indent {
            self.indent = 0;
        }
        self.at += length;
    }

    /// Doubles what is unread, so that parsing a long value afresh each time stays linear.
    fn read_more(&mut self, text: &mut Text) -> Result<(), Refusal> {
        self.dropped += self.at as u64;
        self.buffer.drain(..std::mem::take(&mut self.at));
        let room = RECORD_LIMIT.saturating_sub(self.buffer.len());
        let wanted = self.buffer.len().min(room).max(BATCH_BYTES);
        Ok(text.append_to(&mut self.buffer, wanted)?)
    }
}
