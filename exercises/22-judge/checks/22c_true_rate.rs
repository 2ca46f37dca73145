use std::fmt;

use harness::fixtures;
use reservo::signals::Rate;

use super::exercise::{Estimate, Unknown, estimate};

const DRAWS: usize = 1000;

/// The lesson's reference. The others are each at the mercy of one sample, or of a weak judge.
const USUAL: World = World::new(80, (90, 50), (70, 50), 1000);
const FEW_JUDGED: World = World::new(60, (90, 600), (70, 600), 100);
const FEW_GOOD: World = World::new(70, (80, 40), (90, 600), 1500);
const FEW_BAD: World = World::new(30, (90, 600), (80, 40), 1500);
const WEAK: World = World::new(50, (65, 1000), (65, 1000), 500);

pub fn cases(check: &mut harness::Check) {
    check.case("the judge's errors are taken out of its pass rate", || {
        format!("{}\n{}", each(&[[(45, 50), (35, 50), (780, 1000)]]), coverage(&[USUAL]))
    });
    check.case("the rate can be above the judged one, below it, or the same", || {
        each(&[
            [(70, 100), (57, 60), (57, 100)],
            [(196, 200), (35, 50), (640, 1000)],
            [(40, 40), (30, 30), (1, 3)],
        ])
    });
    check.case("the rate and its interval stay between 0 and 1", || {
        each(&[1000, 950, 890, 310, 200, 0].map(|passed| [(45, 50), (35, 50), (passed, 1000)]))
    });
    check.case("the interval allows for few judged answers", || coverage(&[FEW_JUDGED]));
    check.case("the interval allows for few good labels", || coverage(&[FEW_GOOD]));
    check.case("the interval allows for few bad labels", || coverage(&[FEW_BAD]));
    check.case("the interval allows for a weak judge", || coverage(&[WEAK]));
    check.case("a small sample that is all one way is not certainty", || {
        coverage(&[
            World::new(85, (95, 20), (90, 300), 1500),
            World::new(15, (90, 300), (95, 20), 1500),
            World::new(92, (99, 600), (95, 300), 15),
        ])
    });
    check.case("the interval is no wider than it need be", || {
        let few_of_a_rare_kind =
            [World::new(85, (90, 600), (75, 40), 1000), World::new(15, (75, 40), (90, 600), 1000)];
        let even = World::new(50, (85, 100), (85, 100), 800);
        let worlds = [FEW_JUDGED, FEW_GOOD, FEW_BAD, even].into_iter().chain(few_of_a_rare_kind);
        worlds.map(width).collect::<Vec<_>>().join("\n")
    });
    check.case("it takes 20 labels of each kind", || {
        let sizes = [(20, 20), (19, 20), (20, 19), (500, 19), (19, 500), (0, 50), (50, 0)];
        each(&sizes.map(|(good, bad)| [(good, good), (bad, bad), (60, 100)]))
    });
    check.case("rates that add up to 1 or less give no estimate", || {
        let judges = [(50, 0), (0, 50), (35, 15), (20, 25), (5, 10), (0, 0)];
        each(&judges.map(|(good, bad)| [(good, 50), (bad, 50), (60, 100)]))
    });
    check.case("a blind judge is not believed for being lucky", || {
        let blind = [(50, 20, 20), (50, 20, 500), (50, 500, 20), (80, 300, 300)];
        let line = |(passes, good, bad)| {
            let world = World::new(80, (passes, good), (100 - passes, bad), 50);
            let draws = world.draws();
            let refused = draws.iter().filter(|it| matches!(it, Err(Unknown::NoBetterThanChance)));
            format!("{world}\n  NoBetterThanChance: {}", mostly(refused.count(), DRAWS))
        };
        blind.map(line).join("\n")
    });
    check.case("a judge of some use gets an estimate", || {
        let useful = [(80, 80, 30), (95, 65, 30), (60, 60, 1000), (30, 90, 1000)];
        let line = |(tpr, tnr, labels)| {
            let world = World::new(80, (tpr, labels), (tnr, labels), 50);
            format!("{world}\n  an estimate: {}", mostly(world.estimates().len(), DRAWS))
        };
        useful.map(line).join("\n")
    });
    check.case("one judged answer gives an estimate, and none does not", || {
        each(&[(1, 1), (0, 1), (0, 0)].map(|judged| [(45, 50), (35, 50), judged]))
    });
    check.case("of several reasons, the first is given", || {
        each(&[
            [(5, 10), (5, 10), (60, 100)],
            [(10, 10), (10, 10), (0, 0)],
            [(25, 50), (25, 50), (0, 0)],
            [(0, 0), (0, 0), (0, 0)],
        ])
    });
}

fn each(inputs: &[[(u64, u64); 3]]) -> String {
    let line = |samples: &[(u64, u64); 3]| {
        let [good, bad, judged] = samples.map(|(count, total)| Rate::new(count, total));
        let said = match estimate(good, bad, judged) {
            // Adding 0 turns a negative zero into the usual one.
            Ok(it) if is_in_order(&it) => format!("rate {:.3}, inside its interval", it.rate + 0.0),
            Ok(it) => format!("out of order: {it:.3?}"),
            Err(why) => format!("{why:?}"),
        };
        let [good, bad, judged] = samples.map(|(count, total)| format!("{count}/{total}"));
        format!("good passed {good}, bad caught {bad}, judged {judged}: {said}")
    };
    fixtures::lines(inputs.iter().map(line))
}

fn is_in_order(it: &Estimate) -> bool {
    [0.0, it.low, it.rate, it.high, 1.0].is_sorted()
}

fn coverage(worlds: &[World]) -> String {
    let line = |world: &World| {
        let (estimates, truth) = (world.estimates(), f64::from(world.truth) / 100.0);
        let holds = |it: &&Estimate| is_in_order(it) && (it.low..=it.high).contains(&truth);
        let held = estimates.iter().filter(holds).count();
        format!("{world}\n  intervals that hold the truth: {}", mostly(held, estimates.len()))
    };
    fixtures::lines(worlds.iter().map(line))
}

fn width(world: World) -> String {
    let mut estimates = world.estimates();
    estimates.sort_by(|this, that| this.rate.total_cmp(&that.rate));
    let (count, tail) = (estimates.len(), estimates.len() / 40);
    if count == 0 {
        return format!("{world}\n  no estimates");
    }
    let spread = estimates[count - 1 - tail].rate - estimates[tail].rate;
    let ratio = estimates.iter().map(|it| it.high - it.low).sum::<f64>() / count as f64 / spread;
    let times = if ratio <= 1.5 { "at most 1.5".to_owned() } else { format!("{ratio:.2}") };
    format!("{world}\n  mean width: {times} times the rates' range")
}

/// The figure itself only when it falls short, since right answers differ in it.
fn mostly(count: usize, total: usize) -> String {
    if total > 0 && count * 10 >= total * 9 {
        "90% or more".to_owned()
    } else {
        format!("only {}", Rate::new(count as u64, total as u64))
    }
}

/// The true percentages, and the size of each sample.
#[derive(Clone, Copy)]
struct World {
    truth: u32,
    good: (u32, u64),
    bad: (u32, u64),
    judged: u64,
}

impl World {
    const fn new(truth: u32, good: (u32, u64), bad: (u32, u64), judged: u64) -> Self {
        Self { truth, good, bad, judged }
    }

    fn draws(self) -> Vec<Result<Estimate, Unknown>> {
        let Self { truth, good: (tpr, good), bad: (tnr, bad), judged } = self;
        let passes = truth * tpr + (100 - truth) * (100 - tnr);
        let samples = [(tpr * 100, good), (tnr * 100, bad), (passes, judged)];
        let samples =
            samples.map(|(in_10_000, total)| Binomial::new(f64::from(in_10_000) / 1e4, total));
        let mut rng = fastrand::Rng::with_seed(22);
        let draw = |_| {
            let [good, bad, judged] = samples.each_ref().map(|sample| sample.draw(&mut rng));
            estimate(good, bad, judged)
        };
        (0..DRAWS).map(draw).collect()
    }

    fn estimates(self) -> Vec<Estimate> {
        self.draws().into_iter().flatten().collect()
    }
}

impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { truth, good: (tpr, good), bad: (tnr, bad), judged } = self;
        write!(
            f,
            "truth {truth}%, tpr {tpr}% from {good} labels, tnr {tnr}% from {bad}, {judged} judged"
        )
    }
}

/// Samples of one size, drawn from a table. A coin for each answer would take seconds.
struct Binomial {
    /// The chance of at most 0, at most 1, and so on, short of all.
    at_most: Vec<f64>,
}

impl Binomial {
    fn new(chance: f64, total: u64) -> Self {
        // In logarithms, because the chance of none in 1,500 is too small for an `f64`.
        let (mut ln_exactly, mut sum) = (total as f64 * (1.0 - chance).ln(), 0.0);
        let next = |count| {
            sum += ln_exactly.exp();
            ln_exactly +=
                ((total - count) as f64 / (count + 1) as f64 * chance / (1.0 - chance)).ln();
            sum
        };
        Self { at_most: (0..total).map(next).collect() }
    }

    fn draw(&self, rng: &mut fastrand::Rng) -> Rate {
        let roll = rng.f64();
        let count = self.at_most.partition_point(|sum| *sum < roll);
        Rate::new(count as u64, self.at_most.len() as u64)
    }
}
