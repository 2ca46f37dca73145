use super::exercise::{Entry, Killed, World, renew};

/// More calls than a right answer makes in one run.
const CALLS: usize = 12;

pub fn cases(check: &mut harness::Check) {
    check.case("killed once, before any call, it charges once and gives that receipt", || {
        first_that_breaks((0..CALLS).map(|call| vec![call]), is_charged_once)
    });
    check.case("the same holds when it is killed three times", || {
        first_that_breaks(three_kills(), is_charged_once)
    });
    check.case("an amount is journaled at once, and not asked for again", || {
        first_that_breaks(three_kills(), |world, _| !world.has_wasted_a_turn)
    });
    check.case("a renewal that has finished does not contact the bank", || {
        first_that_breaks(three_kills(), |world, receipt| {
            renew(world).ok() == Some(receipt) && world.requests_at_receipt == Some(world.requests)
        })
    });
    check.case("two renewals are two charges, even of one amount", || {
        let mut world = Simulated::default();
        let first = renew(&mut world).ok();
        (world.journal, world.turns) = (Vec::new(), 0);
        format!("receipts: {first:?}, {:?}", renew(&mut world).ok())
    });
}

#[derive(Default)]
struct Simulated {
    journal: Vec<Entry>,
    calls_left: Option<usize>,
    turns: u64,
    keys: u64,
    requests: usize,
    /// How many there had been when `renew` first returned a receipt.
    requests_at_receipt: Option<usize>,
    charges: Vec<(String, u64)>,
    /// The amount that the latest call gave, if that was the model.
    unwritten: Option<u64>,
    has_wasted_a_turn: bool,
}

impl Simulated {
    fn run(&mut self, calls_before_the_kill: Option<usize>) -> Option<u32> {
        self.calls_left = calls_before_the_kill;
        let receipt = renew(self).ok()?;
        self.requests_at_receipt.get_or_insert(self.requests);
        Some(receipt)
    }

    /// `decided` is the amount that this call would put in the journal.
    fn call(&mut self, decided: Option<u64>) -> Result<(), Killed> {
        self.has_wasted_a_turn |= self.unwritten.take().is_some_and(|it| Some(it) != decided);
        self.calls_left =
            self.calls_left.map(|left| left.checked_sub(1).ok_or(Killed)).transpose()?;
        Ok(())
    }
}

impl World for Simulated {
    fn journal(&self) -> Vec<Entry> {
        self.journal.clone()
    }

    fn append(&mut self, entry: Entry) -> Result<(), Killed> {
        self.call(if let Entry::Decided { cents } = entry { Some(cents) } else { None })?;
        self.journal.push(entry);
        Ok(())
    }

    fn ask_model(&mut self) -> Result<u64, Killed> {
        self.call(None)?;
        self.has_wasted_a_turn |= self.journal.iter().any(|it| matches!(it, Entry::Decided { .. }));
        self.turns += 1;
        Ok(*self.unwritten.insert(6000 + self.turns))
    }

    fn new_key(&mut self) -> String {
        self.keys += 1;
        format!("key-{}", self.keys)
    }

    fn charge(&mut self, key: &str, cents: u64) -> Result<u32, Killed> {
        self.call(None)?;
        self.requests += 1;
        let charge = (key.to_owned(), cents);
        if !self.charges.contains(&charge) {
            self.charges.push(charge.clone());
        }
        Ok(71 + self.charges.iter().take_while(|other| **other != charge).count() as u32)
    }
}

fn is_charged_once(world: &mut Simulated, receipt: u32) -> bool {
    matches!(world.charges[..], [(_, cents)] if (6001..=6000 + world.turns).contains(&cents))
        && receipt == 71
}

fn three_kills() -> impl Iterator<Item = Vec<usize>> {
    (0..CALLS.pow(3)).map(|n| vec![n % CALLS, n / CALLS % CALLS, n / CALLS / CALLS])
}

/// Each list has, for each run that is killed, how many calls it makes first. One more run follows.
fn first_that_breaks(
    kills: impl Iterator<Item = Vec<usize>>,
    holds: impl Fn(&mut Simulated, u32) -> bool,
) -> String {
    for kills in kills {
        let mut world = Simulated::default();
        for &calls in &kills {
            world.run(Some(calls));
        }
        if !world.run(None).is_some_and(|receipt| holds(&mut world, receipt)) {
            let Simulated { journal, charges, turns, requests, .. } = world;
            return format!(
                "calls that each run made before it was killed: {kills:?}\n\
                 turns of the model: {turns}, requests to the bank: {requests}\n\
                 journal: {journal:?}\ncharges: {charges:?}"
            );
        }
    }
    "holds wherever it is killed".to_owned()
}
