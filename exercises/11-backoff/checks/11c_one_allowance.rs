use std::cell::RefCell;
use std::time::Duration;

use reservo::clock::{Clock, FakeClock};

use super::exercise::Allowance;

const AN_HOUR: u64 = 3_600_000;

pub fn cases(check: &mut harness::Check) {
    check.case("with plenty left, attempts are the limit", || {
        [4, 2, 1].map(|attempts| Run { attempts, ..Run::new(9, AN_HOUR) }.layers(1)).join("\n")
    });
    check.case("a success ends it", || Run { failures: 2, ..Run::new(9, AN_HOUR) }.layers(1));
    check.case("nested retries share the allowance, and do not multiply", || {
        [2, 3].map(|depth| Run::new(5, AN_HOUR).layers(depth)).join("\n")
    });
    check.case("the allowance is for the whole run, and a first attempt is free", || {
        let run = Run::new(5, AN_HOUR);
        [(); 3].map(|()| run.layers(1)).join("\n")
    });
    check.case("no wait that would reach the deadline is begun", || {
        let slow = |deadline| Run { call_ms: 300, ..Run::new(9, deadline) }.layers(1);
        [1000, 900, 0].map(slow).join("\n")
    });
    check.case("the deadline is a reading of the clock, not a time for each use", || {
        let run = Run::new(9, 1000);
        run.clock.sleep(Duration::from_millis(800));
        run.layers(1)
    });
    check.case("a retry that is not made is not spent", || {
        let run = Run::new(3, 650);
        [(); 2].map(|()| run.layers(1)).join("\n")
    });
}

/// A run whose tool takes `call_ms`, and fails the first `failures` calls of each use.
struct Run {
    allowance: Allowance,
    clock: FakeClock,
    calls: RefCell<Vec<u128>>,
    attempts: u32,
    call_ms: u64,
    failures: usize,
}

impl Run {
    fn new(retries: u32, deadline_ms: u64) -> Self {
        Self {
            allowance: Allowance::new(retries, Duration::from_millis(deadline_ms)),
            clock: FakeClock::new(),
            calls: RefCell::default(),
            attempts: 4,
            call_ms: 0,
            failures: usize::MAX,
        }
    }

    /// Calls the tool through `depth` layers of retries.
    fn layers(&self, depth: u32) -> String {
        let result = self.call(depth);
        let (calls, now) = (self.calls.take(), self.clock.uptime().as_millis());
        format!("calls at {calls:?} ms, back at {now} ms with {result:?}")
    }

    fn call(&self, depth: u32) -> Result<(), String> {
        if depth > 0 {
            return self.allowance.retry(&self.clock, self.attempts, &|| self.call(depth - 1));
        }
        let mut calls = self.calls.borrow_mut();
        calls.push(self.clock.uptime().as_millis());
        self.clock.sleep(Duration::from_millis(self.call_ms));
        if calls.len() > self.failures { Ok(()) } else { Err(format!("down {}", calls.len())) }
    }
}
