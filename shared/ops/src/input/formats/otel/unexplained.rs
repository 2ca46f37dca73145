//! The one rule for what no convention explains: a count of tokens or an error that belongs to no
//! known call is named, and the figures that it could change are unknown.

use super::state::State;
use super::step::{Kind, Step};
use super::tree::Tree;

/// The attributes that count tokens on spans with no model call inside or around them.
pub fn counts(tree: &Tree) -> Vec<&str> {
    let mut strays =
        tree.iter().filter_map(|(at, it)| Some((at, it, it.stray_count.as_deref()?))).peekable();
    if strays.peek().is_none() {
        return Vec::new();
    }
    let is_model = |step: &Step| step.model().is_some();
    let (holds_model, has_model) = (tree.holds(is_model), tree.steps.iter().any(is_model));
    let is_total = |at: usize, step: &Step| {
        // Another instrumentor may hang an agent's calls elsewhere in the trace.
        let nearest_call = || tree.around(at).find(|(_, outer)| outer.is_call());
        holds_model[at]
            || step.is_agent() && has_model
            || nearest_call().is_some_and(|(_, outer)| !matches!(outer.kind, Kind::Tool(_)))
    };
    strays.filter(|&(at, step, _)| !is_total(at, step)).map(|(.., name)| name).collect()
}

/// The spans and attributes that show an error which may be a tool's, and is not counted as one.
pub fn errors(tree: &Tree) -> Vec<&str> {
    let errors = tree.iter().filter_map(|(at, step)| match (&step.kind, &step.state) {
        (Kind::Unknown | Kind::Tool(_), State::Unclear(attribute)) => {
            Some((at, step, &**attribute))
        }
        (Kind::Unknown, State::Failed(error)) => Some((at, step, &*error.span)),
        _ => None,
    });
    let mut errors = errors.peekable();
    if errors.peek().is_none() {
        return Vec::new();
    }
    let holds_failure = tree.holds(|step| (step.is_call() || step.is_agent()) && step.has_failed());
    let is_explained = |at: usize, step: &Step| {
        let is_root = tree.around(at).next().is_none();
        let is_in_call = || tree.around(at).any(|(_, outer)| outer.is_call());
        !step.is_call() && (is_root || holds_failure[at] || is_in_call())
    };
    errors.filter(|&(at, step, _)| !is_explained(at, step)).map(|(.., name)| name).collect()
}
