use std::cell::RefCell;
use std::io::{self, ErrorKind, Write};
use std::rc::Rc;

use harness::fixtures;
use reservo::Monitor;
use reservo::clock::FakeClock;
use reservo::cost::Usage;
use reservo::log::{self, Circuit, Event, EventKind, Status, to_line};
use reservo::outcome::Outcome;
use reservo::rooms::runs;

use super::exercise::Recorder;

const PLENTY: usize = usize::MAX;

pub fn cases(check: &mut harness::Check) {
    check.case("a run that is killed has left every event so far: nothing is buffered", || {
        let (disk, mut recorder) = set_up();
        events()[..4].iter().for_each(|event| recorder.record(event));
        disk.describe(&recorder)
    });
    check.case("each event is one write", || {
        let (disk, mut recorder) = set_up();
        events().iter().for_each(|event| recorder.record(event));
        disk.describe(&recorder)
    });
    check.case("a full disk loses events, and causes no panic", || {
        let (disk, mut recorder) = set_up();
        disk.set_room(0);
        events().iter().for_each(|event| recorder.record(event));
        disk.describe(&recorder)
    });
    check.case("a write that fails is not tried again", || {
        let (disk, mut recorder) = set_up();
        disk.set_room(0);
        events()[..3].iter().for_each(|event| recorder.record(event));
        format!("events: 3\nwrites that the disk refused: {}", disk.0.borrow().refused)
    });
    check.case("when there is room again, a torn line does not spoil the next", || {
        let (disk, mut recorder) = set_up();
        for (number, event) in (1..).zip(&events()) {
            disk.set_room(if number == 3 { 20 } else { PLENTY });
            recorder.record(event);
        }
        disk.describe(&recorder)
    });
    check.case("an event of any kind is written at once, as `to_line` gives it", || {
        let (disk, mut recorder) = set_up();
        let twice =
            |event| [PLENTY; 2].map(|room| disk.record(&mut recorder, &event, room)).join("; ");
        one_of_each_kind().map(twice).join("\n")
    });
    check.case("after a failure, a line of any kind or run has a line break in front", || {
        let (disk, mut recorder) = set_up();
        let events = one_of_each_kind();
        let pair = |(lost, next)| {
            disk.record(&mut recorder, lost, 0);
            disk.record(&mut recorder, next, PLENTY) + "\n"
        };
        events.iter().rev().zip(&events).map(pair).collect()
    });
    check.case("failures in a row each count, and need one line break", || {
        let (disk, mut recorder) = set_up();
        let rooms = [4, 0, PLENTY, PLENTY, 4, 4, 0, PLENTY];
        let line = |(event, room)| disk.record(&mut recorder, event, room) + "\n";
        events().iter().zip(rooms).map(line).collect()
    });
    check.case("any error is a failure, not only a full disk", || {
        let line = |error| {
            let (disk, mut recorder) = set_up();
            disk.0.borrow_mut().error = Some(error);
            disk.record(&mut recorder, &events()[0], 0);
            let next = disk.record(&mut recorder, &events()[1], PLENTY);
            format!("{error:?}: {} refused, then {next}", disk.0.borrow().refused)
        };
        let errors = [
            ErrorKind::PermissionDenied,
            ErrorKind::BrokenPipe,
            ErrorKind::WouldBlock,
            ErrorKind::TimedOut,
            ErrorKind::Other,
        ];
        errors.map(line).join("\n")
    });
    check.case("a file that takes a few bytes at a time gets the whole line", || {
        let (disk, mut recorder) = set_up();
        disk.0.borrow_mut().at_a_time = Some(16);
        disk.record(&mut recorder, &events()[0], PLENTY)
    });
}

/// The eight events of the stuck run.
fn events() -> Vec<Event> {
    let agent = fixtures::agent().max_iterations(2);
    let mut stuck = runs::stuck();
    Monitor::simulated().run(&agent, &stuck.question, &mut stuck.model).events
}

/// Each is of a run of its own.
fn one_of_each_kind() -> [Event; 9] {
    let kinds: [EventKind; 9] = [
        log::RunStarted::new().question("Soy Sofía".to_owned()).into(),
        log::ModelCall::new("atlas").into(),
        log::ExtraUsage::new("atlas", Usage::new(9, 1)).into(),
        log::ToolUse::new("toolu_01", "get_quote").into(),
        log::Retry::new(1, log::ErrorKind::Transient, 100).into(),
        log::BreakerChanged::new("get_quote", Circuit::Closed, Circuit::Open).into(),
        log::ToolResult::new("toolu_01", "get_quote", true).into(),
        log::RunJudged::new(Outcome::TaskSucceeded).into(),
        log::RunFinished::new(Status::Completed).into(),
    ];
    std::array::from_fn(|run| {
        Event::new(FakeClock::START, &format!("run-{run}"), kinds[run].clone())
    })
}

fn set_up() -> (Disk, Recorder) {
    let disk = Disk::default();
    disk.set_room(PLENTY);
    (disk.clone(), Recorder::new(Box::new(disk)))
}

/// A file that can fill up, and that the check can look into while the recorder has it.
#[derive(Clone, Default)]
struct Disk(Rc<RefCell<Contents>>);

#[derive(Default)]
struct Contents {
    bytes: Vec<u8>,
    room: usize,
    writes: usize,
    refused: usize,
    /// How a write fails when there is no room, if not as a full disk.
    error: Option<ErrorKind>,
    /// The most bytes that one `write` takes, if there is a limit.
    at_a_time: Option<usize>,
}

impl Disk {
    fn set_room(&self, bytes: usize) {
        self.0.borrow_mut().room = bytes;
    }

    /// Records `event` with this much room, and says what that added to the file.
    fn record(&self, recorder: &mut Recorder, event: &Event, room: usize) -> String {
        self.set_room(room);
        let before = self.0.borrow().bytes.len();
        recorder.record(event);
        let added = String::from_utf8_lossy(&self.0.borrow().bytes[before..]).into_owned();
        format!("added {:?}, lost: {}", added.replace(&to_line(event), "<line>"), recorder.lost())
    }

    /// Borrows the recorder, so it has not been dropped: a killed process drops nothing.
    fn describe(&self, recorder: &Recorder) -> String {
        let Contents { bytes, writes, .. } = &*self.0.borrow();
        let log = log::read(bytes.as_slice()).expect("memory can be read");
        let blank = String::from_utf8_lossy(bytes).lines().filter(|line| line.is_empty()).count();
        format!(
            "writes that reached the file: {writes}\nevents in it: {}\ndamaged lines: {}\n\
             blank lines: {blank}\nlost: {}",
            log.events.len(),
            log.skipped.len(),
            recorder.lost()
        )
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut contents = self.0.borrow_mut();
        if contents.room == 0 {
            contents.refused += 1;
            return Err(contents.error.unwrap_or(ErrorKind::StorageFull).into());
        }
        let taken = bytes.len().min(contents.room).min(contents.at_a_time.unwrap_or(PLENTY));
        contents.bytes.extend(&bytes[..taken]);
        contents.room -= taken;
        contents.writes += 1;
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
