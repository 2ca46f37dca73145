//! From the spans of one trace to the events of a run.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use reservo::log::{
    ErrorKind, EventKind, ExtraUsage, Labels, ModelFailed, RunFinished, RunStarted,
};

use super::aliases::Aliases;
use super::state::State;
use super::step::{Kind, Model, Step};
use super::tree::Tree;
use super::{calls, ending, unexplained, usage};
use crate::input::diagnostics::{Caveat, Diagnostics, Unknown};
use crate::wire::UNKNOWN;
use crate::wire::billed::gap;

pub struct Timed {
    pub ts: Option<Timestamp>,
    pub agent: Option<Arc<str>>,
    pub kind: EventKind,
}

/// What only all the traces together show.
#[derive(Default)]
pub struct Context {
    aliases: Aliases,
    /// For each library that says what was cached, whether it leaves out a 0, as most do.
    omits_zero: HashMap<u64, bool>,
}

impl Context {
    pub fn of<'a>(steps: impl Iterator<Item = &'a Step>) -> Self {
        let mut context = Self::default();
        for (step, model) in steps.filter_map(|step| Some((step, step.model()?))) {
            if let Some(usage) = model.billed.usage.filter(|_| model.tells_of_cache) {
                *context.omits_zero.entry(step.origin.library).or_insert(true) &=
                    usage.prompt() > usage.input;
            }
            if model.has_response && !step.has_failed() && !step.origin.is_export {
                context.aliases.learn(model);
            }
        }
        context
    }

    /// A trace's events in order, or `None` if it is no run.
    pub fn events(
        &self,
        steps: Vec<Step>,
        labels: Labels,
        diagnostics: &mut Diagnostics,
    ) -> Option<Vec<Timed>> {
        let mut tree = Tree::new(steps);
        if calls::count_once(&mut tree) {
            diagnostics.caveats.insert(Caveat::SharedTotal);
        }
        let counts = unexplained::counts(&tree);
        if !tree.steps.iter().any(|step| step.is_call() || step.is_agent()) {
            counts.into_iter().for_each(|name| diagnostics.unknown(Unknown::Count, name));
            return None;
        }
        unexplained::errors(&tree)
            .into_iter()
            .for_each(|it| diagnostics.unknown(Unknown::Error, it));

        let (first, root) = (tree.steps.first()?, tree.root());
        let root = root.filter(|root| !matches!(root.state, State::Unfinished));
        let own = || tree.steps.iter().filter_map(|step| step.own.as_deref());
        let status = root.and_then(|root| ending::status(&tree, root));
        let status = status.filter(|_| !own().any(|own| own.end_unrecorded));
        let is_end_unknown = root.is_some() && status.is_none();
        if is_end_unknown && !first.origin.is_export {
            diagnostics.caveats.insert(Caveat::EndUnknown);
        }
        let started = RunStarted::new()
            .question(tree.steps.iter().find_map(|step| step.question.clone()))
            .task_id(own().find_map(|own| own.task_id.clone()))
            .end_unrecorded(is_end_unknown)
            .labels(labels);

        let mut events = vec![timed(first.start, None, started.into())];
        for (step, agent) in tree.steps.iter().zip(tree.sub_agents()) {
            self.add_events(step, &mut |at, kind| events.push(timed(at, agent.clone(), kind)));
        }
        // The sort is stable, and the steps are in order of their start.
        events[1..].sort_by_key(|event| event.ts);
        let gaps = counts.into_iter().map(|name| gap(UNKNOWN, &usage::under(name)));
        events.extend(gaps.map(|gap| timed(first.start, None, gap.into())));
        let finished =
            root.zip(status).map(|(root, it)| RunFinished::new(it).latency_ms(root.latency_ms));
        let judged = own().find_map(|own| own.judged.clone()).map(EventKind::from);
        let end = tree.root().unwrap_or(first).end;
        let last = finished.map(EventKind::from).into_iter().chain(judged);
        events.extend(last.map(|kind| timed(end, None, kind)));
        Some(events)
    }

    fn add_events(&self, step: &Step, add: &mut impl FnMut(u64, EventKind)) {
        if let Some(model) = step.model() {
            self.add_model_events(step, model, &mut |kind| add(step.end, kind));
        }
        if let Kind::Tool(call) = &step.kind {
            add(step.start, call.0.clone().into());
            call.1.iter().for_each(|result| add(step.end, result.clone().into()));
        }
        let own_events = step.own.iter().flat_map(|own| &own.events);
        own_events.for_each(|(at, event)| add(*at, event.clone()));
    }

    fn add_model_events(&self, step: &Step, model: &Model, add: &mut impl FnMut(EventKind)) {
        let Model { call, billed, .. } = model;
        let is_turn = matches!(step.kind, Kind::Model(_)) && !step.has_failed();
        if is_turn {
            let mut call = billed.apply_to(call.clone());
            let omits_zero = self.omits_zero.get(&step.origin.library) == Some(&true);
            call.cache_unknown |= !(model.tells_of_cache || omits_zero || step.origin.is_export);
            add(call.into());
        } else if let Some(usage) = billed.usage {
            add(ExtraUsage::new(&call.model, usage).tier(billed.tier.clone()).into());
        } else if !step.has_failed() {
            add(gap(&call.model, "embeddings whose tokens are not on record").into());
        }
        billed.extra_events(&call.model, is_turn.into()).for_each(|extra| add(extra.into()));
        if let Some(error) = step.state.error() {
            let kind = Some(error.kind).filter(|kind| kind.is_outage()).unwrap_or(ErrorKind::Other);
            let failed = ModelFailed::new(self.aliases.resolve(&call.model), kind);
            add(failed.latency_ms(step.latency_ms).into());
        }
    }
}

fn timed(nanos: u64, agent: Option<Arc<str>>, kind: EventKind) -> Timed {
    let ts = Timestamp::from_nanosecond(nanos.into()).ok().filter(|_| nanos > 0);
    Timed { ts, agent, kind }
}
