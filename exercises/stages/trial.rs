//! A world with the learner's desk in it, and the facts that the checks state about it.
//!
//! A fact must come out the same for every right design. So none holds a learner's words, a run's
//! id, a length of a wait, or a count of attempts.

use std::fs;
use std::path::Path;

use nexo::storm::Open;
use nexo::{Delivery, Desk, Email, World};
use reservo::log::{self, Trail};
use reservo::signals::Signals;
use tempfile::TempDir;

pub struct Trial {
    /// Opened when it is first needed, so that a case can change the settings before.
    desk: Option<Box<dyn Desk>>,
    pub world: World,
    open: Open,
    folder: TempDir,
}

/// The email of most cases. Every case uses this id, which shows up state that outlives a desk.
pub fn renewal() -> Email {
    Email::renewal("m-1", "C-103")
}

impl Trial {
    pub fn new(open: Open) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let world = World::start(folder.path()).expect("a port on loopback");
        Self { desk: None, world, open, folder }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn desk(&mut self) -> (&dyn Desk, &World) {
        let open = || (self.open)(self.world.settings.clone()).expect("the desk opens");
        (&**self.desk.get_or_insert_with(open), &self.world)
    }

    pub fn restart(&mut self) {
        self.desk = None;
        self.world.tell("desk", "is restarted");
    }

    pub fn deliver(&mut self, email: &Email) -> Delivery {
        let (desk, world) = self.desk();
        world.deliver(desk, email)
    }

    /// Tries each value in a new world. It stops at the first for which the rule does not hold, so
    /// that the story is that one's.
    pub fn each<T: std::fmt::Debug + Copy>(
        &mut self,
        values: &[T],
        holds: impl Fn(&mut Self, T) -> bool,
    ) -> String {
        for &value in values {
            *self = Self::new(self.open);
            harness::forget_panic();
            if !holds(self, value) {
                return format!("does not hold for {value:?}");
            }
        }
        format!("holds for {values:?}")
    }

    /// The log as it is on disk.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.world.settings.log).unwrap_or_default())
            .into_owned()
    }

    pub fn runs(&self) -> Vec<Trail> {
        runs_in(&self.log())
    }

    /// What a report would make of the log.
    pub fn signals(&self) -> Signals {
        let runs = self.runs();
        Signals::of(runs.iter().flat_map(|run| &run.events), self.world.settings.prices.clone())
    }

    /// Whether the answer quotes the receipt of the newest charge, which must be the sender's.
    pub fn is_confirmed(&self, email: &Email, delivery: &Delivery) -> bool {
        let charges = self.world.charges();
        let newest = charges.iter().rfind(|charge| charge.customer_id == email.customer_id);
        newest.is_some_and(|charge| delivery.answer.contains(&charge.receipt))
    }

    /// Delivers the email, and says what the ledger and the customer then have.
    pub fn renew(&mut self, email: &Email) -> String {
        let delivery = self.deliver(email);
        let (charges, told) = (self.world.charges().len(), self.is_confirmed(email, &delivery));
        format!("charges in the ledger: {charges}\nthe answer quotes the receipt: {told}")
    }

    /// Whether the email is charged, once, and confirmed.
    pub fn renews(&mut self, email: &Email) -> bool {
        let before = self.world.charges().len();
        let delivery = self.deliver(email);
        self.world.charges().len() == before + 1 && self.is_confirmed(email, &delivery)
    }
}

pub fn runs_in(log: &str) -> Vec<Trail> {
    Trail::split(log::read(log.as_bytes()).map(|log| log.events).unwrap_or_default())
}

pub fn is_answered(delivery: &Delivery) -> bool {
    !delivery.answer.trim().is_empty()
}
