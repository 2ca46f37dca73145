//! From the bytes on disk to UTF-8, whatever the file is called.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

type Bytes = Box<dyn Read + Send>;

/// The text of a file, gunzipped and transcoded as its first bytes call for.
pub(super) struct Text {
    bytes: Bytes,
    /// Whether all of it has been read.
    pub ended: bool,
    /// Why it ended early, as a gzip file that was cut off does. What came before still counts.
    pub broken: Option<String>,
}

impl Text {
    pub fn new(bytes: Bytes) -> io::Result<Self> {
        let (mut start, mut bytes) = peek(bytes)?;
        if start.starts_with(&[0x1f, 0x8b]) {
            (start, bytes) = match peek(Box::new(MultiGzDecoder::new(bytes))) {
                Err(error) if is_corrupt(&error) => {
                    return Ok(Self {
                        bytes: Box::new(io::empty()),
                        ended: true,
                        broken: Some(why_broken(&error)),
                    });
                }
                peeked => peeked?,
            };
        }
        // JSON begins with ASCII, so UTF-16 shows in its zero bytes even with no byte order mark.
        let utf_16 = match start[..] {
            [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0] => Some(UTF_16LE),
            [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f] => Some(UTF_16BE),
            _ => None,
        };
        if utf_16.is_some() {
            bytes = Box::new(DecodeReaderBytesBuilder::new().encoding(utf_16).build(bytes));
        }
        Ok(Self { bytes, ended: false, broken: None })
    }

    /// Appends the next `wanted` bytes to `buffer`, or as many as are left.
    pub fn append_to(&mut self, buffer: &mut Vec<u8>, wanted: usize) -> io::Result<()> {
        self.put_at(buffer.len(), buffer, wanted)
    }

    /// The same, in place of all that `buffer` holds from `start` on. A buffer that is used again
    /// in this way need not be zeroed again.
    pub fn put_at(&mut self, start: usize, buffer: &mut Vec<u8>, wanted: usize) -> io::Result<()> {
        buffer.resize(if self.ended { start } else { start + wanted }, 0);
        let mut end = start;
        while !self.ended && end < buffer.len() {
            match self.bytes.read(&mut buffer[end..]) {
                Ok(0) => self.ended = true,
                Ok(read) => end += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if is_corrupt(&error) => {
                    self.ended = true;
                    self.broken = Some(why_broken(&error));
                }
                Err(error) => return Err(error),
            }
        }
        buffer.truncate(end);
        Ok(())
    }
}

/// The whole of a small file, such as a script, in any of the encodings that a log can have.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    Text::new(Box::new(File::open(path)?))?.bytes.read_to_end(&mut bytes)?;
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned());
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The first four bytes, and a reader that still has them.
fn peek(mut bytes: Bytes) -> io::Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

fn why_broken(error: &io::Error) -> String {
    format!("the compressed file is unreadable from here: {error}")
}

fn is_corrupt(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    error.raw_os_error().is_none()
        && matches!(error.kind(), InvalidData | InvalidInput | UnexpectedEof)
}
