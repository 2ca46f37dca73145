//! The run log under faults that only real processes have: a kill, a crowd, a full disk.
//!
//! Each test starts this binary again, to run that same test as the child.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, thread};

use reservo::Monitor;
use reservo::cost::PriceList;
use reservo::log::{self, Content, Event, Log, LogFile, Sink};
use reservo::rooms::{self, Bookings, MemoryBookings, runs};
use reservo::signals::{Ending, Signals};
use tempfile::TempDir;

const CHILD_LOG: &str = "RESERVO_TEST_LOG";
const CHILD_HANGS_AT: &str = "RESERVO_TEST_HANGS_AT";
const EVENTS_A_RUN: usize = 15;

/// Prints a line for each event that the log has taken, and hangs at the one that it is told to.
struct Announcer {
    steps: AtomicUsize,
    hangs_at: Option<usize>,
}

impl Sink for Announcer {
    fn record(&self, _: &Event) {
        println!("step");
        let step = self.steps.fetch_add(1, Ordering::Relaxed) + 1;
        while Some(step) == self.hangs_at {
            thread::park();
        }
    }
}

/// In a child, does run A `count` times and exits. In the test itself, does nothing.
fn be_the_child_if_asked(count: usize) {
    let Some(path) = env::var_os(CHILD_LOG) else { return };
    let hangs_at = env::var(CHILD_HANGS_AT).ok().and_then(|step| step.parse().ok());
    let monitor = Monitor::new(PriceList::course())
        .sink(Arc::new(LogFile::append(path).content(Content::kept())))
        .sink(Arc::new(Announcer { steps: AtomicUsize::new(0), hangs_at }));
    let bookings = MemoryBookings::shared();
    let agent = rooms::agent(rooms::tools(bookings.clone()));
    for _ in 0..count {
        let mut run = runs::a();
        monitor.run(&agent, &run.question, &mut run.model).result.expect("run A ends well");
    }
    assert_eq!(bookings.list().expect("memory is available").len(), count);
    std::process::exit(0);
}

/// Makes `command`, which must end in this binary's path, run the current test as a child.
fn as_child(mut command: Command, log: &Path) -> Command {
    let test = thread::current().name().expect("a test's thread has its name").to_owned();
    command.args(["--exact", &test, "--nocapture"]).env(CHILD_LOG, log).stdout(Stdio::null());
    command
}

fn this_binary() -> PathBuf {
    env::current_exe().expect("the test binary has a path")
}

fn scratch_log() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let path = folder.path().join("log.jsonl");
    (folder, path)
}

fn read(path: &Path) -> Log {
    log::read(BufReader::new(File::open(path).expect("the log exists"))).expect("it is format 1")
}

fn kill_after(steps: usize, mut child: Child) {
    let mut lines = BufReader::new(child.stdout.take().expect("stdout is piped")).lines();
    let announced = lines.by_ref().map_while(Result::ok).filter(|line| line.ends_with("step"));
    assert_eq!(announced.take(steps).count(), steps, "the child ended by itself");
    child.kill().expect("the child is ours");
    child.wait().expect("the child is ours");
}

#[test]
fn a_kill_at_any_step_leaves_every_finished_step_and_an_unfinished_run() {
    be_the_child_if_asked(1);
    for step in 1..EVENTS_A_RUN {
        let (_folder, path) = scratch_log();
        let mut child = as_child(Command::new(this_binary()), &path);
        child.env(CHILD_HANGS_AT, step.to_string()).stdout(Stdio::piped());
        kill_after(step, child.spawn().unwrap());

        let log = read(&path);
        assert_eq!((log.events.len(), log.skipped.len()), (step, 0));
        let signals = Signals::of(&log.events, PriceList::course());
        assert_eq!(
            signals.runs().map(|(_, run)| run.ending()).collect::<Vec<_>>(),
            [Ending::Unfinished]
        );
    }
}

#[test]
fn a_kill_at_full_speed_loses_no_step_that_had_finished() {
    be_the_child_if_asked(usize::MAX);
    for steps in [1, 40, 333, 1000] {
        let (_folder, path) = scratch_log();
        let mut child = as_child(Command::new(this_binary()), &path);
        kill_after(steps, child.stdout(Stdio::piped()).spawn().unwrap());

        let log = read(&path);
        assert!(log.events.len() >= steps && log.skipped.len() <= 1);
        let unfinished = Signals::of(&log.events, PriceList::course()).run_error_rate().count;
        assert_eq!(unfinished, u64::from(!log.events.len().is_multiple_of(EVENTS_A_RUN)));
    }
}

#[test]
fn eight_processes_share_a_file_and_mix_no_lines() {
    be_the_child_if_asked(100);
    let (_folder, path) = scratch_log();
    let start = |_| as_child(Command::new(this_binary()), &path).spawn().unwrap();
    for mut child in (0..8).map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }

    let log = read(&path);
    assert_eq!((log.events.len(), log.skipped), (800 * EVENTS_A_RUN, Vec::new()));
    let signals = Signals::of(&log.events, PriceList::course());
    assert_eq!(signals.run_error_rate().to_string(), "0.0% (0/800)", "run ids are unique");
}

fn assert_books_and_warns_once(mut child: Command) {
    let output = child.output().expect("the child starts");
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stderr}");
    assert_eq!(stderr.matches("cannot write the run log").count(), 1, "{stderr}");
}

#[test]
fn a_log_that_cannot_be_opened_fails_no_booking() {
    be_the_child_if_asked(3);
    let (folder, _) = scratch_log();
    assert_books_and_warns_once(as_child(Command::new(this_binary()), folder.path()));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /dev/full")]
fn a_full_disk_fails_no_booking() {
    be_the_child_if_asked(3);
    assert_books_and_warns_once(as_child(Command::new(this_binary()), Path::new("/dev/full")));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs ulimit")]
fn a_disk_that_fills_in_mid_line_costs_the_next_writer_nothing() {
    be_the_child_if_asked(3);
    let (_folder, path) = scratch_log();
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 1; exec "$@""#, "sh"]).arg(this_binary());
    assert_books_and_warns_once(as_child(limited, &path));
    let before = read(&path).events.len();

    assert!(as_child(Command::new(this_binary()), &path).status().unwrap().success());
    assert_eq!(read(&path).events.len(), before + 3 * EVENTS_A_RUN);
}
