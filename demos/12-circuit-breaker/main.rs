//! Lesson 12: a note that callers share, what it saves, and what it costs.

use std::sync::Arc;
use std::time::Duration;

use reservo::agent::{Call, Context, Tool, Toolbox};
use reservo::clock::{Clock, FakeClock, later};
use reservo::fault::{Fault, Outage};
use reservo::log::{EventKind, MemorySink};
use reservo::resilience::{Breaker, BreakerPolicy, Guarded, Resilience};
use reservo::rooms::{self, MemoryBookings, Order, runs};

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let policy = BreakerPolicy::new(3, Duration::from_secs(30))?;
    let guard = |tools: Toolbox| {
        tools.wrap_all(|tool| {
            let breaker = Breaker::new(&tool.spec().name, policy);
            Guarded::new(tool, breaker)
        })
    };

    lesson.part("The same callers, and book_room is down for 120 s");
    let tools = guard(down_for(120)?);
    let [ana, luis, sofia, marco, julia] = runs::callers();
    for (second, order) in
        [(0, &ana), (1, &luis), (2, &sofia), (3, &marco), (40, &julia), (125, &marco)]
    {
        let (call, changes) = call_at(second, &tools, order)?;
        println!("{second:>3} s  {:<5}  {}", order.member.as_str(), call.result.content);
        changes.iter().for_each(|change| println!("{:14}breaker: {change}", ""));
    }

    lesson.part("One run a second:  x failed   - refused   o booked");
    let (bare, guarded) = (down_for(120)?, guard(down_for(120)?));
    draw("no breaker", &timeline(|| bare.clone())?);
    draw("one breaker for all runs", &timeline(|| guarded.clone())?);
    let forgetful = timeline(|| guard(bare.clone()))?;
    println!("a new breaker for each run: {}", tally(&forgetful));

    lesson.part("The price");
    println!("outage  cool-down  failing calls  refused while the tool was well");
    for (outage, cool_down) in [(120, 30), (93, 30), (93, 5), (5, 30)] {
        let policy = BreakerPolicy::new(3, Duration::from_secs(cool_down))?;
        let tools = down_for(outage)?
            .replace("book_room", |tool| Guarded::new(tool, Breaker::new("book_room", policy)))?;
        let marks = timeline(|| tools.clone())?;
        let (failing, needless) = (count(&marks, 'x'), count(&marks[outage as usize..], '-'));
        println!("{outage:>4} s  {cool_down:>7} s  {failing:>13}  {needless:>31}");
    }

    lesson.part("Retry outside, breaker inside");
    let tools = Resilience::simulated().wrap(down_for(120)?);
    for (second, order) in [(0, &ana), (1, &luis)] {
        let (call, _) = call_at(second, &tools, order)?;
        println!("{second:>3} s  {:<5}  attempts {}", order.member.as_str(), call.attempts);
    }

    lesson.end();
    Ok(())
}

/// Reservo's tools, with `book_room` down for the first `seconds`.
fn down_for(seconds: u64) -> anyhow::Result<Toolbox> {
    let during = FakeClock::START..later(FakeClock::START, Duration::from_secs(seconds));
    let down = |tool| Outage::new(tool, during, Fault::Down { wait: Duration::ZERO });
    Ok(rooms::tools(MemoryBookings::shared()).replace("book_room", down)?)
}

/// A whole run that starts at `second`: its one call, and the changes of state in its log.
fn call_at(second: u64, tools: &Toolbox, order: &Order) -> anyhow::Result<(Call, Vec<String>)> {
    let (clock, log) = (Arc::new(FakeClock::new()), MemorySink::shared());
    clock.sleep(Duration::from_secs(second));
    let context = Context::new(&format!("run-{second}"), clock).with_sink(log.clone());
    let mut run = runs::outage(order);
    let mut answer = rooms::agent(tools.clone()).run(&run.question, &mut run.model, &context)?;
    let changes = log.events().into_iter().filter_map(|event| match event.kind {
        EventKind::BreakerChanged(change) => Some(format!("{} -> {}", change.from, change.to)),
        _ => None,
    });
    Ok((answer.calls.remove(0), changes.collect()))
}

/// A mark for each run of three minutes.
fn timeline(tools_for_a_run: impl Fn() -> Toolbox) -> anyhow::Result<String> {
    let mark = |(second, order)| {
        let (call, _) = call_at(second, &tools_for_a_run(), order)?;
        Ok(match (call.ran(), call.result.is_error) {
            (false, _) => '-',
            (true, true) => 'x',
            (true, false) => 'o',
        })
    };
    (0..180).zip(runs::callers().iter().cycle()).map(mark).collect()
}

fn draw(label: &str, marks: &str) {
    println!("{label}: {}", tally(marks));
    for start in (0..marks.len()).step_by(60) {
        println!("{start:>5} s  {}", &marks[start..start + 60]);
    }
}

fn tally(marks: &str) -> String {
    let [failed, refused, booked] = ['x', '-', 'o'].map(|mark| count(marks, mark));
    format!("{failed} failed, {refused} refused, {booked} booked")
}

fn count(marks: &str, mark: char) -> usize {
    marks.matches(mark).count()
}
