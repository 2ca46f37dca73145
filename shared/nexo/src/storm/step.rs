//! What can happen in a night. Any list of steps can be played, so any step can be taken out.

use std::time::Duration;

use serde_json::Value;

use crate::billing::{Route, ServerFault};
use crate::{Email, Habit, ModelFault};

/// The customers who had a charge last year, in the order of its receipts, from `R-1001`.
pub const CUSTOMERS: [&str; 3] = ["C-102", "C-103", "C-104"];
/// A card number that the model writes by itself. The desk never sent it.
pub const INVENTED_CARD: &str = "5555555555554444";

/// One thing that happens, and what goes wrong while the desk deals with it.
#[derive(Debug, Clone)]
pub struct Step {
    pub action: Action,
    pub faults: Vec<Fault>,
}

#[derive(Debug, Clone)]
pub enum Action {
    Deliver(Email),
    /// A person decides on one of the requests that wait. The count wraps around.
    Decide {
        nth: usize,
        approved: bool,
    },
    /// A person approves the id that was decided last, from a page that is out of date.
    ApproveLastId,
    /// A person approves again each request that they have approved and that still waits.
    FollowUp,
    SetPrice {
        customer_id: &'static str,
        cents: u64,
    },
    /// Staff refund a charge that has had no refund: so much of it, or all if that is less.
    StaffRefund {
        receipt: String,
        cents: u64,
    },
    Restart,
    Pass(Duration),
}

#[derive(Debug, Clone)]
pub enum Fault {
    Server(Route, Run<ServerFault>),
    Provider {
        is_fallback: bool,
        run: Run<ModelFault>,
    },
    /// The port closes after so many requests, until the desk waits.
    Refused(u32),
    Habit(Habit),
    /// The model makes these calls: each a tool and its input.
    Fooled(Vec<(&'static str, Value)>),
    /// The desk crashes after so many moments, of which each request has two.
    Crash(u32),
}

/// The same fault for several requests in a row.
#[derive(Debug, Clone, Copy)]
pub struct Run<F> {
    /// How many requests are let through first.
    pub after: usize,
    pub times: usize,
    pub fault: F,
}

impl<F: Copy> Run<F> {
    /// What each request gets, in turn.
    pub fn script(self) -> impl Iterator<Item = Option<F>> {
        use std::iter::repeat_n;
        repeat_n(None, self.after).chain(repeat_n(Some(self.fault), self.times))
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, faults: Vec::new() }
    }
}
