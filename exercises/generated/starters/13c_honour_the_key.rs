//! # 13c · Honour the key
//!
//! Now be the other side. Reservo is going to charge cards, through a bank that knows nothing of
//! keys: every request that reaches it is a charge. Build the `Ledger` that stands in front of it,
//! so that one key never makes two charges.
//!
//! Each attempt asks `begin` first. If it is told `GoAhead`, it calls the bank, and later tells
//! `finish` how that went. Other attempts can arrive in between.
//!
//! Rules:
//! - A key that the ledger does not know gets `GoAhead`, and is known from then on, with its
//!   `cents`.
//! - A known key with other `cents` gets `Conflict`, whatever its state, and changes nothing.
//! - A known key whose charge is under way gets `Hold`.
//! - After `Charged(receipt)`, the key gets `AlreadyDone(receipt)`, every time.
//! - After `NotSent`, the key is forgotten, so the charge can be tried again.
//! - After `NoReply`, the card may have been charged: the key gets `Hold` until someone finds out,
//!   and calls `finish` again with `Charged` or `NotSent`.
//!
//! `finish` is only called for a key that is under way or in doubt.
//!
//! Check it with `cargo xtask grade 13c`.

use std::collections::HashMap;

/// What an attempt is told.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decision {
    GoAhead,
    Hold,
    AlreadyDone(u64),
    Conflict,
}

/// How a call to the bank ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Charged(u64),
    NotSent,
    NoReply,
}

#[derive(Default)]
pub struct Ledger {}

impl Ledger {
    pub fn begin(&mut self, key: &str, cents: u64) -> Decision {
        todo!("has this key been here before?")
    }

    pub fn finish(&mut self, key: &str, ending: Ending) {
        todo!("remember, forget, or go on holding")
    }
}
