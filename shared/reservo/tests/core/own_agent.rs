//! Labels, sub-agents, and the instruments around a loop of one's own.

use std::time::Duration;

use reservo::Monitor;
use reservo::agent::{Agent, Context, FnTool, ScriptedModel, ToolError, ToolSpec, Toolbox};
use reservo::cost::{Bill, PriceList};
use reservo::fault::FailFirst;
use reservo::log::{self, Content, MemorySink, Status, Trail};
use reservo::resilience::{Failure, Retry, RetryPolicy};
use serde_json::json;

fn spec(name: &str) -> ToolSpec {
    ToolSpec::new(name, "", json!({})).expect("any input")
}

#[test]
fn labels_are_logged_without_content_unless_they_are_redacted() {
    let monitor = Monitor::simulated();
    let task = monitor.task("Hola").label("version", "v8").label("member", "Ana");
    let run = task.run(&Agent::new(Toolbox::new()), &mut ScriptedModel::new().say("Hola"));
    assert_eq!(run.signals.run("run-1").unwrap().labels.get("version"), Some("v8"));

    let line = log::to_line(&Content::omitted().redact("member").filter(&run.events[0]));
    assert!(
        line.ends_with("\"labels\":{\"member\":\"[redacted]\",\"version\":\"v8\"}}\n"),
        "{line}"
    );
}

#[test]
fn a_sub_agent_has_its_own_history_and_its_own_retries() {
    let ask_policy = FnTool::new(spec("ask_policy"), |_, context| {
        let search = FnTool::new(spec("search"), |_, _| Ok(json!("x".repeat(400))));
        let flaky = FailFirst::new(search, 1, |_| ToolError::transient("busy"));
        let agent = Agent::new(Toolbox::new().with(Retry::new(flaky, RetryPolicy::default())));
        let mut model = ScriptedModel::new().call("search", json!({})).say("Yes.");
        Ok(json!(agent.run("Refunds?", &mut model, &context.sub_agent("policy")).unwrap().text()))
    });
    let mut model = ScriptedModel::new();
    model = model.call("ask_policy", json!({})).call("ask_policy", json!({})).say("Yes.");
    let run =
        Monitor::simulated().run(&Agent::new(Toolbox::new().with(ask_policy)), "?", &mut model);

    assert_eq!(run.signals.tools()["ask_policy"].attempts, Some(2));
    assert_eq!(run.signals.tools()["search"].attempts, Some(4));
    let bill = Bill::of_run(&run.events, &PriceList::course());
    let reads: Vec<_> = bill.results.iter().map(|it| (it.tool.as_str(), it.reads)).collect();
    assert_eq!(reads, [("search", 1), ("ask_policy", 2), ("search", 1), ("ask_policy", 1)]);

    let lines: String = run.events.iter().map(log::to_line).collect();
    assert_eq!(log::read(lines.as_bytes()).unwrap().events, run.events);
    assert_eq!(Trail::split(run.events)[0].steps(), 6);
}

#[test]
fn a_decision_gives_a_wait_and_does_not_sleep() {
    let (policy, context) = (RetryPolicy::default(), Context::simulated());
    let lost = ToolError::OutcomeUnknown("no reply".to_owned());
    let decide = |attempt, is_safe| {
        policy.decide(Some("pay"), attempt, Failure::of_tool(lost.clone(), is_safe), &context)
    };
    assert_eq!(decide(2, true), Ok(Duration::from_millis(200)));
    assert_eq!(decide(2, false), Err(lost.clone()));
    assert_eq!(decide(4, true), Err(lost.clone()));
    assert_eq!(context.clock().uptime(), Duration::ZERO);
}

#[tokio::test]
async fn a_task_that_is_aborted_at_an_await_is_logged_as_cancelled() {
    let log = MemorySink::shared();
    let monitor = Monitor::simulated().sink(log.clone());
    let (finished, waiting) = (monitor.task("a").begin(), monitor.task("b").begin());
    finished.finish(Status::Completed, None);
    let task = tokio::spawn(async move {
        std::future::pending::<()>().await;
        waiting.finish(Status::Completed, None)
    });
    tokio::task::yield_now().await;
    task.abort();
    assert!(task.await.unwrap_err().is_cancelled());

    let status = |trail: &Trail| trail.finished().unwrap().status.to_string();
    let statuses: Vec<_> = Trail::split(log.events()).iter().map(status).collect();
    assert_eq!(statuses, ["completed", "cancelled"]);
}
