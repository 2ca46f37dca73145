//! One call around a run.

mod guard;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::agent::{Agent, Answer, Context, Delta, IdempotencyKey, Model, RunError};
use crate::clock::{Clock, FakeClock, SystemClock};
use crate::cost::PriceList;
use crate::log::{Event, MemorySink, RunStarted, Sink, Status};
use crate::outcome::{Checked, Verdict};
use crate::signals::Signals;
pub use guard::RunGuard;

/// Runs an agent with its instruments on: it names the run, records its start and end, and gives
/// back its signals whether it succeeds or fails. [The crate's example](crate) uses one.
pub struct Monitor {
    clock: Arc<dyn Clock>,
    prices: Arc<PriceList>,
    sinks: Vec<Arc<dyn Sink>>,
    id_prefix: String,
    runs_begun: AtomicU64,
}

impl Monitor {
    /// For production: the machine's clock, and run ids that no other process will use.
    pub fn new(prices: impl Into<Arc<PriceList>>) -> Self {
        // The standard library seeds each `RandomState` from the operating system.
        let random = RandomState::new().hash_one(std::process::id());
        Self::with(Arc::new(SystemClock::new()), prices.into()).id_prefix(format!("{random:016x}"))
    }

    /// For lessons and tests: a fake clock, the course's price, and the ids `run-1`, `run-2`, …
    pub fn simulated() -> Self {
        Self::with(Arc::new(FakeClock::new()), Arc::new(PriceList::course()))
    }

    pub(crate) fn with(clock: Arc<dyn Clock>, prices: Arc<PriceList>) -> Self {
        let id_prefix = "run".to_owned();
        Self { clock, prices, sinks: Vec::new(), id_prefix, runs_begun: AtomicU64::new(0) }
    }

    /// Sets the clock that runs are timed by.
    pub fn clock(self, clock: Arc<dyn Clock>) -> Self {
        Self { clock, ..self }
    }

    /// Sets the prices.
    pub fn prices(self, prices: impl Into<Arc<PriceList>>) -> Self {
        Self { prices: prices.into(), ..self }
    }

    /// Names runs `PREFIX-1`, `PREFIX-2`, … Monitors that share a log need different prefixes.
    pub fn id_prefix(self, prefix: impl Into<String>) -> Self {
        Self { id_prefix: prefix.into(), ..self }
    }

    /// Sends every event to `sink` as it happens, as well as to any earlier one.
    pub fn sink(mut self, sink: Arc<dyn Sink>) -> Self {
        self.sinks.push(sink);
        self
    }

    /// Runs `agent` on `question`.
    ///
    /// A panic in the model is not caught, unless by [`CatchPanic`](crate::resilience::CatchPanic).
    /// The log then has the run's steps and no end, just as if the process had been killed.
    pub fn run(&self, agent: &Agent, question: &str, model: &mut dyn Model) -> Observed {
        self.task(question).run(agent, model)
    }

    /// Prepares a run that needs more than [`Monitor::run`] takes.
    ///
    /// ```
    /// use reservo::Monitor;
    /// use reservo::agent::{Agent, ScriptedModel, Toolbox};
    /// use reservo::outcome::Evidence;
    ///
    /// let refunded_orders = [12, 15];
    /// let observed = Monitor::simulated()
    ///     .task("Refund order 17")
    ///     .task_id("refund-17")
    ///     .verify(|_answer, _run_id| {
    ///         let evidence = Evidence::record("orders", format!("refunded: {refunded_orders:?}"));
    ///         evidence.verdict(refunded_orders.contains(&17))
    ///     })
    ///     .run(&Agent::new(Toolbox::new()), &mut ScriptedModel::new().say("Refunded!"));
    ///
    /// assert!(observed.result.is_ok());
    /// assert_eq!(observed.signals.outcomes().not_succeeded, 1);
    /// ```
    pub fn task<'a>(&'a self, question: &'a str) -> Task<'a> {
        Task {
            monitor: self,
            question,
            run_id: None,
            started: RunStarted::new().question(question.to_owned()),
            key: None,
            timeout: None,
            check: None,
            listener: None,
            principal: None,
        }
    }

    fn next_run_id(&self) -> String {
        format!("{}-{}", self.id_prefix, self.runs_begun.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

type Verifier<'a> = Box<dyn FnOnce(&Answer, &str) -> Verdict + 'a>;
type Guard<'a> = Box<dyn FnOnce(Result<&Answer, &RunError>, &Context) -> Checked + 'a>;
type Listener = Box<dyn Fn(Delta<'_>) + Send + Sync>;

/// What gives a run its verdict.
enum Check<'a> {
    Verifier(Verifier<'a>),
    Guard(Guard<'a>),
}

/// A run that has not begun: see [`Monitor::task`].
#[must_use = "nothing happens until `run` is called"]
pub struct Task<'a> {
    monitor: &'a Monitor,
    question: &'a str,
    run_id: Option<String>,
    started: RunStarted,
    key: Option<IdempotencyKey>,
    timeout: Option<Duration>,
    check: Option<Check<'a>>,
    listener: Option<Listener>,
    principal: Option<String>,
}

impl<'a> Task<'a> {
    /// Gives the run an id of your own, such as a request's. No other run may have it.
    pub fn run_id(self, run_id: impl Into<String>) -> Self {
        Self { run_id: Some(run_id.into()), ..self }
    }

    /// Marks the run as a trial of this task.
    pub fn task_id(self, task_id: impl Into<String>) -> Self {
        Self { started: self.started.task_id(task_id.into()), ..self }
    }

    /// Gives the run a label, such as its customer or its prompt's version, by which a report can
    /// filter and group runs. Labels are logged even where content is not.
    pub fn label(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.started.labels.insert(name, value);
        self
    }

    /// Names the request that the run serves. Runs with one key make each
    /// [keyed](crate::resilience::Keyed) write once between them.
    pub fn idempotency_key(self, key: IdempotencyKey) -> Self {
        Self { key: Some(key), ..self }
    }

    /// Names whom the run acts for, which is what a [policy](crate::permission) goes by. It is not
    /// logged: add a [label](Self::label) for that.
    pub fn acting_for(self, principal: impl Into<String>) -> Self {
        Self { principal: Some(principal.into()), ..self }
    }

    /// Gives the whole run a deadline.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Has `listener` told of the model's text as it is written, if the model streams. That text
    /// comes before any [guard](Self::guard) has seen it.
    pub fn on_delta(self, listener: impl Fn(Delta<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// Has the answer judged, and the outcome logged. `verifier` gets the answer and the run's id.
    /// A run with no answer has failed the first gate, and is not passed to it.
    ///
    /// A task has one check: this replaces any earlier verifier or [guard](Self::guard).
    pub fn verify(self, verifier: impl FnOnce(&Answer, &str) -> Verdict + 'a) -> Self {
        Self { check: Some(Check::Verifier(Box::new(verifier))), ..self }
    }

    /// Has the run checked before the customer sees anything. `guard` gives the verdict, in the
    /// place of any [verifier](Self::verify), and may correct [the reply](Observed::reply).
    ///
    /// It also gets a run that failed, which may have done its work first. Its context has no
    /// deadline, and the time that it takes is part of the run's latency.
    ///
    /// ```
    /// use reservo::Monitor;
    /// use reservo::agent::{Agent, ScriptedModel, Toolbox};
    /// use reservo::outcome::{Checked, Evidence};
    ///
    /// let refunded_orders = [12, 15];
    /// let observed = Monitor::simulated()
    ///     .task("Refund order 17")
    ///     .guard(|_result, _context| {
    ///         let done = refunded_orders.contains(&17);
    ///         let verdict = Evidence::record("orders", format!("{refunded_orders:?}")).verdict(done);
    ///         Checked::corrected(verdict, if done { "It is refunded." } else { "It is not refunded." })
    ///     })
    ///     .run(&Agent::new(Toolbox::new()), &mut ScriptedModel::new().say("Refunded!"));
    ///
    /// assert_eq!(observed.reply.as_deref(), Some("It is not refunded."));
    /// assert_eq!(observed.result?.text(), "Refunded!");
    /// # Ok::<(), reservo::agent::RunError>(())
    /// ```
    pub fn guard(
        self,
        guard: impl FnOnce(Result<&Answer, &RunError>, &Context) -> Checked + 'a,
    ) -> Self {
        Self { check: Some(Check::Guard(Box::new(guard))), ..self }
    }

    /// Starts the run for a loop of your own, such as an async one, which records its steps in the
    /// guard's context. A verifier or a guard that was set here is not called.
    pub fn begin(self) -> RunGuard {
        let monitor = self.monitor;
        let run_id = self.run_id.unwrap_or_else(|| monitor.next_run_id());
        let memory = MemorySink::shared();
        let mut context = Context::new(&run_id, monitor.clock.clone()).with_sink(memory.clone());
        for sink in &monitor.sinks {
            context = context.with_sink(sink.clone());
        }
        if let Some(key) = self.key {
            context = context.with_idempotency_key(key);
        }
        if let Some(principal) = &self.principal {
            context = context.acting_for(principal);
        }
        if let Some(listener) = self.listener {
            context = context.on_delta(listener);
        }
        context.record(self.started);
        RunGuard::new(context, self.timeout, memory, monitor.prices.clone())
    }

    /// Runs it.
    pub fn run(mut self, agent: &Agent, model: &mut dyn Model) -> Observed {
        let (question, check) = (self.question, self.check.take());
        let mut run = self.begin();
        let run_id = run.context().run_id().to_owned();
        let result = agent.run(question, model, run.context());
        let mut latency = run.elapsed();
        let (verdict, correction) = match (check, &result) {
            (None, _) => (None, None),
            // The customer waits for a guard, and not for a verifier.
            (Some(Check::Guard(guard)), _) => {
                let checked = guard(result.as_ref(), run.context_without_deadline());
                latency = run.elapsed();
                (Some(checked.verdict), checked.correction)
            }
            (Some(Check::Verifier(verify)), Ok(answer)) => (Some(verify(answer, &run_id)), None),
            (Some(Check::Verifier(_)), Err(_)) => (Some(Verdict::ModelNotCompleted), None),
        };
        let status = result.as_ref().map_or_else(RunError::status, |_| Status::Completed);
        let (events, signals) = run.end(status, latency, verdict.as_ref());

        let reply = correction.or_else(|| result.as_ref().ok().map(Answer::text));
        Observed { run_id, result, reply, verdict, latency, signals, events }
    }
}

/// A run, and all that its instruments saw.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Observed {
    /// Its id in the log.
    pub run_id: String,
    /// What the agent returned.
    pub result: Result<Answer, RunError>,
    /// What to tell the customer: the [guard](Task::guard)'s correction, or else the answer's text.
    /// `None` for a run that failed and was not corrected.
    pub reply: Option<String>,
    /// Whether it did the task, if it was [verified](Task::verify).
    pub verdict: Option<Verdict>,
    /// How long it took.
    pub latency: Duration,
    /// The four signals, for this run alone. Merge them to get those of a batch.
    pub signals: Signals,
    /// Its events, with their content.
    pub events: Vec<Event>,
}
