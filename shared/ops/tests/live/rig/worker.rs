//! Other processes, which a test steers line by line.
//!
//! A worker is this test binary, started again on the same test. The test begins by asking
//! [`Link::to_parent`], and in a worker does the worker's part instead of its own.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, thread};

use reservo::resilience::{MemoryStore, SharedStore};
use reservo_ops::stores::SqliteBreakers;

use super::redis_store;

const ROLE: &str = "RESERVO_TEST_WORKER";

/// One end of a conversation.
pub struct Link {
    hears: Mutex<Box<dyn BufRead + Send>>,
    says: Mutex<Box<dyn Write + Send>>,
}

impl Link {
    /// In a worker process, its link and the argument that it was started with.
    pub fn to_parent() -> Option<(Self, String)> {
        // On stderr, because the test harness has stdout.
        env::var(ROLE).ok().map(|argument| (Self::new(io::stdin(), io::stderr()), argument))
    }

    fn new(hears: impl Read + Send + 'static, says: impl Write + Send + 'static) -> Self {
        Self {
            hears: Mutex::new(Box::new(BufReader::new(hears))),
            says: Mutex::new(Box::new(says)),
        }
    }

    /// In one write, so that a kill cannot leave half a line. Nobody may be listening any more.
    pub fn say(&self, line: &str) {
        let _ = self.says.lock().unwrap().write_all(format!("{line}\n").as_bytes());
    }

    /// The next line, or `None` when the other end is gone.
    pub fn hear(&self) -> Option<String> {
        self.hears.lock().unwrap().as_mut().lines().next()?.ok()
    }
}

pub struct Worker {
    pub link: Link,
    process: Option<Child>,
}

impl Worker {
    pub fn process(argument: &str) -> Self {
        let test = thread::current().name().unwrap().to_owned();
        let mut process = Command::new(env::current_exe().unwrap())
            .args([&test, "--exact", "--include-ignored", "--nocapture"])
            .env(ROLE, argument)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let link = Link::new(process.stderr.take().unwrap(), process.stdin.take().unwrap());
        Self { link, process: Some(process) }
    }

    /// For a store in memory, which no other process can share.
    pub fn thread(work: impl FnOnce(Link) + Send + 'static) -> Self {
        let ((from_worker, to_test), (from_test, to_worker)) =
            (io::pipe().unwrap(), io::pipe().unwrap());
        thread::spawn(move || work(Link::new(from_test, to_test)));
        Self { link: Link::new(from_worker, to_worker), process: None }
    }

    pub fn hear(&self) -> String {
        self.link.hear().expect("the worker has ended")
    }

    pub fn ask(&self, line: &str) -> String {
        self.link.say(line);
        self.hear()
    }

    /// `kill -9`. A thread cannot be killed, and is left to hang instead.
    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Where breakers keep their state.
#[derive(Clone)]
pub enum Home {
    Memory(Arc<MemoryStore>),
    Sqlite(PathBuf),
    Redis(String),
}

impl Home {
    /// A new connection, which knows nothing of any earlier one.
    pub fn open(&self) -> SharedStore {
        match self {
            Self::Memory(store) => SharedStore::new(store.clone()),
            Self::Sqlite(path) => SharedStore::new(SqliteBreakers::at(path)),
            Self::Redis(url) => redis_store(url),
        }
    }

    /// How to name it to another process.
    pub fn to_argument(&self) -> Option<&str> {
        match self {
            Self::Memory(_) => None,
            Self::Sqlite(path) => path.to_str(),
            Self::Redis(url) => Some(url),
        }
    }

    pub fn from_argument(argument: String) -> Self {
        if argument.starts_with("redis:") {
            Self::Redis(argument)
        } else {
            Self::Sqlite(argument.into())
        }
    }
}
