//! Files that may hold personal data.

use std::fs::{File, OpenOptions};

/// Options with which a new file can be read by its owner only. One that is there keeps its mode,
/// so to share a log, create it first or `chmod` it. On Windows a file gets its folder's permissions.
pub fn private() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}
