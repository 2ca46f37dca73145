//! Tool calls and their results, each counted once and paired.

use std::collections::HashMap;

use reservo::log::{EventKind, ToolResult, ToolUse};

use super::Origin;

/// A tool call or a result.
pub(super) struct Half<T> {
    origin: Origin,
    /// What its copies share, and another with the same call id does not: the id of its message
    /// or line, and how many before it on that line had that call id.
    identity: (String, usize),
    event: T,
}

/// The halves that share a call id.
#[derive(Default)]
pub(super) struct Halves {
    pub calls: Vec<Half<ToolUse>>,
    pub results: Vec<Half<ToolResult>>,
}

impl Halves {
    /// Gives each result to the latest call of its session that is still waiting. Both lists are
    /// in order of time.
    pub fn pair(self, mut emit: impl FnMut(&Origin, EventKind)) {
        let mut answers: Vec<Option<Half<ToolResult>>> = self.calls.iter().map(|_| None).collect();
        let mut calls = self.calls.iter().enumerate().peekable();
        let mut waiting: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut strays = Vec::new();
        for result in self.results {
            while let Some((index, call)) = calls.next_if(|(_, call)| call.origin < result.origin) {
                waiting.entry(&call.origin.session).or_default().push(index);
            }
            match waiting.get_mut(&*result.origin.session).and_then(Vec::pop) {
                Some(index) => answers[index] = Some(result),
                None => strays.push(result),
            }
        }

        // A session that was resumed in the middle of a call has the result, but not the call.
        let mut strays = strays.into_iter();
        if self.calls.is_empty() {
            for Half { origin, event, .. } in strays.by_ref() {
                emit(&origin, event.into());
            }
        }
        for (call, answer) in self.calls.into_iter().zip(answers) {
            let tool = call.event.tool.clone();
            emit(&call.origin, call.event.into());
            if let Some(Half { origin, mut event, .. }) = answer.or_else(|| strays.next()) {
                let latency_ms = call.origin.ts.zip(origin.ts).and_then(|(asked, answered)| {
                    let micros = u64::try_from(answered.duration_since(asked).as_micros()).ok()?;
                    Some((micros + 500) / 1000)
                });
                let origin =
                    Origin { session: call.origin.session, agent: call.origin.agent, ..origin };
                event.tool = tool;
                emit(&origin, event.latency_ms(latency_ms).into());
            }
        }
    }
}

pub(super) fn push<T>(halves: &mut Vec<Half<T>>, origin: &Origin, id: String, event: T) {
    let same_line = |last: &&Half<T>| last.origin == *origin && last.identity.0 == id;
    let nth = halves.last().filter(same_line).map_or(0, |last| last.identity.1 + 1);
    halves.push(Half { origin: origin.clone(), identity: (id, nth), event });
}

/// Keeps the most original of each half's copies, and leaves them in order of time.
pub(super) fn drop_copies<T, K: Ord>(
    halves: &mut Vec<Half<T>>,
    originality: impl Fn(&Origin) -> K,
) {
    if halves.len() > 1 {
        if halves.iter().any(|half| !half.origin.is_relayed) {
            halves.retain(|half| !half.origin.is_relayed);
        }
        halves.sort_by_cached_key(|half| (half.identity.clone(), originality(&half.origin)));
        halves.dedup_by(|copy, original| copy.identity == original.identity);
        halves.sort_by(|a, b| a.origin.cmp(&b.origin));
    }
}
