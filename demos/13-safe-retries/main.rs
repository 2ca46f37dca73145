//! Lesson 13: a reply is lost. One retry books twice, and another books once.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reservo::Monitor;
use reservo::agent::{
    Context, FnTool, Idempotency, ScriptedModel, Tool, ToolError, ToolSpec, Toolbox,
};
use reservo::clock::{FakeClock, later};
use reservo::fault::{Fault, Outage};
use reservo::resilience::{Keyed, Retry, RetryPolicy};
use reservo::rooms::{self, Bookings, MemoryBookings, runs};
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let policy = RetryPolicy::default();

    lesson.part("Retry whatever fails");
    ana_books(&[1], |tools| {
        tools.wrap_all(|tool| {
            FnTool::new(tool.spec().clone(), move |input, context| {
                tool.call(input, context).or_else(|_| tool.call(input, context))
            })
        })
    })?;

    lesson.part("Retry only what is safe");
    ana_books(&[1], |tools| tools.wrap_all(|tool| Retry::new(tool, policy)))?;

    lesson.part("Retry with a key");
    ana_books(&[1], |tools| tools.wrap_all(|tool| Keyed::new(Retry::new(tool, policy))))?;

    lesson.part("No retry layer, and the model asks again");
    ana_books(&[2], |tools| tools)?;

    lesson.part("The same with a key, and then Ana calls back");
    ana_books(&[2, 1], |tools| tools.wrap_all(Keyed::new))?;

    lesson.part("A tool of your own that honours its key");
    let tool = Keyed::new(Retry::new(print_badge()?, policy));
    println!("caller reads  {}", tool.call(&json!({"member": "Ana"}), &Context::simulated())?);

    lesson.end();
    Ok(())
}

/// Prints a visitor's badge, once for each key. The reply to a new badge is always lost.
fn print_badge() -> anyhow::Result<impl Tool> {
    let printed = Mutex::new(HashSet::new());
    let spec = ToolSpec::new("print_badge", "Prints a badge.", json!({"type": "object"}))?;
    Ok(FnTool::new(spec.idempotency(Idempotency::WithKey), move |_input, context| {
        let key = context.idempotency_key().ok_or(ToolError::Business("no key".into()))?;
        let is_new = printed.lock().unwrap_or_else(PoisonError::into_inner).insert(key.clone());
        println!("print_badge   {key} -> {}", if is_new { "printed" } else { "already printed" });
        if is_new { Err(ToolError::OutcomeUnknown("no reply".into())) } else { Ok(json!("ready")) }
    }))
}

/// Runs Ana's order once for each of `requests`: how often that run's model asks for `book_room`.
/// The first reply of all is lost, after the booking is made.
fn ana_books(requests: &[u32], wrap: impl Fn(Toolbox) -> Toolbox) -> anyhow::Result<()> {
    let bookings = MemoryBookings::shared();
    let first_second = FakeClock::START..later(FakeClock::START, Duration::from_secs(1));
    let lost_reply = Fault::LostReply { percent: 100, wait: Duration::from_secs(2) };
    let tools = rooms::tools(bookings.clone())
        .replace("book_room", |tool| Outage::new(overheard(tool), first_second, lost_reply))?;
    let (agent, monitor) = (rooms::agent(wrap(tools)), Monitor::simulated());

    let [ana, ..] = runs::callers();
    for &times in requests {
        let ask = |model: ScriptedModel, _| model.call("book_room", json!(ana));
        let mut model = (0..times).fold(ScriptedModel::new(), ask).say("Fin.");
        let answer = monitor.run(&agent, &runs::outage(&ana).question, &mut model).result?;
        for call in answer.calls {
            println!("model reads   {}", call.result.content);
        }
    }
    for booking in bookings.list()? {
        println!("in the store  #{} {}, by {}", booking.id, booking.order, booking.run_id);
    }
    Ok(())
}

/// Prints each call as the booking system sees it, which the agent never can.
fn overheard(tool: impl Tool) -> impl Tool {
    FnTool::new(tool.spec().clone(), move |input, context| {
        let output = tool.call(input, context)?;
        let key = context.idempotency_key().map_or("no key", |key| key.as_str());
        println!("book_room     {key} -> #{}", output["booking_id"]);
        Ok(output)
    })
}
