//! Pairs the spans that two instrumentors wrote for one model call, where neither is the other's
//! parent. They may even be in two traces, as when a framework does not share its context with
//! the provider's SDK.

use foldhash::HashSet;

use super::aliases::is_same_model;
use super::step::Step;

/// How many calls in progress a span is compared with, so that the time stays linear.
const MOST_OPEN: usize = 1024;

/// A span, by the index of its trace and its index in that.
type Place = (usize, usize);

/// Makes each such inner span a child of the outer one. If it was the root of its trace, that
/// trace joins the other, and is left empty.
pub fn nest(traces: &mut [Vec<Step>]) {
    let mut moves = Vec::new();
    for (outer, inner) in pairs(traces) {
        traces[inner.0][inner.1].parent = Some(traces[outer.0][outer.1].id);
        moves.extend((outer.0 != inner.0).then_some((inner.0, outer.0)));
    }
    // From the inside out, so that a trace has been joined by others before it moves.
    for (from, to) in moves.into_iter().rev() {
        let steps = std::mem::take(&mut traces[from]);
        traces[to].extend(steps);
    }
}

/// Each outer span with its inner one, in order of the inner one's start.
fn pairs(traces: &[Vec<Step>]) -> Vec<(Place, Place)> {
    let calls = traces.iter().enumerate().flat_map(|(trace, steps)| {
        steps.iter().enumerate().map(move |(index, step)| ((trace, index), step))
    });
    let is_call = |step: &Step| step.model().is_some() && step.start > 0 && !step.origin.is_export;
    let mut calls: Vec<_> = calls.filter(|(_, step)| is_call(step)).collect();
    calls.sort_unstable_by_key(|(_, step)| (step.start, u64::MAX - step.end, step.id));
    let ids: HashSet<_> = calls.iter().map(|(at, step)| (at.0, Some(step.id))).collect();
    let parents: HashSet<_> = calls.iter().map(|(at, step)| (at.0, step.parent)).collect();

    let (mut open, mut pairs) = (Vec::<(Place, &Step)>::new(), Vec::new());
    for (at, step) in calls {
        open.retain(|(_, outer)| outer.end >= step.start);
        if !ids.contains(&(at.0, step.parent)) {
            let fits = open.iter().enumerate().filter(|(_, (outer_at, outer))| {
                (outer_at.0 == at.0 || step.parent.is_none()) && is_same_call(outer, step)
            });
            // The one that ends first leaves the others for spans that end later.
            if let Some((index, _)) = fits.min_by_key(|(_, (_, outer))| outer.end) {
                pairs.push((open.swap_remove(index).0, at));
            }
        }
        if !parents.contains(&(at.0, Some(step.id))) && open.len() < MOST_OPEN {
            open.push((at, step));
        }
    }
    pairs
}

/// Two calls that one instrumentor traced at once stay two, however alike they are.
fn is_same_call(outer: &Step, inner: &Step) -> bool {
    let (Some(first), Some(second)) = (outer.model(), inner.model()) else { return false };
    let has_two_libraries = outer.origin.library != inner.origin.library;
    let [tokens, other_tokens] =
        [first, second].map(|it| it.billed.usage.map(|usage| (usage.prompt(), usage.output)));
    let is_alike = match tokens.zip(other_tokens) {
        Some((tokens, other)) => tokens == other && (has_two_libraries || outer.name != inner.name),
        None if first.has_response || outer.has_failed() => {
            has_two_libraries && outer.has_failed() == inner.has_failed()
        }
        None => has_two_libraries,
    };
    is_alike
        && outer.spans(inner)
        && outer.origin.service == inner.origin.service
        && is_same_model(&first.call.model, &second.call.model)
}
