//! Key presses, without waiting for Enter where the terminal allows it.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use crate::stop::{Stopped, check_signals};

/// Reads stdin. Dropping it gives the terminal back as it was.
pub struct Keys {
    pressed: Receiver<char>,
    /// Keys that `is_next` looked at, and which are still to be handed out.
    waiting: VecDeque<char>,
    single_keys: Option<single_keys::Mode>,
}

impl Keys {
    pub fn listen() -> Self {
        let single_keys = single_keys::Mode::enter();
        let (sender, pressed) = channel();
        thread::spawn(move || {
            for byte in io::stdin().lock().bytes().map_while(Result::ok) {
                if sender.send(char::from(byte)).is_err() {
                    break;
                }
            }
        });
        Self { pressed, waiting: VecDeque::new(), single_keys }
    }

    /// Whether a key counts only once Enter follows it.
    pub fn need_enter(&self) -> bool {
        self.single_keys.is_none()
    }

    /// The key pressed within `timeout`, if any. A closed stdin is one where none ever is.
    pub fn poll(&mut self, timeout: Duration) -> Result<Option<char>, Stopped> {
        let key = self.receive(timeout)?;
        if key == Err(RecvTimeoutError::Disconnected) {
            thread::sleep(timeout);
        }
        Ok(key.ok())
    }

    /// Whether `key` is the next one that `poll` will hand out.
    pub fn is_next(&mut self, key: char) -> bool {
        self.waiting.extend(self.pressed.try_iter());
        self.waiting.iter().find(|waiting| !waiting.is_whitespace()) == Some(&key)
    }

    /// The next key, or `None` once stdin is closed.
    pub fn wait(&mut self) -> Result<Option<char>, Stopped> {
        loop {
            match self.receive(Duration::from_millis(50))? {
                Ok(key) => return Ok(Some(key)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn receive(&mut self, timeout: Duration) -> Result<Result<char, RecvTimeoutError>, Stopped> {
        check_signals()?;
        if let Some(mode) = &self.single_keys {
            mode.reapply();
        }
        Ok(self.waiting.pop_front().map_or_else(|| self.pressed.recv_timeout(timeout), Ok))
    }
}

#[cfg(unix)]
mod single_keys {
    use std::io::stdin;

    use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, Termios};
    use rustix::termios::{tcgetattr, tcsetattr};

    pub struct Mode {
        original: Termios,
        changed: Termios,
    }

    impl Mode {
        /// Turns off line editing and echo only: Ctrl-C stays a signal, and output is untouched.
        pub fn enter() -> Option<Self> {
            let original = tcgetattr(stdin()).ok()?;
            let mut changed = original.clone();
            changed.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
            changed.special_codes[SpecialCodeIndex::VMIN] = 1;
            changed.special_codes[SpecialCodeIndex::VTIME] = 0;
            tcsetattr(stdin(), OptionalActions::Now, &changed).ok()?;
            Some(Self { original, changed })
        }

        /// After Ctrl-Z and `fg`, the shell hands the terminal back with line editing on.
        pub fn reapply(&self) {
            if tcgetattr(stdin()).is_ok_and(|now| now.local_modes.contains(LocalModes::ICANON)) {
                tcsetattr(stdin(), OptionalActions::Now, &self.changed).ok();
            }
        }
    }

    impl Drop for Mode {
        fn drop(&mut self) {
            tcsetattr(stdin(), OptionalActions::Now, &self.original).ok();
        }
    }
}

#[cfg(not(unix))]
mod single_keys {
    pub enum Mode {}

    impl Mode {
        pub fn enter() -> Option<Self> {
            None
        }

        pub fn reapply(&self) {}
    }
}
