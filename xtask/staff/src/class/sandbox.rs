//! Runs a compiled submission under bubblewrap. It sees itself, the libraries that it loads and an
//! empty `/tmp`, and has no network but a loopback of its own.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xtask::grader::Sandbox;
use xtask::language::t;
use xtask::process::{self, Capture};

/// The bytes that a submission may write to its `/tmp`, which is held in memory.
const SCRATCH_SIZE: usize = 64 << 20;

pub struct Bubblewrap(());

impl Bubblewrap {
    /// # Errors
    ///
    /// Says why there is no sandbox. Many containers have the program, and do not let it work.
    pub fn find() -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), t!("it needs Linux", "hace falta Linux"));
        let mut trial = bwrap(&["--ro-bind", "/", "/"]);
        trial.arg("true");
        let tried = process::run_tool(trial, Capture::Both)
            .ok()
            .with_context(|| t!("install bubblewrap", "instala bubblewrap"))?;
        ensure!(tried.succeeded(), tried.output.trim_end().to_owned());
        Ok(Self(()))
    }
}

impl Sandbox for Bubblewrap {
    fn wrap(&self, program: &Command, record: &Path) -> Result<Command> {
        let mut bwrap = bwrap(&["--clearenv", "--setenv", "LD_LIBRARY_PATH", "/lib"]);
        for (name, file) in libraries(program)? {
            bwrap.arg("--ro-bind").arg(file).arg(Path::new("/lib").join(name));
        }
        for device in ["/dev/null", "/dev/urandom"] {
            bwrap.args(["--dev-bind", device, device]);
        }
        bwrap.arg("--ro-bind").arg(program.get_program()).arg("/main");
        bwrap.arg("--bind").arg(record).arg("/record");
        bwrap
            .args(["--remount-ro", "/", "--", "/main", "/record"])
            .args(program.get_args().skip(1));
        Ok(bwrap)
    }
}

/// bubblewrap with all its isolation, and an empty `/tmp` on top of what `first` sets up.
fn bwrap(first: &[&str]) -> Command {
    let mut bwrap = Command::new("bwrap");
    bwrap.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
    bwrap.args(first);
    bwrap.args(["--size", &SCRATCH_SIZE.to_string(), "--tmpfs", "/tmp", "--chdir", "/tmp"]);
    bwrap
}

/// The name and file of each library that the program loads. The loader's name is its full path.
fn libraries(program: &Command) -> Result<Vec<(String, String)>> {
    let mut ldd = Command::new("ldd");
    ldd.arg(program.get_program());
    ldd.envs(program.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let listed = process::run_tool(ldd, Capture::Stdout)?.output;
    // Lines are `libc.so.6 => /lib/libc.so.6 (0x…)`, or `/lib64/ld-linux.so.2 (0x…)`.
    let library = |line: &str| {
        let (entry, _address) = line.trim().rsplit_once(" (")?;
        let (name, file) = entry.split_once(" => ").unwrap_or((entry, entry));
        file.starts_with('/').then(|| (name.to_owned(), file.to_owned()))
    };
    Ok(listed.lines().filter_map(library).collect())
}
