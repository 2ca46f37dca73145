use reservo::cost::Money;
use reservo::outcome::Outcome::{
    self, SemanticReviewRequired as InReview, TaskNotSucceeded as Failed, TaskSucceeded as Done,
};

use super::exercise::{Attempt, scorecard};

pub fn cases(check: &mut harness::Check) {
    check
        .case("every task done at the first try", || score(&[("ana", Done, 2), ("luis", Done, 4)]));
    check.case("divide by the tasks that are done, not by attempts", || {
        score(&[("ana", Done, 6), ("luis", Failed, 0), ("luis", Failed, 0)])
    });
    check.case("the failed attempts are paid for too", || {
        score(&[("ana", Failed, 5), ("luis", Done, 2), ("ana", Failed, 5), ("ana", Done, 2)])
    });
    check.case("a task in review is not done, and stays in the count and in the bill", || {
        score(&[("ana", Done, 3), ("luis", InReview, 3), ("nico", InReview, 2)])
    });
    check.case("a task that succeeded twice is done once", || {
        score(&[("ana", Done, 2), ("luis", Failed, 1), ("ana", Done, 2), ("ana", Failed, 4)])
    });
    check.case("with no success there is no cost per success, not $0", || {
        format!("{}\n{}", score(&[("ana", Failed, 9)]), score(&[]))
    });
    check.case("one success makes a task done, whatever comes before or after", || {
        let outcomes = [Done, InReview, Failed];
        let line = |first, second| {
            format!("{first}, {second}: {}\n", score(&[("ana", first, 1), ("ana", second, 2)]))
        };
        outcomes.map(|first| outcomes.map(|second| line(first, second)).concat()).concat()
    });
    check.case("tasks are the same only if their names are", || {
        score(&[("ana", Done, 1), ("Ana", Done, 1), ("aná", Failed, 1), ("ana-2", Failed, 1)])
    });
    check.case("a success that was free costs $0", || score(&[("ana", Done, 0)]));
    check.case("parts of a cent are not lost", || {
        let tenth = Money::from_cents(1).per(10).expect("10 is not 0");
        score_in(tenth, &[("ana", Failed, 4), ("ana", Done, 3), ("luis", Done, 6)])
    });
}

/// Each attempt is a task, an outcome and a cost in cents.
fn score(attempts: &[(&'static str, Outcome, u64)]) -> String {
    score_in(Money::from_cents(1), attempts)
}

fn score_in(unit: Money, attempts: &[(&'static str, Outcome, u64)]) -> String {
    let attempt = |&(task, outcome, units)| Attempt { task, outcome, cost: unit.times(units) };
    let card = scorecard(&attempts.iter().map(attempt).collect::<Vec<_>>());
    let cost = card.cost_per_success.map_or("none".to_owned(), |cost| cost.to_string());
    format!("done: {}; cost per success: {cost}", card.done)
}
