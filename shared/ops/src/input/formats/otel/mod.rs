//! OpenTelemetry's traces. One that holds a model, tool or agent span is a run.
//!
//! Children come before their parents, a trace straddles lines and files, and a batch may be there
//! twice. So what matters of each span is kept until every file is read.

mod content;
mod labels;
mod run;
mod step;
mod usage;

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use self::labels::LabelSources;
use self::step::Step;
use super::{Aggregate, Caveat, Json, Output, Read, Reader};
use crate::input::diagnostics::{Extent, Position};
use crate::wire::otel::{Attributes, Batch, whole};

#[derive(Default)]
pub(super) struct Traces {
    traces: HashMap<String, Trace>,
    /// By instrumentation, whether any of its model spans says what was cached. Most leave out a 0.
    tells_of_cache: BTreeMap<String, bool>,
}

struct Trace {
    at: Position,
    steps: Vec<Step>,
    labels: LabelSources,
}

impl Reader for Traces {
    const PARALLEL: bool = true;
    const EXTENT: Extent = Extent::Runs;

    fn recognises(json: &str) -> bool {
        let is_batch = |batch: Batch| batch.resource_spans.is_some() || batch.is_other_signal();
        json.starts_with('{') && serde_json::from_str(json).is_ok_and(is_batch)
    }

    fn time_of(json: &str) -> Option<Timestamp> {
        let resources = super::parse::<Batch>(json).ok()?.resource_spans?;
        let spans = resources.iter().flat_map(|it| &it.scope_spans).flat_map(|it| &it.spans);
        let last_end = spans.filter_map(|span| whole(span.end_time_unix_nano)).max()?;
        Timestamp::from_nanosecond(last_end.into()).ok()
    }

    fn read<C: Aggregate>(&mut self, record: Json, output: &mut Output<C>) -> Read {
        let batch = super::parse::<Batch>(record.text)?;
        let Some(resources) = &batch.resource_spans else {
            if !batch.is_other_signal() {
                return Err("a line of OTLP/JSON needs \"resourceSpans\"".into());
            }
            output.note(Caveat::OtherSignals);
            return Ok(());
        };
        for resource in resources {
            let resource_labels = labels::of_resource(resource.resource.as_ref());
            for scope in &resource.scope_spans {
                let library = scope.scope.as_ref().map_or("", |scope| scope.name.word());
                for span in &scope.spans {
                    output.at.rank += 1;
                    if !span.has_ids() {
                        let reason = "a span needs a \"traceId\" and a \"spanId\"";
                        output.diagnostics.skip(output.at, Extent::Run, reason.to_owned());
                        continue;
                    }
                    let id = trace_id(span.trace_id.word());
                    if !(output.wanted)(&id) {
                        continue;
                    }
                    let attributes = Attributes::new(&span.attributes);
                    let step = Step::read::<C>(span, &attributes);
                    if let Some(tells) = step.tells_of_cache().filter(|_| library != "reservo") {
                        *self.tells_of_cache.entry(library.to_owned()).or_default() |= tells;
                    }
                    let trace = self.traces.entry(id).or_insert_with(|| Trace::new(output.at));
                    trace.labels.add(&step, &attributes, &resource_labels);
                    trace.steps.push(step);
                }
            }
        }
        Ok(())
    }

    fn merge(&mut self, other: Self) {
        for (id, more) in other.traces {
            let trace = self.traces.entry(id).or_insert_with(|| Trace::new(more.at));
            trace.at = trace.at.min(more.at);
            trace.steps.extend(more.steps);
            trace.labels.merge(more.labels);
        }
        for (library, tells) in other.tells_of_cache {
            *self.tells_of_cache.entry(library).or_default() |= tells;
        }
    }

    fn finish<C: Aggregate>(self, output: &mut Output<C>) {
        if self.tells_of_cache.values().any(|tells| !tells) {
            output.note(Caveat::CacheUnknown);
        }
        for (id, Trace { at, steps, labels }) in self.traces {
            let Some(events) = run::events(steps, labels.into_labels()) else {
                output.diagnostics.other_traces += 1;
                continue;
            };
            for (rank, event) in (0..).zip(events) {
                (output.at, output.agent) = (Position { rank, ..at }, event.agent);
                output.emit(event.ts, &id, event.kind);
            }
            output.agent = None;
        }
    }
}

impl Trace {
    fn new(at: Position) -> Self {
        Self { at, steps: Vec::new(), labels: LabelSources::default() }
    }
}

/// The format lets hex be in either case. Protobuf's own JSON has base64, whose case matters.
fn trace_id(written: &str) -> String {
    let is_hex = written.bytes().all(|digit| digit.is_ascii_hexdigit());
    if is_hex { written.to_ascii_lowercase() } else { written.to_owned() }
}
