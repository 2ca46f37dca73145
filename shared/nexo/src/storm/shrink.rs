//! Shrinking: trying smaller nights, and keeping each one that still fails.

use std::io;

use super::step::{Fault, Run, Step};

/// Calls `fails` on ever smaller nights, until nothing more can be taken out. It gives how many
/// steps it took for a night to fail, if it did. The last night that failed is the smallest.
pub fn shrink(
    night: Vec<Step>,
    mut fails: impl FnMut(&[Step]) -> io::Result<Option<usize>>,
) -> io::Result<()> {
    let mut candidates = vec![night];
    loop {
        let mut smaller = None;
        for mut candidate in candidates {
            if let Some(steps) = fails(&candidate)? {
                candidate.truncate(steps);
                smaller = Some(candidate);
                break;
            }
        }
        match smaller {
            Some(night) => candidates = smaller_nights(&night),
            None => return Ok(()),
        }
    }
}

/// The largest cuts come first.
fn smaller_nights(night: &[Step]) -> Vec<Vec<Step>> {
    let mut nights: Vec<_> = (1..night.len()).rev().map(|first| night[first..].to_vec()).collect();
    nights.extend(without_each(night));
    for (index, step) in night.iter().enumerate() {
        let mut lists = without_each(&step.faults);
        for (at, fault) in step.faults.iter().enumerate() {
            let simpler = simpler_faults(fault).into_iter();
            lists.extend(simpler.map(|simpler| replaced(&step.faults, at, simpler)));
        }
        let steps = lists.into_iter().map(|faults| Step { action: step.action.clone(), faults });
        nights.extend(steps.map(|step| replaced(night, index, step)));
    }
    nights
}

fn simpler_faults(fault: &Fault) -> Vec<Fault> {
    match *fault {
        Fault::Server(route, run) => shorter(run).map(|run| Fault::Server(route, run)).collect(),
        Fault::Provider { is_fallback, run } => {
            shorter(run).map(|run| Fault::Provider { is_fallback, run }).collect()
        }
        Fault::Fooled(ref calls) => without_each(calls).into_iter().map(Fault::Fooled).collect(),
        Fault::Crash(moments) => (0..moments).map(Fault::Crash).collect(),
        Fault::Refused(_) | Fault::Habit(_) => Vec::new(),
    }
}

fn shorter<F: Copy>(run: Run<F>) -> impl Iterator<Item = Run<F>> {
    let sooner = (0..run.after).map(move |after| Run { after, ..run });
    sooner.chain((1..run.times.min(5)).map(move |times| Run { times, ..run }))
}

fn without_each<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    (0..items.len()).map(|index| [&items[..index], &items[index + 1..]].concat()).collect()
}

fn replaced<T: Clone>(items: &[T], index: usize, item: T) -> Vec<T> {
    [&items[..index], &[item], &items[index + 1..]].concat()
}
