//! What the terminal shows when a run is over.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use reservo::Observed;
use reservo::agent::RunError;
use reservo::log::{ErrorKind, EventKind};
use reservo::outcome::Verdict;
use reservo::rooms::{Booking, StoreError};

use crate::analysis::cost_gaps;
use crate::terminal;
use reservo::text::escape_controls;

/// The model's answer, then what really happened.
pub struct Summary<'a> {
    pub observed: &'a Observed,
    /// Shown for a failed run too, which may have booked before it failed. `None` if the tools
    /// were not the rooms'.
    pub booked: Option<Result<Vec<Booking>, StoreError>>,
    pub is_scripted: bool,
    /// Whether the answer was shown as it was written.
    pub is_streamed: bool,
    /// The log, unless it could not be written.
    pub log: Option<&'a Path>,
}

impl Summary<'_> {
    /// Says on stderr why the run failed, or that its answer is not to be believed.
    pub fn explain(&self) {
        match (&self.observed.result, &self.observed.verdict) {
            (Err(RunError::Incomplete(reason)), _) if reason.is_cut_off() => terminal::eprint(
                "error",
                format_args!(
                    "the model was cut off ({reason}), so none of its turn was run: raise \
                     --max-tokens, or the server's context size"
                ),
            ),
            (Err(error), _) => terminal::eprint("error", error),
            (Ok(_), Some(Verdict::Mismatch(_))) => terminal::warn(
                "the run completed, but the task was not done: the records do not match the request",
            ),
            (Ok(_), _) => {}
        }
    }

    /// Says how each tool's server first failed. Only the model was told, and it may not pass it on.
    pub fn explain_tools(&self) {
        let mut told = HashSet::new();
        for event in &self.observed.events {
            if let EventKind::ToolResult(result) = &event.kind
                && result.error_kind.is_some_and(ErrorKind::is_outage)
                && told.insert(&result.tool)
            {
                let why = result.content.as_deref().unwrap_or_default();
                terminal::eprint("error", format_args!("{}: {why}. Check its server", result.tool));
            }
        }
    }

    fn outcome(&self) -> String {
        match &self.observed.verdict {
            Some(verdict) => format!("{} ({})", verdict.outcome(), verdict.code()),
            None => "unknown".to_owned(),
        }
    }

    fn booked(&self) -> Option<String> {
        let describe = |booking: &Booking| format!("#{} {}", booking.id, booking.order);
        Some(match self.booked.as_ref()? {
            Ok(bookings) if bookings.is_empty() => "nothing".to_owned(),
            Ok(bookings) => bookings.iter().map(describe).collect::<Vec<_>>().join("; "),
            Err(error) => format!("unknown: {error}"),
        })
    }

    fn calls(&self) -> String {
        let signals = &self.observed.signals;
        let tools = signals.tool_failure_rate();
        let retries = self.observed.events.iter();
        let retries = retries.filter(|event| matches!(event.kind, EventKind::Retry(_))).count();
        let models = match signals.model_failures() {
            0 => signals.model_calls().to_string(),
            failed => format!("{} (and {failed} failed)", signals.model_calls()),
        };
        let denied =
            signals.tools().values().filter_map(|it| it.errors_by_kind.get(&ErrorKind::Denied));
        let failed = match denied.sum::<u64>() {
            0 => format!("{} failed", tools.count),
            denied => format!("{} failed, {denied} refused", tools.count - denied),
        };
        format!("model {models}, tools {} ({failed}), retries {retries}", tools.total)
    }

    /// Which model answered how often, if more than one was asked.
    fn models(&self) -> Option<String> {
        let models = self.observed.signals.models().iter();
        let models: Vec<_> = models.filter(|(_, model)| model.calls + model.failures > 0).collect();
        let each = models.iter().map(|(id, model)| match (model.calls, model.failures) {
            (calls, 0) => format!("{id} answered {calls}"),
            (0, failures) => format!("{id} failed {failures}"),
            (calls, failures) => format!("{id} answered {calls} and failed {failures}"),
        });
        (models.len() > 1).then(|| each.collect::<Vec<_>>().join("; "))
    }

    fn time(&self) -> String {
        let seconds = |ms: u64| Duration::from_millis(ms).as_secs_f64();
        let (mut first_tokens, mut paced) = (Vec::new(), 0);
        for event in &self.observed.events {
            match &event.kind {
                EventKind::ModelCall(call) => first_tokens.extend(call.first_token_ms),
                EventKind::Paced(wait) => paced += wait.wait_ms,
                _ => {}
            }
        }
        let mut time = format!("{:.2} s", self.observed.latency.as_secs_f64());
        if let Some(&ms) = first_tokens.first() {
            time += &format!(", first token after {:.2} s", seconds(ms));
        }
        if paced > 0 {
            time += &format!(", {:.2} s waiting for the rate limit", seconds(paced));
        }
        time
    }

    fn tokens(&self) -> String {
        let signals = &self.observed.signals;
        let Some(usage) = signals.usage() else {
            return "unknown".to_owned();
        };
        let is_partial = signals
            .models()
            .values()
            .any(|model| model.calls_without_usage > 0 || !model.unaccounted.is_empty());
        let floor = if is_partial { "at least " } else { "" };
        let mut tokens = format!("{floor}{} in, {} out", usage.input, usage.output);
        for (count, kind) in [(usage.cache_read, "from"), (usage.cache_write(), "into")] {
            if count > 0 {
                tokens += &format!(", {count} {kind} the cache");
            }
        }
        tokens + if usage.estimated { " (estimated)" } else { "" }
    }

    fn cost(&self) -> String {
        let signals = &self.observed.signals;
        let unpriced = signals.models().iter().find(|(_, model)| model.unpriced);
        let note = match unpriced {
            Some((id, model)) if model.unpriced_tiers.is_empty() => format!("no price for {id}"),
            Some((id, _)) => format!("no price for {id} at its tier"),
            None if self.is_scripted => "had it been live; a script costs nothing".to_owned(),
            None => signals.prices().name().to_owned(),
        };
        format!("{} ({note})", signals.cost())
    }

    fn run(&self) -> String {
        match self.log {
            Some(log) => format!("{} in {}", self.observed.run_id, log.display()),
            None => format!("{} (not logged in full)", self.observed.run_id),
        }
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Ok(answer) = &self.observed.result
            && !self.is_streamed
        {
            // Quoted, so that no line of the model's can pass for one of ours.
            for line in answer.text().trim().lines() {
                writeln!(f, "{}", format!("> {}", escape_controls(line)).trim_end())?;
            }
            writeln!(f)?;
        }
        let rows = [
            ("outcome", Some(self.outcome())),
            ("booked", self.booked()),
            ("calls", Some(self.calls())),
            ("models", self.models()),
            ("tokens", Some(self.tokens())),
            ("cost", Some(self.cost())),
            ("time", Some(self.time())),
            ("run", Some(self.run())),
        ];
        let notes = cost_gaps(&self.observed.signals).into_iter().map(|note| ("note", note));
        rows.into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .chain(notes)
            .try_for_each(|(name, value)| writeln!(f, "{name:<9}{}", escape_controls(&value)))
    }
}
