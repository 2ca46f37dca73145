//! From the bytes on disk to UTF-8, whatever the file is called.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

type Bytes = Box<dyn Read + Send>;

/// The text of a file, gunzipped if need be. It is UTF-8, unless a byte order mark says UTF-16.
pub(super) struct Text {
    bytes: Bytes,
    /// Whether all of it has been read.
    pub ended: bool,
    /// Why it ended early, as a gzip file that was cut off does. What came before still counts.
    pub broken: Option<String>,
}

impl Text {
    pub fn new(mut bytes: Bytes) -> io::Result<Self> {
        let mut start = Vec::new();
        bytes.by_ref().take(2).read_to_end(&mut start)?;
        let is_gzip = start == [0x1f, 0x8b];
        let mut bytes: Bytes = Box::new(Cursor::new(start).chain(bytes));
        if is_gzip {
            bytes = Box::new(MultiGzDecoder::new(bytes));
        }
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self { bytes: Box::new(text), ended: false, broken: None })
    }

    /// Appends the next `wanted` bytes to `buffer`, or as many as are left.
    pub fn append_to(&mut self, buffer: &mut Vec<u8>, wanted: usize) -> io::Result<()> {
        self.put_at(buffer.len(), buffer, wanted)
    }

    /// Puts the next `wanted` bytes in place of all that `buffer` holds from `start` on.
    /// A buffer that is used again in this way need not be zeroed again.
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
                    self.broken =
                        Some(format!("the compressed file is unreadable from here: {error}"));
                }
                Err(error) => return Err(error),
            }
        }
        buffer.truncate(end);
        Ok(())
    }
}

/// The whole of a small file, such as a script, decoded as a log is.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    io::read_to_string(Text::new(Box::new(File::open(path)?))?.bytes)
}

fn is_corrupt(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    error.raw_os_error().is_none()
        && matches!(error.kind(), InvalidData | InvalidInput | UnexpectedEof)
}
