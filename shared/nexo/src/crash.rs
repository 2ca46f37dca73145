//! A simulated crash of the desk.
//!
//! A thread cannot be killed, so the desk's files are copied at the moment of the crash, and all its
//! later requests are refused. When its call has returned, the files are put back as they were.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use crate::story::{Story, lock};

/// Each file's path and bytes. A folder has no bytes, and comes before its files.
type Files = Vec<(PathBuf, Option<Vec<u8>>)>;

pub struct Crash {
    folder: PathBuf,
    story: Story,
    state: Mutex<State>,
}

#[derive(Default)]
enum State {
    #[default]
    Running,
    /// So many more moments pass before the crash.
    Due(u32),
    Crashed(io::Result<Files>),
}

impl Crash {
    pub fn new(folder: &Path, story: Story) -> Self {
        Self { folder: folder.to_owned(), story, state: Mutex::default() }
    }

    /// Each request has two moments, one before it arrives and one before its reply does.
    pub fn schedule(&self, moments: u32) {
        *lock(&self.state) = State::Due(moments);
    }

    /// Counts the moment before `request`, and gives whether the desk has crashed by now.
    pub fn before(&self, request: impl Display) -> bool {
        self.tick(format_args!("just before {request}"))
    }

    /// Counts the moment before a reply.
    pub fn before_reply(&self) {
        self.tick("before it has read that reply");
    }

    fn tick(&self, when: impl Display) -> bool {
        let mut state = lock(&self.state);
        match *state {
            State::Due(0) => {
                self.story.add("desk", format!("crashes {when}"));
                self.story.set_muted(true);
                *state = State::Crashed(read_all(&self.folder));
            }
            State::Due(moments) => *state = State::Due(moments - 1),
            State::Running | State::Crashed(_) => {}
        }
        matches!(*state, State::Crashed(_))
    }

    pub fn has_happened(&self) -> bool {
        matches!(*lock(&self.state), State::Crashed(_))
    }

    /// Cancels a crash that is due, or undoes what the desk has written since one. Drop a desk that
    /// has crashed first.
    pub fn reset(&self) -> io::Result<()> {
        self.story.set_muted(false);
        let State::Crashed(files) = std::mem::take(&mut *lock(&self.state)) else {
            return Ok(());
        };
        fs::remove_dir_all(&self.folder)?;
        files?.iter().try_for_each(|(path, bytes)| match bytes {
            Some(bytes) => fs::write(path, bytes),
            None => fs::create_dir(path),
        })
    }
}

fn read_all(path: &Path) -> io::Result<Files> {
    if !path.is_dir() {
        return Ok(vec![(path.to_owned(), Some(fs::read(path)?))]);
    }
    let mut files = vec![(path.to_owned(), None)];
    for entry in fs::read_dir(path)? {
        files.extend(read_all(&entry?.path())?);
    }
    Ok(files)
}
