//! What a judge costs in tokens, and what its interval costs in labels.

use anyhow::Context as _;
use reservo::agent::Context;
use reservo::cost::{Price, PriceList};
use reservo::judge::{Agreement, Case, Judge};
use reservo::log::MemorySink;
use reservo::signals::{Rate, Signals};

use crate::model::Fallible;

/// The tokens that `judge` spends on one case, and the cost of a thousand like it.
pub fn tokens(judge: &Judge, case: &Case) -> anyhow::Result<String> {
    let log = MemorySink::shared();
    judge.assess(case, &mut Fallible, &Context::simulated().with_sink(log.clone()))?;
    let usage = Signals::of(&log.events(), PriceList::course()).usage().context("no usage")?;
    let thousand = Price::course().cost(&std::iter::repeat_n(usage, 1000).sum());
    Ok(format!("{:>8}  {:>3}  {:>16}", usage.input, usage.output, thousand.rounded(2).to_string()))
}

/// The held-out labels that each margin takes, if the rates stay as they were measured.
pub fn print_labels(agreement: &Agreement, passed: Rate) {
    println!("{:8}held-out labels needed, to the next 100", "");
    println!("margin  1000 judged  10000 judged  no judge");
    for points in [10, 6, 5, 4, 3] {
        let needed = |margin: &dyn Fn(u64) -> Option<f64>| {
            let is_enough =
                |labels: &u64| margin(*labels).is_some_and(|it| it * 100.0 <= points.into());
            let labels = (100..=100_000).step_by(100).find(is_enough);
            labels.map_or("never".to_owned(), |labels| labels.to_string())
        };
        let [few, many] = [1000, 10_000]
            .map(|judged| needed(&|labels| corrected(agreement, labels, scale(passed, judged))));
        let alone = needed(&|labels| counted(agreement, labels));
        println!("{:>6}  {few:>11}  {many:>12}  {alone:>8}", format!("±{points}"));
    }
}

/// Half the width of the corrected rate's interval.
fn corrected(agreement: &Agreement, labels: u64, passed: Rate) -> Option<f64> {
    let good = scale(good_share(agreement), labels).count;
    let (tpr, tnr) = (agreement.true_positives, agreement.true_negatives);
    let estimate =
        Agreement::new(scale(tpr, good), scale(tnr, labels - good)).correct(passed).ok()?;
    Some((estimate.high - estimate.low) / 2.0)
}

/// The margin of the share of good labels, counted with no judge at all.
fn counted(agreement: &Agreement, labels: u64) -> Option<f64> {
    let good = good_share(agreement).value()?;
    Some(1.96 * (good * (1.0 - good) / labels as f64).sqrt())
}

fn good_share(agreement: &Agreement) -> Rate {
    Rate::new(agreement.true_positives.total, agreement.raw().total)
}

/// The nearest rate to `rate` that is out of `total`.
fn scale(rate: Rate, total: u64) -> Rate {
    Rate::new((rate.count * total + rate.total / 2) / rate.total, total)
}
