//! From the spans of one trace to the events of a run.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use reservo::log::{
    ErrorKind, EventKind, ExtraUsage, Labels, ModelFailed, RunFinished, RunStarted, Status,
};

use super::step::{Kind, Model, Step};
use crate::wire::UNKNOWN;
use crate::wire::billed::gap;

/// No real trace is this deep, and a damaged one may be a circle.
const MOST_ANCESTORS: usize = 256;

pub struct Timed {
    pub ts: Option<Timestamp>,
    pub agent: Option<Arc<str>>,
    pub kind: EventKind,
}

/// Its events in order, or `None` if the trace is no run.
pub fn events(steps: Vec<Step>, labels: Labels) -> Option<Vec<Timed>> {
    let tree = Tree::new(steps);
    if tree.steps.iter().all(|step| matches!(step.kind, Kind::Other)) {
        return None;
    }
    let is_copy = tree.copies();
    let agents = tree.sub_agents();
    let mut middle = Vec::new();
    for (index, step) in tree.steps.iter().enumerate().filter(|&(index, _)| !is_copy[index]) {
        let mut add = |at, kind| middle.push((at, timed(at, agents[index].clone(), kind)));
        step_events(step, &mut add);
    }
    // The sort is stable, and the steps are in order of their start.
    middle.sort_by_key(|(at, _)| *at);

    let (first, root) = (tree.steps.first()?, tree.root());
    let own = root.and_then(|root| root.own.as_deref());
    let started = RunStarted::new()
        .question(tree.steps.iter().find_map(|step| step.question.clone()))
        .task_id(own.and_then(|own| own.task_id.clone()))
        .end_unrecorded(own.is_some_and(|own| own.end_unrecorded))
        .labels(labels);
    let has_end = !started.end_unrecorded;
    let mut events = vec![timed(first.start, None, started.into())];
    events.extend(middle.into_iter().map(|(_, event)| event));
    if tree.has_tokens_only_on_an_agent() {
        let gap = gap(UNKNOWN, "the tokens of an agent whose model calls have no spans");
        events.push(timed(first.start, None, gap.into()));
    }
    if let Some(root) = root {
        let finished = RunFinished::new(tree.status(root)).latency_ms(root.latency_ms);
        let end = (has_end && !root.is_unfinished()).then(|| finished.into());
        let judged = own.and_then(|own| own.judged.clone()).map(EventKind::from);
        events.extend(end.into_iter().chain(judged).map(|kind| timed(root.end, None, kind)));
    }
    Some(events)
}

fn timed(nanos: u64, agent: Option<Arc<str>>, kind: EventKind) -> Timed {
    let ts = Timestamp::from_nanosecond(nanos.into()).ok().filter(|_| nanos > 0);
    Timed { ts, agent, kind }
}

fn step_events(step: &Step, add: &mut impl FnMut(u64, EventKind)) {
    match &step.kind {
        Kind::Model(model) | Kind::Extra(model) => {
            let Model { call, billed, .. } = &**model;
            let is_turn = matches!(step.kind, Kind::Model(_)) && step.error.is_none();
            if is_turn {
                add(step.end, billed.apply_to(call.clone()).into());
            } else if let Some(usage) = billed.usage {
                add(step.end, ExtraUsage::new(&call.model, usage).tier(billed.tier.clone()).into());
            } else if step.error.is_none() {
                add(step.end, gap(&call.model, "embeddings whose tokens are not on record").into());
            }
            billed
                .extra_events(&call.model, is_turn.into())
                .for_each(|it| add(step.end, it.into()));
            if let Some(error) = &step.error {
                let kind = Some(error.kind).filter(|kind| kind.is_outage());
                let failed = ModelFailed::new(&call.model, kind.unwrap_or(ErrorKind::Other));
                add(step.end, failed.latency_ms(step.latency_ms).into());
            }
        }
        Kind::Tool(call) => {
            add(step.start, call.0.clone().into());
            call.1.iter().for_each(|result| add(step.end, result.clone().into()));
        }
        Kind::Agent { .. } | Kind::Other => {}
    }
    let own_events = step.own.iter().flat_map(|own| &own.events);
    own_events.for_each(|(at, event)| add(*at, event.clone()));
}

struct Tree {
    /// Each once, in order of their start.
    steps: Vec<Step>,
    parents: Vec<Option<usize>>,
}

impl Tree {
    fn new(mut steps: Vec<Step>) -> Self {
        steps.sort_by_key(|step| step.id);
        steps.dedup_by_key(|step| step.id);
        steps.sort_by_key(|step| (step.start, step.parent.is_some(), step.end));
        let index: HashMap<_, _> = steps.iter().zip(0..).map(|(step, at)| (step.id, at)).collect();
        let parents = steps.iter().map(|step| index.get(&step.parent?).copied()).collect();
        Self { steps, parents }
    }

    /// The model, tool and agent spans around a span, from the inside out.
    fn around(&self, index: usize) -> impl Iterator<Item = (usize, &Kind)> {
        let all = std::iter::successors(self.parents[index], |&index| self.parents[index]);
        let all = all.take(MOST_ANCESTORS).map(|index| (index, &self.steps[index].kind));
        all.filter(|(_, kind)| !matches!(kind, Kind::Other))
    }

    /// The span with no parent, or else one whose parent is in a process that traces elsewhere.
    fn root(&self) -> Option<&Step> {
        let orphans =
            || self.steps.iter().zip(&self.parents).filter(|(_, parent)| parent.is_none());
        let root = orphans().find(|(step, _)| step.parent.is_none());
        let is_whole = || orphans().all(|(step, _)| step.has_remote_parent);
        root.or_else(|| orphans().next().filter(|_| is_whole())).map(|(step, _)| step)
    }

    /// A run failed if its root did, or an agent span that is inside no tool span.
    fn status(&self, root: &Step) -> Status {
        let is_outer = |index| !self.around(index).any(|(_, kind)| matches!(kind, Kind::Tool(_)));
        let outer = || (0..self.steps.len()).filter(|&at| is_outer(at)).map(|at| &self.steps[at]);
        let agents = outer().filter(|step| matches!(step.kind, Kind::Agent { .. }));
        let Some(error) = [root].into_iter().chain(agents).find_map(|step| step.error.as_ref())
        else {
            return Status::Completed;
        };
        let last_request = outer().rfind(|step| matches!(step.kind, Kind::Model(_)));
        match error.status() {
            Status::Other(_) if last_request.is_some_and(|it| it.error.is_some()) => {
                Status::ModelError
            }
            status => status,
        }
    }

    /// Which spans only repeat a call, as when a framework and its SDK both trace it.
    fn copies(&self) -> Vec<bool> {
        let mut is_copy = vec![false; self.steps.len()];
        let mut wrapped: HashMap<usize, Vec<usize>> = HashMap::new();
        for (index, step) in self.steps.iter().enumerate() {
            match (&step.kind, self.around(index).next()) {
                (Kind::Tool(inner), Some((_, Kind::Tool(outer)))) => {
                    is_copy[index] = inner.0.tool == outer.0.tool;
                }
                (Kind::Model(_), Some((outer, Kind::Model(_))))
                | (Kind::Extra(_), Some((outer, Kind::Extra(_)))) => {
                    wrapped.entry(outer).or_default().push(index);
                }
                _ => {}
            }
        }
        let inner: HashSet<_> = wrapped.values().flatten().collect();
        for &outer in wrapped.keys().filter(|index| !inner.contains(index)) {
            let counted = self.counted(outer, &wrapped, 0);
            let mut open = vec![outer];
            while let Some(index) = open.pop() {
                is_copy[index] = !counted.contains(&index);
                open.extend(wrapped.get(&index).into_iter().flatten());
            }
        }
        is_copy
    }

    /// Of a model span and those that it wraps, the ones that count: the side that says more of the
    /// tokens. An inner one that failed was an attempt.
    fn counted(
        &self,
        outer: usize,
        wrapped: &HashMap<usize, Vec<usize>>,
        depth: usize,
    ) -> Vec<usize> {
        let inner = wrapped.get(&outer).into_iter().flatten().filter(|_| depth < MOST_ANCESTORS);
        let inner = inner.flat_map(|&index| self.counted(index, wrapped, depth + 1));
        let inner: Vec<_> = inner.filter(|&index| self.steps[index].error.is_none()).collect();
        let says = |index: usize| match &self.steps[index].kind {
            Kind::Model(model) | Kind::Extra(model) => {
                (model.billed.usage.is_some(), model.tells_of_cache)
            }
            _ => (false, false),
        };
        match inner[..] {
            [] => vec![outer],
            [only] if says(outer) > says(only) => vec![outer],
            _ if says(outer).0 && !inner.iter().any(|&index| says(index).0) => vec![outer],
            _ => inner,
        }
    }

    /// For each span inside a tool's, the name of its sub-agent. Each call has a number of its own.
    fn sub_agents(&self) -> Vec<Option<Arc<str>>> {
        let mut numbers = HashMap::new();
        let mut name_of = |index: usize| {
            if let Some(name) = self.steps[index].own.as_ref().and_then(|own| own.agent.as_deref())
            {
                return Some(name.into());
            }
            let mut agent = None;
            let (call, tool) = self.around(index).find_map(|(at, kind)| match kind {
                Kind::Tool(call) => Some((at, &call.0.tool)),
                Kind::Agent { name, .. } => {
                    agent.get_or_insert(name);
                    None
                }
                _ => None,
            })?;
            let next = numbers.len() + 1;
            Some(
                format!("{}#{}", agent.unwrap_or(tool), numbers.entry(call).or_insert(next)).into(),
            )
        };
        (0..self.steps.len()).map(&mut name_of).collect()
    }

    fn has_tokens_only_on_an_agent(&self) -> bool {
        let kinds = || self.steps.iter().map(|step| &step.kind);
        kinds().any(|kind| matches!(kind, Kind::Agent { has_tokens: true, .. }))
            && !kinds().any(|kind| matches!(kind, Kind::Model(_)))
    }
}
