//! The file behind a queue of approvals: a line of JSON for each step.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};

use super::Action;
use crate::clock::Timestamp;

#[derive(Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub(super) enum Step {
    Asked {
        id: u64,
        action: Action,
    },
    /// One with no time counts as expired.
    Approved {
        id: u64,
        at: Option<Timestamp>,
    },
    Rejected {
        id: u64,
    },
    Used {
        id: u64,
    },
    Expired {
        id: u64,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum State {
    Waiting,
    Approved(Option<Timestamp>),
}

/// What the steps that have been read come to. It reads each only once.
#[derive(Debug, Default)]
pub(super) struct Journal {
    pub last_id: u64,
    /// The requests that are not rejected, used or expired.
    pub open: BTreeMap<u64, (Action, State)>,
    ids: HashMap<Action, u64>,
    /// Where the last whole step ends, and its text, by which the file is known again.
    end: u64,
    last_step: Vec<u8>,
}

impl Journal {
    /// The open request for this action.
    pub fn find(&self, action: &Action) -> Option<(u64, State)> {
        let id = *self.ids.get(action)?;
        Some((id, self.open.get(&id)?.1))
    }

    /// Reads the steps that have been added, by anyone. A file that was replaced is read whole.
    pub fn catch_up(&mut self, file: &mut File) -> io::Result<()> {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(self.end - self.last_step.len() as u64))?;
        file.read_to_end(&mut bytes)?;
        let read = bytes.strip_prefix(&self.last_step[..]).map(|added| self.read(added));
        match read {
            Some(Ok(())) => Ok(()),
            // To skip a damaged step could bring a used approval back.
            Some(Err(error)) if self.end == 0 => {
                Err(io::Error::other(format!("{error}. Fix that line, or start a new file")))
            }
            // From the start, an error also names the right line.
            _ => {
                *self = Self::default();
                self.catch_up(file)
            }
        }
    }

    /// Takes in all of `bytes` or, if a step is damaged, none.
    fn read(&mut self, bytes: &[u8]) -> serde_json::Result<()> {
        let (mut steps, mut last) = (Vec::new(), 0..0);
        let mut stream = serde_json::Deserializer::from_slice(bytes).into_iter();
        while let Some(step) = stream.next() {
            match step {
                // A crash cut this step short, and so whoever took it never acted on it.
                Err(error) if error.is_eof() => break,
                step => steps.push(step?),
            }
            last = last.end..stream.byte_offset();
        }
        if !steps.is_empty() {
            self.end += last.end as u64;
            self.last_step = bytes[last].to_vec();
        }
        steps.into_iter().for_each(|step| self.apply(step));
        Ok(())
    }

    /// Writes `steps` over any that was cut short, and waits for the disk. The next
    /// [`catch_up`](Self::catch_up) reads them.
    pub fn append(&self, file: &mut File, steps: &[Step]) -> io::Result<()> {
        // The line end comes first, so that a step can follow any line that was typed.
        let mut text = if self.end == 0 { String::new() } else { "\n".to_owned() };
        for step in steps {
            text += &(serde_json::to_string(step)? + "\n");
        }
        file.set_len(self.end)?;
        file.seek(SeekFrom::Start(self.end))?;
        file.write_all(text.as_bytes())?;
        file.sync_data()
    }

    fn apply(&mut self, step: Step) {
        match step {
            Step::Asked { id, action } => {
                self.last_id = self.last_id.max(id);
                self.ids.insert(action.clone(), id);
                self.open.insert(id, (action, State::Waiting));
            }
            Step::Approved { id, at } => {
                self.open.entry(id).and_modify(|(_, state)| *state = State::Approved(at));
            }
            Step::Rejected { id } | Step::Used { id } | Step::Expired { id } => {
                if let Some((action, _)) = self.open.remove(&id) {
                    self.ids.remove(&action);
                }
            }
        }
    }
}
