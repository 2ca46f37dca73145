use reservo::agent::Idempotency::{self, Always, Undeclared, WithKey};

use super::exercise::Entry::{self, Finished, Started, Turn};
use super::exercise::next;

pub fn cases(check: &mut harness::Check) {
    check.case("a run with one write, killed after each entry", || {
        after_each(&run(&[&[WithKey], &[]]), 0)
    });
    check.case("a call in doubt is repeated only if its tool says that is safe", || {
        let in_doubt = |tool| format!("{tool:?}: {:?}", next(&[Turn(vec![tool]), Started]));
        harness::fixtures::lines([Always, WithKey, Undeclared].map(in_doubt))
    });
    check.case("each call of a turn goes by its own tool", || {
        after_each(&run(&[&[Undeclared, Always, Undeclared, WithKey]]), 1)
    });
    check.case("the calls of earlier turns do not count", || {
        after_each(&run(&[&[Always, Always], &[Undeclared], &[WithKey, Undeclared], &[]]), 5)
    });
    check.case("an answer at the first turn is done", || after_each(&run(&[&[]]), 1));
}

/// The whole journal of a run with these turns.
fn run(turns: &[&[Idempotency]]) -> Vec<Entry> {
    let mut journal = Vec::new();
    for calls in turns {
        journal.push(Turn(calls.to_vec()));
        journal.extend(calls.iter().flat_map(|_| [Started, Finished]));
    }
    journal
}

fn after_each(journal: &[Entry], shortest: usize) -> String {
    harness::fixtures::lines((shortest..=journal.len()).map(|length| {
        let last = journal[..length].last().map_or("nothing".to_owned(), |it| format!("{it:?}"));
        format!("after {last}: {:?}", next(&journal[..length]))
    }))
}
