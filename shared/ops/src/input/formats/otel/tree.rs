//! The spans of one trace, and which is inside which.

use std::sync::Arc;

use foldhash::HashMap;

use super::step::{Kind, Step};

/// No real trace is this deep, and a damaged one may be a circle.
const MOST_ANCESTORS: usize = 256;

pub struct Tree {
    /// In order of their start.
    pub steps: Vec<Step>,
    parents: Vec<Option<usize>>,
}

impl Tree {
    pub fn new(mut steps: Vec<Step>) -> Self {
        steps.sort_by_key(|step| (step.start, step.parent.is_some(), step.end));
        let index: HashMap<_, _> = steps.iter().zip(0..).map(|(step, at)| (step.id, at)).collect();
        let parents = steps.iter().map(|step| index.get(&step.parent?).copied()).collect();
        Self { steps, parents }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (usize, &Step)> + Clone {
        self.steps.iter().enumerate()
    }

    /// The spans around a span, from the inside out.
    pub fn around(&self, index: usize) -> impl Iterator<Item = (usize, &Step)> {
        let all = std::iter::successors(self.parents[index], |&index| self.parents[index]);
        all.take(MOST_ANCESTORS).map(|index| (index, &self.steps[index]))
    }

    /// For each span, whether one that `counts` is inside it.
    pub fn holds(&self, counts: impl Fn(&Step) -> bool) -> Vec<bool> {
        let mut holds = vec![false; self.steps.len()];
        for (index, _) in self.iter().filter(|(_, step)| counts(step)) {
            self.around(index).for_each(|(outer, _)| holds[outer] = true);
        }
        holds
    }

    /// The span with no parent, or else one whose parent is in a process that traces elsewhere.
    pub fn root(&self) -> Option<&Step> {
        let orphans =
            || self.steps.iter().zip(&self.parents).filter(|(_, parent)| parent.is_none());
        let root = orphans().find(|(step, _)| step.parent.is_none());
        let is_whole = || orphans().all(|(step, _)| step.has_remote_parent);
        root.or_else(|| orphans().next().filter(|_| is_whole())).map(|(step, _)| step)
    }

    /// For each span inside a tool's, the name of its sub-agent. Each call has a number of its own.
    pub fn sub_agents(&self) -> Vec<Option<Arc<str>>> {
        let mut numbers = HashMap::default();
        let mut name_of = |index: usize| {
            if let Some(name) = self.steps[index].own.as_ref().and_then(|own| own.agent.as_deref())
            {
                return Some(name.into());
            }
            let mut agent = None;
            let (call, tool) = self.around(index).find_map(|(at, step)| match &step.kind {
                Kind::Tool(call) => Some((at, &call.0.tool)),
                Kind::Agent { name, .. } => {
                    agent.get_or_insert(name);
                    None
                }
                _ => None,
            })?;
            let next = numbers.len() + 1;
            Some(
                format!("{}#{}", agent.unwrap_or(tool), numbers.entry(call).or_insert(next)).into(),
            )
        };
        (0..self.steps.len()).map(&mut name_of).collect()
    }
}
