//! Makes the log that the lesson reads: four runs that overlap, and a process that is killed.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use reservo::Monitor;
use reservo::clock::{FakeClock, later};
use reservo::log::{Event, EventKind, LogFile, Sink};
use reservo::rooms::{self, MemoryBookings, runs};

/// The text of the log, as the killed process left it.
pub fn log() -> io::Result<String> {
    let mut events = overlapping_runs();
    // The kill comes while the last tool result is being written: what follows it never happened.
    while events.pop_if(|event| !matches!(event.kind, EventKind::ToolResult(_))).is_some() {}
    let mut text = lesson::with_scratch_file(|path| {
        let file = LogFile::append(path);
        events.iter().for_each(|event| file.record(event));
    })?;
    let last_line = text.lines().last().unwrap_or_default().len();
    text.truncate(text.floor_char_boundary(text.len() - last_line / 2));
    Ok(text)
}

/// Runs A, C, stuck and B, begun 10 ms apart. Real threads would mix their lines differently each
/// time, so each run has a clock of its own, and the events are then put in order of time.
fn overlapping_runs() -> Vec<Event> {
    let agent = rooms::agent(rooms::modelled_tools(MemoryBookings::shared()));
    let scripts = [(runs::a(), 10), (runs::c(), 10), (runs::stuck(), 2), (runs::b(), 10)];
    let mut events = Vec::new();
    for (number, (mut script, limit)) in (1..).zip(scripts) {
        let start = later(FakeClock::START, Duration::from_millis(10 * number));
        let monitor = Monitor::simulated().clock(Arc::new(FakeClock::at(start)));
        let task = monitor.task(&script.question).run_id(format!("run-{number}"));
        events.extend(task.run(&agent.clone().max_iterations(limit), &mut script.model).events);
    }
    events.sort_by_key(|event| event.ts);
    events
}
