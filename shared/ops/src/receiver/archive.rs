//! The file that batches are appended to.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, ensure};

/// How each line starts, whether we wrote it or the Collector did.
const LINE_START: &[u8] = b"{\"resource";

pub struct Archive {
    path: PathBuf,
    turn: Mutex<()>,
}

impl Archive {
    /// Creates the file if need be. A file has one format, so one that holds another is refused.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let archive = Self { path: path.to_owned(), turn: Mutex::default() };
        let (shown, mut start) = (path.display(), Vec::new());
        let read =
            archive.file().and_then(|it| it.take(LINE_START.len() as u64).read_to_end(&mut start));
        read.with_context(|| format!("cannot append to {shown}: name another file with --log"))?;
        ensure!(
            LINE_START.starts_with(&start),
            "{shown} holds something other than OTLP/JSON lines: name another file with --log"
        );
        Ok(archive)
    }

    /// Once this returns, `line` outlives the process. The file is opened anew, so it can be rotated.
    pub(super) fn append(&self, line: &str) -> io::Result<()> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let mut file = self.file()?;
        // A crash or a full disk can leave half a line, which must not spoil this one.
        let mut last = *b"\n";
        if file.metadata()?.len() > 0 {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        let mend = if last == *b"\n" { "" } else { "\n" };
        file.write_all([mend, line, "\n"].concat().as_bytes())
    }

    fn file(&self) -> io::Result<File> {
        File::options().read(true).append(true).create(true).open(&self.path)
    }
}
