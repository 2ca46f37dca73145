//! # 25b · Written too late
//!
//! `renew` asks a model for an amount, and charges it. It keeps a journal, and still charges twice
//! when its process is killed. Fix it.
//!
//! After a kill, `renew` is called again with the same journal, and can be killed again.
//!
//! Rules:
//! - The customer is charged exactly once, and the call that is not killed returns that receipt.
//! - When the model gives an amount, appending it is the next thing that you do. The model is not
//!   asked again once an amount is in the journal.
//! - Once `renew` has returned a receipt, a later call returns it without contacting the bank.
//! - Two renewals, each with a journal of its own, are two charges.
//!
//! `Err(Killed)` stands for the death of the process, so pass it on with `?`. A call that gives it has
//! done nothing. Keep nothing outside the journal.
//!
//! Check it with `cargo xtask grade 25b`.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    Decided { cents: u64 },
    Started { key: String },
    Finished { receipt: u32 },
}

#[derive(Debug)]
pub struct Killed;

pub trait World {
    /// All the entries so far, oldest first.
    fn journal(&self) -> Vec<Entry>;
    fn append(&mut self, entry: Entry) -> Result<(), Killed>;
    /// The amount to charge. It costs money, and may be another each time.
    fn ask_model(&mut self) -> Result<u64, Killed>;
    /// A key that has never been given before.
    fn new_key(&mut self) -> String;
    /// Gives the receipt. For a key and an amount that the bank has seen together, it gives that
    /// first receipt and takes no money.
    fn charge(&mut self, key: &str, cents: u64) -> Result<u32, Killed>;
}

pub fn renew(world: &mut dyn World) -> Result<u32, Killed> {
    if let Some(Entry::Finished { receipt }) = world.journal().last() {
        return Ok(*receipt);
    }
    let cents = world.ask_model()?;
    let key = world.new_key();
    let receipt = world.charge(&key, cents)?;
    world.append(Entry::Decided { cents })?;
    world.append(Entry::Started { key })?;
    world.append(Entry::Finished { receipt })?;
    Ok(receipt)
}
