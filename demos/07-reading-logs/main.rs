//! Lesson 07: the five questions, answered from nothing but a log.

mod evening;

use reservo::cost::PriceList;
use reservo::log::{self, EventKind, Trail};
use reservo::signals::{Rate, Signals};

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let text = evening::log()?;

    lesson.part("What is in the file");
    let log = log::read(text.as_bytes())?;
    println!("{} events", log.events.len());
    for skipped in &log.skipped {
        let line = text.lines().nth(skipped.number - 1).unwrap_or_default();
        println!("line {} is damaged: {line}", skipped.number);
    }

    lesson.part("The lines about the call toolu_03");
    for event in &log.events {
        match &event.kind {
            EventKind::ToolUse(call) if call.call_id == "toolu_03" => {
                println!("{}  tool_use     {}", event.run_id, call.tool);
            }
            EventKind::ToolResult(end) if end.call_id == "toolu_03" => {
                println!("{}  tool_result  {}, is_error: {}", event.run_id, end.tool, end.is_error);
            }
            _ => {}
        }
    }

    let signals = Signals::of(&log.events, PriceList::course());
    let trails = Trail::split(log.events);
    for trail in &trails {
        let ending =
            trail.finished().map_or("never finished".to_owned(), |end| end.status.to_string());
        lesson.part(&format!("{}: {ending}", trail.run_id));
        five_answers(trail, &signals);
    }

    lesson.part("All four runs");
    println!("run error rate    {}", signals.run_error_rate());
    let ends = trails.iter().filter_map(Trail::finished);
    let flattering = Rate::of(ends.map(|end| end.status != log::Status::Completed));
    println!("  from run_finished lines alone, it would be {flattering}");
    println!("failure rate by tool");
    for (name, tool) in signals.tools() {
        println!("  {name:<15} {}", tool.failure_rate());
    }

    lesson.end();
    Ok(())
}

fn five_answers(trail: &Trail, signals: &Signals) {
    let calls = trail.calls();
    let tools: Vec<_> = calls.iter().map(|call| call.tool).collect();
    let failed = calls.iter().filter(|call| call.result.is_some_and(|result| result.is_error));
    let cost = signals.run(&trail.run_id).map(|run| run.cost.to_string());
    let latency = trail.finished().and_then(|end| end.latency_ms).map(|ms| format!("{ms} ms"));

    // Of a run with no end, the log has only what happened up to its last whole line.
    let so_far = if trail.finished().is_some() { "" } else { " so far" };
    println!("steps     {}{so_far}", trail.steps());
    println!("tools     {}", tools.join(", "));
    println!("failed    {} of {} calls", failed.count(), calls.len());
    for call in calls.iter().filter(|call| call.result.is_none()) {
        println!("          {} has no result: it may or may not have worked", call.tool);
    }
    println!("cost      {}{so_far}", cost.as_deref().unwrap_or("unknown"));
    println!("latency   {}", latency.as_deref().unwrap_or("unknown"));
}
