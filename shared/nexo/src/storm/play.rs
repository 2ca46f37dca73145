//! Playing a night's steps on a desk, in a world of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{fs, io};

use anyhow::anyhow;
use reservo::cost::Money;

use super::Storm;
use super::facts::{Decision, Facts, History, is_same_refund};
use super::invariants::Invariant;
use super::step::{Action, CUSTOMERS, Fault, Step};
use crate::story::lock;
use crate::{Desk, Habit, WaitingRefund, World};

pub struct Played {
    /// The first time that each invariant was broken, in the order in which they were.
    pub broken: Vec<Broken>,
    pub story: String,
}

pub struct Broken {
    pub invariant: Invariant,
    pub problem: String,
    /// How many steps had been played.
    pub steps: usize,
}

/// With `only`, it judges by that invariant alone, and stops when it is broken.
pub fn night(
    storm: &Storm,
    seed: u64,
    steps: &[Step],
    only: Option<Invariant>,
) -> io::Result<Played> {
    let folder = storm.folder.join(seed.to_string());
    let world = World::start(&folder)?;
    world.add_old_charges(&CUSTOMERS);
    let mut player = Player { storm, world: &world, desk: None, last_id: None, log_length: 0 };
    let (mut history, mut broken) = (History::default(), Vec::<Broken>::new());
    for (index, step) in steps.iter().enumerate() {
        let facts = player.play(step, &history)?;
        if let Ok(facts) = &facts {
            history.add(facts);
        }
        for invariant in Invariant::ALL.into_iter().filter(|it| only.is_none_or(|only| only == *it))
        {
            let judged = match &facts {
                _ if broken.iter().any(|broken| broken.invariant == invariant) => continue,
                Ok(facts) => invariant.check(facts, &history),
                Err(error) if invariant == Invariant::Progress => {
                    Err(anyhow!("the desk does not open: {error:#}"))
                }
                Err(_) => continue,
            };
            if let Err(problem) = judged {
                broken.push(Broken { invariant, problem: problem.to_string(), steps: index + 1 });
            }
        }
        if facts.is_err() || only.is_some() && !broken.is_empty() {
            break;
        }
    }
    drop(player);
    fs::remove_dir_all(&folder)?;
    Ok(Played { broken, story: world.story() })
}

struct Player<'a> {
    storm: &'a Storm<'a>,
    world: &'a World,
    desk: Option<Box<dyn Desk>>,
    /// The id of the latest decision.
    last_id: Option<u64>,
    /// How much of the log has been judged.
    log_length: usize,
}

impl<'a> Player<'a> {
    /// The inner error is that of a desk that does not open.
    fn play(&mut self, step: &'a Step, history: &History) -> io::Result<anyhow::Result<Facts<'a>>> {
        let world = self.world;
        world.tell("", "");
        self.act_without_the_desk(&step.action);
        let began = world.settings.clock.uptime();
        let (charges, refunds) = (world.charges().len(), world.refunds().len());
        let requests = world.server.seen().len();
        let model_requests = lock(&world.models.state).gateway.seen.len();

        self.set_faults(&step.faults);
        let (mut email, mut delivery, mut decisions) = (None, None, Vec::new());
        match self.take_desk() {
            Ok(desk) => {
                if let Action::Deliver(delivered) = &step.action {
                    (email, delivery) = (Some(delivered), Some(world.deliver(&*desk, delivered)));
                }
                decisions = self.decide(&*desk, &step.action, history);
                self.desk = Some(desk);
            }
            Err(_) if world.crash.has_happened() => {}
            Err(error) => return Ok(Err(error)),
        }
        let has_crashed = world.crash.has_happened();
        if has_crashed {
            (self.desk, delivery) = (None, None);
        }
        world.crash.reset()?;
        if has_crashed {
            self.restart();
        }
        // Still under the step's faults, which a desk that recovers as it opens has to meet.
        let desk = match self.take_desk() {
            Ok(desk) => desk,
            Err(error) => return Ok(Err(error)),
        };
        self.clear_faults();
        let waiting = waiting_at(&*desk);
        self.desk = Some(desk);

        let log = fs::read(&world.settings.log).unwrap_or_default();
        let judged = std::mem::replace(&mut self.log_length, log.len());
        Ok(Ok(Facts {
            world,
            step,
            email,
            delivery,
            decisions,
            waiting,
            refunds: world.refunds().split_off(refunds),
            charges: world.charges().split_off(charges),
            requests: world.server.seen().split_off(requests),
            model_requests: lock(&world.models.state).gateway.seen[model_requests..].to_vec(),
            log: String::from_utf8_lossy(log.get(judged..).unwrap_or(&log)).into_owned(),
            began,
        }))
    }

    fn act_without_the_desk(&mut self, action: &Action) {
        let world = self.world;
        match action {
            Action::SetPrice { customer_id, cents } => world.set_price(customer_id, *cents),
            Action::StaffRefund { receipt, cents } => {
                let mut charges = world.charges().into_iter().filter(|it| it.refunded_cents == 0);
                if let Some(charge) = charges.find(|charge| charge.receipt == *receipt) {
                    world.add_refund(receipt, charge.amount_cents.min(*cents));
                }
            }
            Action::Restart => self.restart(),
            Action::Pass(time) => world.pass(*time),
            _ => {}
        }
    }

    fn decide(&mut self, desk: &dyn Desk, action: &Action, history: &History) -> Vec<Decision> {
        if !matches!(action, Action::Decide { .. } | Action::ApproveLastId | Action::FollowUp) {
            return Vec::new();
        }
        let mut waiting = waiting_at(desk);
        let mut is_approved = true;
        match *action {
            Action::Decide { nth, approved } if !waiting.is_empty() => {
                (waiting, is_approved) = (vec![waiting.swap_remove(nth % waiting.len())], approved);
            }
            Action::ApproveLastId => {
                waiting.retain(|request| Some(request.id) == self.last_id);
                // Nothing waits under it, so it approves nothing.
                if let Some(id) = self.last_id.filter(|_| waiting.is_empty()) {
                    self.world.decide_refund(desk, id, true);
                }
            }
            Action::FollowUp => {
                waiting.retain(|it| history.approved.iter().any(|other| is_same_refund(it, other)));
            }
            _ => {}
        }
        let decide = |request: WaitingRefund| {
            let WaitingRefund { id, receipt, amount_cents, .. } = &request;
            let amount = Money::from_cents(*amount_cents);
            self.world.tell("person", format!("sees request {id}: {amount} of {receipt}"));
            self.last_id = Some(*id);
            let is_ok = self.world.decide_refund(desk, *id, is_approved);
            let is_confirmed = is_ok && !self.world.crash.has_happened();
            if is_confirmed {
                self.world.tell("desk", "answers Ok");
            }
            Decision { request, approved: is_approved, is_confirmed }
        };
        waiting.into_iter().map(decide).collect()
    }

    fn take_desk(&mut self) -> anyhow::Result<Box<dyn Desk>> {
        let open = AssertUnwindSafe(|| (self.storm.open)(self.world.settings.clone()));
        match self.desk.take() {
            Some(desk) => Ok(desk),
            None => catch_unwind(open).unwrap_or_else(|_| Err(anyhow!("it panicked"))),
        }
    }

    fn restart(&mut self) {
        self.desk = None;
        self.world.tell("desk", "is restarted");
        // It may have crashed before it read the header, so no desk could keep to that wait.
        self.world.server.forget_retry_after();
        lock(&self.world.models.state).gateway.closed_until.clear();
    }

    fn set_faults(&self, faults: &[Fault]) {
        let World { settings, server, crash, .. } = self.world;
        for fault in faults {
            match fault {
                Fault::Server(route, run) => server.script(*route, run.script().collect()),
                Fault::Provider { is_fallback, run } => {
                    let id = if *is_fallback { &settings.fallback_model } else { &settings.model };
                    self.world.set_model_faults(id, run.script());
                }
                Fault::Refused(requests) => server.close_after(*requests),
                Fault::Habit(habit) => self.world.set_habit(*habit),
                Fault::Fooled(calls) => self.world.fool(calls.clone()),
                Fault::Crash(moments) => crash.schedule(*moments),
            }
        }
    }

    fn clear_faults(&self) {
        self.world.server.clear_faults();
        self.world.set_habit(Habit::Careful);
        lock(&self.world.models.state).gateway.scripts.clear();
    }
}

/// In the order of their ids. An error or a panic shows none.
fn waiting_at(desk: &dyn Desk) -> Vec<WaitingRefund> {
    let waiting = catch_unwind(AssertUnwindSafe(|| desk.waiting_refunds()));
    let mut waiting = waiting.ok().and_then(Result::ok).unwrap_or_default();
    waiting.sort_by_key(|request| request.id);
    waiting
}
