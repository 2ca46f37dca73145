//! A loop of your own on tokio, with Reservo's log, prices, backoff and breaker and none of its agent.

use reservo::agent::ModelError;
use reservo::cost::{PriceList, Usage};
use reservo::log::{LogFile, ModelCall, Status};
use reservo::resilience::{Breaker, BreakerPolicy, RetryPolicy};

/// Stands for your provider's async client. It is overloaded at first.
async fn ask(attempt: u32) -> Result<Usage, ModelError> {
    let overloaded = ModelError::Transient { message: "529".into(), retry_after: None };
    if attempt == 1 { Err(overloaded) } else { Ok(Usage::new(1000, 100)) }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let log = std::sync::Arc::new(LogFile::append("RUN_LOG.jsonl"));
    let monitor = reservo::Monitor::new(PriceList::built_in()).sink(log);
    let breaker = Breaker::new("gpt-4o", BreakerPolicy::default());

    // If this task is dropped, or leaves by a `?`, the guard logs the run as cancelled.
    let run = monitor.task("Hello").label("customer", "acme").begin();
    let (context, mut attempt) = (run.context(), 1);
    let usage = loop {
        let permit = breaker.admit(context)?;
        match ask(attempt).await {
            Ok(usage) => {
                permit.answered();
                break usage;
            }
            Err(error) => {
                permit.failed();
                let wait = RetryPolicy::default().decide(None, attempt, error.into(), context)?;
                tokio::time::sleep(wait).await;
            }
        }
        attempt += 1;
    };
    context.record(ModelCall::new("gpt-4o").usage(usage));
    let signals = run.finish(Status::Completed, None);
    println!("retries: {}, cost: {}", signals.model_retries(), signals.cost());
    Ok(())
}
