//! Files that may hold personal data, and locks on them.

use std::fs::{File, OpenOptions, TryLockError};

/// Options with which a new file can be read by its owner only. One that is there keeps its mode,
/// so to share a log, create it first or `chmod` it. On Windows a file gets its folder's permissions.
pub fn private() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

/// A file that nobody else can lock until this is dropped, or its process dies.
#[derive(Debug)]
pub(crate) struct Locked(pub File);

impl Locked {
    pub fn try_new(file: File) -> Result<Self, TryLockError> {
        file.try_lock()?;
        Ok(Self(file))
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started has a copy of the file.
        self.0.unlock().ok();
    }
}
