//! Lesson 11: when to try again, and when to stop.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use reservo::Monitor;
use reservo::agent::{Call, FnTool, Tool, ToolError};
use reservo::clock::{FakeClock, later};
use reservo::fault::{FailFirst, Fault, Outage};
use reservo::log::EventKind;
use reservo::resilience::{Backoff, Jitter, Retry, RetryPolicy, parse_retry_after};
use reservo::rooms::{self, MemoryBookings, runs};

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let ms = Duration::from_millis;
    let book_room = rooms::tools(MemoryBookings::shared()).get("book_room")?.clone();
    let down_for = |time| {
        let during = FakeClock::START..later(FakeClock::START, time);
        Outage::new(book_room.clone(), during, Fault::Down { wait: Duration::ZERO })
    };

    let backoff = Backoff::new(ms(100), 2.0, ms(2000))?;
    let policy = RetryPolicy::new(4, backoff)?;

    lesson.part("book_room is down for 600 ms");
    let no_wait = Backoff::new(ms(0), 1.0, ms(0))?;
    show("at once", Retry::new(down_for(ms(600)), policy.backoff(no_wait)))?;
    show("with backoff", Retry::new(down_for(ms(600)), policy))?;

    lesson.part("100 callers fail together: when does each come back?");
    for jitter in [Jitter::None, Jitter::Full] {
        let backoff = Backoff::new(ms(1000), 2.0, ms(8000))?.jitter(jitter);
        let tool = Arc::new(Retry::new(down_for(ms(1)), policy.backoff(backoff)));
        let mut arrivals = [0; 5];
        for caller in 1..=100 {
            let (_, waits) = book(&format!("run-{caller}"), tool.clone())?;
            arrivals[(waits[0] as usize - 1) / 200] += 1;
        }
        println!("jitter: {jitter:?}");
        for (from, callers) in (0..).step_by(200).zip(arrivals) {
            let bar = "█".repeat(callers / 2);
            let row = format!("{:>5} to {:>4} ms  {callers:>3} {bar}", from + 1, from + 200);
            println!("{}", row.trim_end());
        }
    }

    lesson.part("429: the service says when");
    for header in ["5", "3600"] {
        let wait = parse_retry_after(header, FakeClock::START).context("unreadable Retry-After")?;
        let limited = rate_limited(book_room.clone(), wait);
        show(&format!("Retry-After: {header}"), Retry::new(limited, policy))?;
    }

    lesson.part("When to stop");
    let says_no =
        FailFirst::new(book_room.clone(), 4, |_| ToolError::Business("sala en obras".into()));
    show("the tool says no", Retry::new(says_no, policy))?;
    show("500 ms deadline", Retry::new(down_for(Duration::MAX), policy.deadline(ms(500))?))?;

    lesson.part("Three layers of 4 attempts");
    for (label, budget) in [("no budget", u32::MAX), ("5 retries a run", 5)] {
        let policy = policy.run_budget(budget);
        let tool = down_for(Duration::MAX);
        let layers = Retry::new(Retry::new(Retry::new(tool, policy), policy), policy);
        let (call, waits) = book("run-1", layers)?;
        let waited: u64 = waits.iter().sum();
        println!("{label:<17}  attempts {}, {waited} ms of waiting", call.attempts);
    }

    lesson.end();
    Ok(())
}

/// Answers 429 to every call until `wait` has passed.
fn rate_limited(tool: impl Tool, wait: Duration) -> impl Tool {
    FnTool::new(tool.spec().clone(), move |input, context| {
        match wait.saturating_sub(context.clock().uptime()) {
            Duration::ZERO => tool.call(input, context),
            left => {
                Err(ToolError::Transient { message: "HTTP 429".into(), retry_after: Some(left) })
            }
        }
    })
}

/// Runs Ana's booking with this `book_room`. Gives its one call, and the waits that the log has.
fn book(run_id: &str, book_room: impl Tool + 'static) -> anyhow::Result<(Call, Vec<u64>)> {
    let agent = rooms::agent(rooms::tools(MemoryBookings::shared()).with(book_room));
    let mut run = runs::outage(&runs::callers()[0]);
    let monitor = Monitor::simulated();
    let observed = monitor.task(&run.question).run_id(run_id).run(&agent, &mut run.model);
    let waits = observed.events.iter().filter_map(|event| match &event.kind {
        EventKind::Retry(retry) => Some(retry.wait_ms),
        _ => None,
    });
    Ok((observed.result?.calls.remove(0), waits.collect()))
}

fn show(label: &str, book_room: impl Tool + 'static) -> anyhow::Result<()> {
    let (call, waits) = book("run-1", book_room)?;
    let ending = if call.result.is_error { &call.result.content } else { "booked" };
    println!("{label:<17}  attempts {}, waits {waits:?} ms: {ending}", call.attempts);
    Ok(())
}
