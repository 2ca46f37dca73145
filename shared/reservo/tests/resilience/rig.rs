//! A tool that does as it is told, and a run to call it in.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use reservo::agent::{Agent, Call, Context, Tool, ToolError, ToolSpec, ToolUse, Toolbox};
use reservo::clock::{Clock, FakeClock, millis};
use reservo::log::{Circuit, EventKind, MemorySink};
use reservo::resilience::{Backoff, Breaker, BreakerPolicy, RetryPolicy};
use serde_json::{Value, json};

pub fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

pub fn attempts(attempts: u32) -> RetryPolicy {
    RetryPolicy::new(attempts, Backoff::default()).unwrap()
}

pub fn breaker(threshold: u32) -> Arc<Breaker> {
    Arc::new(Breaker::new("puppet", BreakerPolicy::new(threshold, ms(30_000)).unwrap()))
}

pub fn spec() -> ToolSpec {
    ToolSpec::new("puppet", "Does as it is told.", json!({"type": "object"})).unwrap()
}

/// How long a refusal says to wait.
pub fn refused_for<T>(result: Result<T, ToolError>) -> Option<Duration> {
    match result {
        Err(ToolError::CircuitOpen { wait, .. }) => Some(wait),
        _ => None,
    }
}

/// Answers by its script, a letter a call, and repeats the last: `S`uccess, transient `F`ailure,
/// `B`usiness error, `U`nknown outcome, or `P`anic.
pub struct Puppet {
    spec: ToolSpec,
    script: &'static str,
    called_at: Mutex<Vec<u64>>,
}

impl Puppet {
    pub fn new(script: &'static str) -> Arc<Self> {
        Self::with_spec(spec(), script)
    }

    pub fn with_spec(spec: ToolSpec, script: &'static str) -> Arc<Self> {
        Arc::new(Self { spec, script, called_at: Mutex::default() })
    }

    /// When each call arrived, in milliseconds.
    pub fn called_at(&self) -> Vec<u64> {
        self.called_at.lock().unwrap().clone()
    }

    pub fn calls(&self) -> usize {
        self.called_at().len()
    }
}

impl Tool for Puppet {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn call(&self, _: &Value, context: &Context) -> Result<Value, ToolError> {
        self.called_at.lock().unwrap().push(millis(context.clock().uptime()));
        let number = self.calls();
        match self.script.as_bytes()[number.min(self.script.len()) - 1] {
            b'S' => Ok(json!("done")),
            b'F' => Err(ToolError::transient(format!("down {number}"))),
            b'B' => Err(ToolError::Business("no such room".into())),
            b'U' => Err(ToolError::OutcomeUnknown("no reply".into())),
            _ => panic!("a bug in the tool"),
        }
    }
}

/// A run, with its clock and its log.
pub struct Run {
    pub clock: Arc<FakeClock>,
    pub log: Arc<MemorySink>,
    pub context: Context,
}

impl Run {
    pub fn new() -> Self {
        Self::named("run-1")
    }

    pub fn named(run_id: &str) -> Self {
        let (clock, log) = (Arc::new(FakeClock::new()), MemorySink::shared());
        let context = Context::new(run_id, clock.clone()).with_sink(log.clone());
        Self { clock, log, context }
    }

    pub fn now_ms(&self) -> u64 {
        millis(self.clock.uptime())
    }

    pub fn go_to(&self, moment_ms: u64) {
        self.clock.sleep(ms(moment_ms - self.now_ms()));
    }

    /// Calls `tool` as the agent would.
    pub fn call(&self, tool: &Arc<impl Tool + ?Sized + 'static>) -> Call {
        self.ask(&Toolbox::new().with(tool.clone()), &tool.spec().name, json!({}))
    }

    pub fn ask(&self, tools: &Toolbox, name: &str, input: Value) -> Call {
        let request = ToolUse { id: "toolu_01".into(), name: name.into(), input };
        Agent::new(tools.clone()).dispatch(&request, &self.context)
    }

    /// Fails calls until `breaker` opens.
    pub fn trip(&self, breaker: &Breaker) {
        while breaker.admit(&self.context).unwrap().failed().is_none() {}
    }

    pub fn circuit(&self, breaker: &Breaker) -> Circuit {
        breaker.state(&self.context).circuit()
    }

    pub fn streak(&self, breaker: &Breaker) -> Option<u32> {
        breaker.state(&self.context).streak()
    }

    /// The waits that the log has.
    pub fn waits(&self) -> Vec<u64> {
        let waits = self.log.events().into_iter().filter_map(|event| match event.kind {
            EventKind::Retry(retry) => Some(retry.wait_ms),
            _ => None,
        });
        waits.collect()
    }

    /// The changes of circuit that the log has.
    pub fn changes(&self) -> Vec<(Circuit, Circuit)> {
        let changes = self.log.events().into_iter().filter_map(|event| match event.kind {
            EventKind::BreakerChanged(change) => Some((change.from, change.to)),
            _ => None,
        });
        changes.collect()
    }
}
