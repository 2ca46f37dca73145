//! Lesson 06: events, written as they happen, outlive the run that they describe.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use reservo::Monitor;
use reservo::agent::{Agent, Context, Model, ModelError, Reply, Request, ScriptedModel};
use reservo::log::{self, Content, EventKind, LogFile, Sink};
use reservo::rooms::{self, MemoryBookings, runs};
use serde_json::{Value, json};

const QUESTION: &str = "Reserva Focus pro 3h para Ana";

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let agent = rooms::agent(rooms::modelled_tools(MemoryBookings::shared()));

    lesson.part("The stuck run, with a log");
    let text = lesson::with_scratch_file(|path| {
        let monitor = Monitor::simulated().sink(Arc::new(LogFile::append(path)));
        let mut stuck = runs::stuck();
        monitor.run(&agent.clone().max_iterations(2), &stuck.question, &mut stuck.model);
    })?;
    print!("{text}");

    lesson.part("A crash, just after a booking");
    let at_the_end = lesson::with_scratch_file(|path| {
        let file = LogFile::append(path);
        survive(|| {
            let observed = Monitor::simulated().run(&agent, QUESTION, &mut Crashes(book_ana()));
            observed.events.iter().for_each(|event| file.record(event));
        });
    })?;
    let as_it_happens = lesson::with_scratch_file(|path| {
        let monitor = Monitor::simulated().sink(Arc::new(LogFile::append(path)));
        survive(|| {
            monitor.run(&agent, QUESTION, &mut Crashes(book_ana()));
        });
    })?;
    println!("written at the end:    {} lines", at_the_end.lines().count());
    println!("written as it happens: {} lines", as_it_happens.lines().count());
    for event in log::read(as_it_happens.as_bytes())?.events {
        match event.kind {
            EventKind::RunStarted(_) => println!("  run_started"),
            EventKind::ModelCall(_) => println!("  model_call"),
            EventKind::ToolUse(call) => println!("  tool_use     {}", call.tool),
            EventKind::ToolResult(end) => {
                println!("  tool_result  {}, is_error: {}", end.tool, end.is_error);
            }
            other => println!("  {other:?}"),
        }
    }

    lesson.part("What the log knows of Ana");
    print_content("by default", Content::omitted(), &agent)?;
    print_content("kept", Content::kept(), &agent)?;
    print_content("member redacted", Content::kept().redact("member"), &agent)?;
    let allowlist = Content::allowlist()
        .allow("room", |room| room == "Focus" || room == "Studio" || room == "Boardroom")
        .allow("hours", Value::is_u64);
    print_content("allowlist", allowlist, &agent)?;

    lesson.end();
    Ok(())
}

fn book_ana() -> ScriptedModel {
    let order = json!({"room": "Focus", "tier": "pro", "hours": 3, "member": "Ana"});
    ScriptedModel::new().call("book_room", order)
}

/// A model whose client has a bug: where its script ends, it panics.
struct Crashes(ScriptedModel);

impl Model for Crashes {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        // `resume_unwind` is a panic that prints no report, which would clutter the lesson.
        self.0.reply(request, context).or_else(|_| resume_unwind(Box::new("a bug in the client")))
    }
}

/// Stops a panic in `run`, so that the demo lives to look at what it left.
fn survive(run: impl FnOnce()) {
    catch_unwind(AssertUnwindSafe(run)).expect_err("this run is written to crash");
}

/// Logs Ana's booking under these rules, and shows what the file then holds.
fn print_content(title: &str, content: Content, agent: &Agent) -> io::Result<()> {
    let text = lesson::with_scratch_file(|path| {
        let file = LogFile::append(path).content(content);
        let monitor = Monitor::simulated().sink(Arc::new(file));
        monitor.run(agent, QUESTION, &mut book_ana().say("Reservé Focus para Ana."));
    })?;
    println!("{title}: her name is on {} of {} lines", named(&text), text.lines().count());
    for event in log::read(text.as_bytes())?.events {
        match event.kind {
            EventKind::RunStarted(log::RunStarted { question: Some(question), .. }) => {
                println!("  question  {question}");
            }
            EventKind::ToolUse(log::ToolUse { input: Some(input), .. }) => {
                println!("  input     {input}");
            }
            EventKind::ModelCall(log::ModelCall { text: Some(text), .. }) => {
                println!("  text      {text}");
            }
            _ => {}
        }
    }
    Ok(())
}

fn named(text: &str) -> usize {
    text.lines().filter(|line| line.contains("Ana")).count()
}
