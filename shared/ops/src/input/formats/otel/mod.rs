//! OpenTelemetry's traces. One that holds a model, tool or agent span is a run.
//!
//! Children come before their parents, a trace straddles lines and files, and a batch may be there
//! twice. So a [`Step`] is kept of each span until every file is read. Then [`side_by_side`] and
//! [`calls`] leave one span for each call, [`ending`] says how each run ended, and [`unexplained`]
//! names what is left over.

mod aliases;
mod calls;
mod content;
mod ending;
mod labels;
mod own;
mod run;
mod side_by_side;
mod state;
mod step;
mod tree;
mod unexplained;
mod usage;

use std::borrow::Cow;

use foldhash::HashMap;
use jiff::Timestamp;

use self::labels::LabelSources;
use self::run::Context;
use self::step::{Origin, Step, hash};
use super::{Aggregate, Caveat, Json, Output, Read, Reader};
use crate::input::diagnostics::{Extent, Position};
use crate::wire::otel::{Attributes, Batch, whole};

#[derive(Default)]
pub(super) struct Traces {
    traces: HashMap<String, Trace>,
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
        let is_batch = |batch: Batch| batch.resources().is_some() || batch.is_other_signal();
        json.starts_with('{') && serde_json::from_str(json).is_ok_and(is_batch)
    }

    fn time_of(json: &str) -> Option<Timestamp> {
        let batch = super::parse::<Batch>(json).ok()?;
        let spans =
            batch.resources()?.iter().flat_map(|it| &it.scope_spans).flat_map(|it| &it.spans);
        let last_end = spans.filter_map(|span| whole(span.end_time_unix_nano)).max()?;
        Timestamp::from_nanosecond(last_end.into()).ok()
    }

    fn read<C: Aggregate>(&mut self, record: Json, output: &mut Output<C>) -> Read {
        let batch = super::parse::<Batch>(record.text)?;
        let Some(resources) = batch.resources() else {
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
                let origin = Origin {
                    service: hash(resource_labels.get("service.name")),
                    library: hash(library),
                    is_export: library == "reservo",
                };
                for span in &scope.spans {
                    output.at.rank += 1;
                    if !span.has_ids() {
                        let reason = "a span needs a \"traceId\" and a \"spanId\"";
                        output.diagnostics.skip(output.at, Extent::Run, reason.to_owned());
                        continue;
                    }
                    let id = normal_id(span.trace_id.word());
                    if !(output.wanted)(&id) {
                        continue;
                    }
                    let attributes = Attributes::new(&span.attributes);
                    let step = Step::read::<C>(span, &attributes, origin);
                    let trace =
                        self.traces.entry(id.into_owned()).or_insert_with(|| Trace::new(output.at));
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
    }

    fn finish<C: Aggregate>(self, output: &mut Output<C>) {
        let split = |(id, Trace { at, mut steps, labels })| {
            steps.sort_by_key(|step: &Step| step.id);
            steps.dedup_by_key(|step| step.id);
            ((id, at, labels), steps)
        };
        let (traces, mut steps): (Vec<_>, Vec<_>) = self.traces.into_iter().map(split).unzip();
        side_by_side::nest(&mut steps);
        let context = Context::of(steps.iter().flatten());
        for ((id, at, labels), steps) in traces.into_iter().zip(steps).filter(|it| !it.1.is_empty())
        {
            let Some(events) = context.events(steps, labels.into_labels(), &mut output.diagnostics)
            else {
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
fn normal_id(written: &str) -> Cow<'_, str> {
    let is_hex = || written.bytes().all(|digit| digit.is_ascii_hexdigit());
    let has_capitals = written.bytes().any(|digit| digit.is_ascii_uppercase());
    if has_capitals && is_hex() { written.to_ascii_lowercase().into() } else { written.into() }
}
