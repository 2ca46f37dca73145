//! A Valkey or Redis server of the test's own.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use reservo::resilience::SharedStore;
use tempfile::TempDir;

pub struct Valkey {
    pub address: String,
    process: Child,
    _folder: TempDir,
}

impl Valkey {
    pub fn start() -> Self {
        // Another test may take the free port before the server does.
        (0..5).find_map(|_| Self::start_at(&free_address())).expect("the server does not start")
    }

    pub fn start_at(address: &str) -> Option<Self> {
        let folder = tempfile::tempdir().unwrap();
        let (host, port) = address.split_once(':').unwrap();
        let spawn = |program| {
            let flags = ["--bind", host, "--port", port, "--save", "", "--pidfile", "pid"];
            Command::new(program).args(flags).current_dir(&folder).stdout(Stdio::null()).spawn()
        };
        let mut process = spawn("valkey-server")
            .or_else(|_| spawn("redis-server"))
            .expect("this test needs valkey-server or redis-server on PATH");
        while process.try_wait().unwrap().is_none() {
            if folder.path().join("pid").exists() && TcpStream::connect(address).is_ok() {
                return Some(Self { address: address.to_owned(), process, _folder: folder });
            }
            thread::sleep(Duration::from_millis(10));
        }
        None
    }

    pub fn url(&self) -> String {
        format!("redis://{}", self.address)
    }

    /// Runs a command that must work.
    pub fn command(&self, command: &str) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "{command}\r\n").unwrap();
        let reply = BufReader::new(stream).lines().next().unwrap().unwrap();
        assert!(!reply.starts_with('-'), "{command}: {reply}");
    }
}

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

impl Drop for Valkey {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[cfg(feature = "fleet")]
pub fn redis_store(url: &str) -> SharedStore {
    SharedStore::new(reservo_ops::stores::RedisBreakers::at(url).unwrap())
}

/// Its tests are in every build, so that they are listed as ignored rather than missing.
#[cfg(not(feature = "fleet"))]
pub fn redis_store(_: &str) -> SharedStore {
    panic!("this test needs --features fleet")
}
