use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use reservo::Monitor;
use reservo::log::{self, Event};
use reservo::rooms::{self, MemoryBookings, runs};

use super::exercise::Recorder;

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
            disk.set_room(if number == 3 { 20 } else { usize::MAX });
            recorder.record(event);
        }
        disk.describe(&recorder)
    });
}

/// The eight events of the stuck run.
fn events() -> Vec<Event> {
    let agent = rooms::agent(rooms::tools(MemoryBookings::shared())).max_iterations(2);
    let mut stuck = runs::stuck();
    Monitor::simulated().run(&agent, &stuck.question, &mut stuck.model).events
}

fn set_up() -> (Disk, Recorder) {
    let disk = Disk::default();
    disk.set_room(usize::MAX);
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
}

impl Disk {
    fn set_room(&self, bytes: usize) {
        self.0.borrow_mut().room = bytes;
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
            return Err(io::ErrorKind::StorageFull.into());
        }
        let taken = bytes.len().min(contents.room);
        contents.bytes.extend(&bytes[..taken]);
        contents.room -= taken;
        contents.writes += 1;
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
