//! The figures of each group of runs, mostly in one pass over the input.
//!
//! A run's group is known from one of its events, and the others may be read first or
//! by another thread. Those wait until it is known. If too many wait, or a group has to be corrected,
//! the input is read again with every group settled.

use std::mem;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use indexmap::IndexMap;
use jiff::Timestamp;
use rayon::prelude::*;
use reservo::log::{Event, EventKind, ExtraUsage, ModelCall, ModelFailed};

use super::{Aggregate, Figures, Position};
use crate::input::By;

/// How many more events may wait before a thread looks for their assignments again.
const RETRY_AFTER: usize = 1000;
const MOST_WAITING: usize = 100_000;

/// Some of the runs.
#[derive(Debug)]
pub struct Group {
    /// What they have in common. `None` for those that lack the label, a time or a model.
    pub key: Option<String>,
    /// Their figures.
    pub figures: Figures,
}

/// It sorts as groups are shown.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key {
    /// A period's start, and the group's name.
    Known(Option<Timestamp>, Arc<str>),
    Unknown,
}

/// What one event says of its run's group. The least claim stands.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    is_last_resort: bool,
    ts: Option<Timestamp>,
    key: Key,
}

/// The group of each run, which all threads share.
#[derive(Default)]
pub struct Assignments {
    claims: Mutex<HashMap<String, Claim>>,
    needs_another_pass: AtomicBool,
    are_settled: bool,
}

impl Assignments {
    /// Whether the pass that has ended must be made again. If so, the assignments are now final.
    pub fn settle(&mut self) -> bool {
        self.are_settled = true;
        mem::take(self.needs_another_pass.get_mut())
    }

    fn claim(&self, run_id: &str, claim: Claim) {
        let mut claims = self.claims();
        match claims.get_mut(run_id) {
            None => drop(claims.insert(run_id.to_owned(), claim)),
            Some(earlier) if claim < *earlier => {
                self.needs_another_pass.fetch_or(claim.key != earlier.key, Relaxed);
                *earlier = claim;
            }
            Some(_) => {}
        }
    }

    fn of(&self, run_id: &str) -> Option<Key> {
        let key = self.claims().get(run_id).map(|claim| claim.key.clone());
        key.or(self.are_settled.then_some(Key::Unknown))
    }

    fn claims(&self) -> MutexGuard<'_, HashMap<String, Claim>> {
        self.claims.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Groups<'a> {
    by: &'a By,
    assignments: &'a Assignments,
    empty: Figures,
    groups: IndexMap<Key, Figures>,
    waiting: Vec<Event>,
    next_retry: usize,
    // The last answers, each with its group's index. The next event mostly has the same.
    last_run: Option<(String, usize)>,
    last_model: Option<(String, usize)>,
    last_period: Option<(Range<Timestamp>, usize)>,
    /// The time of the last run's earliest claim from this thread.
    last_claim: Option<Option<Timestamp>>,
}

impl<'a> Groups<'a> {
    pub fn new(by: &'a By, assignments: &'a Assignments, empty: Figures) -> Self {
        Self {
            by,
            assignments,
            empty,
            groups: IndexMap::new(),
            waiting: Vec::new(),
            next_retry: RETRY_AFTER,
            last_run: None,
            last_model: None,
            last_period: None,
            last_claim: None,
        }
    }

    /// The figures of all the runs, and the groups in order.
    pub fn finish(mut self) -> (Figures, Vec<Group>) {
        self.claim_for_the_waiting();
        for event in mem::take(&mut self.waiting) {
            let group =
                self.group_of_run(&event.run_id).unwrap_or_else(|| self.index(Key::Unknown));
            self.add_at(group, &event);
        }
        self.groups.sort_unstable_keys();
        let copies = Vec::from_iter(self.groups.values()).into_par_iter().cloned();
        let all = copies.reduce_with(|mut all, more| {
            all.merge(more);
            all
        });
        let groups = self.groups.into_iter().filter_map(|(key, figures)| {
            let key = if let Key::Known(_, name) = key { Some(name.to_string()) } else { None };
            let is_empty = figures.signals.run_count() == 0 && figures.signals.models().is_empty();
            (!is_empty).then_some(Group { key, figures })
        });
        (all.unwrap_or(self.empty), groups.collect())
    }

    fn index(&mut self, key: Key) -> usize {
        let entry = self.groups.entry(key);
        let index = entry.index();
        entry.or_insert_with(|| self.empty.clone());
        index
    }

    /// The group of this event's own time or model.
    fn own_group(&mut self, event: &Event) -> Option<usize> {
        match self.by {
            By::Period(period, zone) => {
                let at = event.ts?;
                if !self.last_period.as_ref().is_some_and(|(times, _)| times.contains(&at)) {
                    let (times, name) = period.around(at, zone)?;
                    let index = self.index(Key::Known(Some(times.start), name.into()));
                    self.last_period = Some((times, index));
                }
                self.last_period.as_ref().map(|(_, index)| *index)
            }
            By::Model => {
                let model = billed_model(event)?;
                if self.last_model.as_ref().is_none_or(|(last, _)| last != model) {
                    let index = self.index(Key::Known(None, model.into()));
                    self.last_model = Some((model.to_owned(), index));
                }
                self.last_model.as_ref().map(|(_, index)| *index)
            }
            By::Label(_) => None,
        }
    }

    /// Lets `event` say where its run belongs, if it is the kind that can.
    fn claim(&mut self, event: &Event) {
        let is_last_run = self.last_run.as_ref().is_some_and(|(id, _)| *id == event.run_id);
        let group = match (self.by, &event.kind) {
            _ if self.assignments.are_settled => return,
            (By::Label(name), EventKind::RunStarted(started)) => {
                started.labels.get(name).map(|value| self.index(Key::Known(None, value.into())))
            }
            (By::Period(..), EventKind::RunStarted(_)) => self.own_group(event),
            (By::Model, EventKind::ModelCall(_) | EventKind::ModelFailed(_))
                if !is_last_run || self.last_claim.is_none_or(|ts| ts >= event.ts) =>
            {
                self.own_group(event)
            }
            _ => return,
        };
        let claim = Claim { is_last_resort: false, ts: event.ts, key: self.key(group) };
        self.assignments.claim(&event.run_id, claim);
        self.last_run = None;
        self.group_of_run(&event.run_id);
        self.last_claim = Some(event.ts);
    }

    /// A run whose start is not in the input has a time all the same.
    fn claim_for_the_waiting(&mut self) {
        let waiting = mem::take(&mut self.waiting);
        for event in waiting.iter().filter(|event| !matches!(event.kind, EventKind::RunJudged(_))) {
            if let group @ Some(_) = self.own_group(event) {
                let claim = Claim { is_last_resort: true, ts: event.ts, key: self.key(group) };
                self.assignments.claim(&event.run_id, claim);
            }
        }
        self.waiting = waiting;
    }

    fn key(&self, group: Option<usize>) -> Key {
        let known = group.and_then(|index| self.groups.get_index(index));
        known.map_or(Key::Unknown, |(key, _)| key.clone())
    }

    fn group_of_run(&mut self, run_id: &str) -> Option<usize> {
        if self.last_run.as_ref().is_none_or(|(last, _)| last != run_id) {
            let index = self.index(self.assignments.of(run_id)?);
            (self.last_run, self.last_claim) = (Some((run_id.to_owned(), index)), None);
        }
        self.last_run.as_ref().map(|(_, index)| *index)
    }

    fn add_at(&mut self, group: usize, event: &Event) {
        let payer = billed_model(event).and_then(|_| self.own_group(event)).unwrap_or(group);
        match self.groups.get_disjoint_indices_mut([group, payer]) {
            Ok([(_, group), (_, payer)]) => group.signals.add_billing_to(event, &mut payer.signals),
            Err(_) => self.groups[group].add(event, Position::default()),
        }
    }

    fn add_or_hold(&mut self, event: &Event) {
        match self.group_of_run(&event.run_id) {
            Some(group) => self.add_at(group, event),
            None => self.waiting.push(event.clone()),
        }
    }

    fn retry_the_waiting(&mut self) {
        mem::take(&mut self.waiting).iter().for_each(|event| self.add_or_hold(event));
        if self.waiting.len() > MOST_WAITING {
            self.claim_for_the_waiting();
            self.waiting.clear();
            self.assignments.needs_another_pass.store(true, Relaxed);
        }
        self.next_retry = 2 * self.waiting.len() + RETRY_AFTER;
    }
}

impl Aggregate for Groups<'_> {
    const CONTENT: bool = false;

    fn add(&mut self, event: &Event, _: Position) {
        self.claim(event);
        self.add_or_hold(event);
        if self.waiting.len() >= self.next_retry {
            self.retry_the_waiting();
        }
    }

    fn add_pair(&mut self, request: &Event, result: &Event, at: Position) {
        match self.group_of_run(&request.run_id) {
            Some(group) => self.groups[group].add_pair(request, result, at),
            None => [request, result].into_iter().for_each(|event| self.add(event, at)),
        }
    }

    fn merge(&mut self, other: Self) {
        for (key, figures) in other.groups {
            let index = self.index(key);
            self.groups[index].merge(figures);
        }
        self.waiting.extend(other.waiting);
    }
}

/// The model in whose totals this event counts.
fn billed_model(event: &Event) -> Option<&str> {
    match &event.kind {
        EventKind::ModelCall(ModelCall { model, .. })
        | EventKind::ModelFailed(ModelFailed { model, .. })
        | EventKind::ExtraUsage(ExtraUsage { model, .. }) => Some(model),
        _ => None,
    }
}
