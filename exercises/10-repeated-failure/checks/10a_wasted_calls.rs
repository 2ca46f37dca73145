use std::time::Duration;

use harness::fixtures;
use reservo::agent::{Context, Tool};
use reservo::clock::{FakeClock, later};
use reservo::fault::{FailFirst, Fault, Outage};
use reservo::rooms::{self, runs};

use super::exercise::{wasted_by_count, wasted_by_time};

pub fn cases(check: &mut harness::Check) {
    check.case("with no memory, every caller in the outage wastes a call", || by_count(6, 5, 1));
    check.case("callers who come after the outage waste nothing", || {
        [by_count(6, 9, 1), by_time(30, 10, 9, 1)].join("\n")
    });
    check.case("each attempt is a call", || [by_count(20, 3, 4), by_count(6, 3, 4)].join("\n"));
    check.case("an outage by count can end at any attempt", || {
        [1, 4, 11, 12, 13].map(|failures| by_count(failures, 3, 4)).join("\n")
    });
    check.case("more attempts do not shorten an outage that ends by the clock", || {
        [1, 3, 5].map(|attempts| by_time(120, 10, 20, attempts)).join("\n")
    });
    check.case("the caller at second 0 counts, and the one at the very end does not", || {
        [by_time(1, 10, 5, 1), by_time(20, 10, 5, 1), by_time(21, 10, 5, 1)].join("\n")
    });
    check.case("callers come as often as `every_s` says", || {
        [1, 7, 30, 45].map(|every_s| by_time(30, every_s, 40, 2)).join("\n")
    });
    check.case("all of a caller's attempts fall in the same second", || by_time(21, 10, 5, 12));
    check.case("the callers can run out before the outage does", || {
        [by_time(600, 10, 4, 2), by_time(41, 10, 4, 2), by_time(30, 10, 4, 2)].join("\n")
    });
    check.case("no outage, or no callers, wastes nothing", || {
        [by_count(0, 5, 2), by_count(6, 0, 2), by_time(0, 10, 5, 2), by_time(30, 10, 0, 2)]
            .join("\n")
    });
}

fn by_count(failures: u64, callers: u64, attempts: u64) -> String {
    let tool = FailFirst::new(fixtures::tool("book_room"), failures, runs::outage_error);
    format!(
        "failures={failures} callers={callers} attempts={attempts}: predicted {}, counted {}",
        wasted_by_count(failures, callers, attempts),
        count_failing_calls(tool, 1, callers, attempts)
    )
}

fn by_time(outage_s: u64, every_s: u64, callers: u64, attempts: u64) -> String {
    let during = FakeClock::START..later(FakeClock::START, Duration::from_secs(outage_s));
    let tool =
        Outage::new(fixtures::tool("book_room"), during, Fault::Down { wait: Duration::ZERO });
    format!(
        "outage_s={outage_s} every_s={every_s} callers={callers} attempts={attempts}: predicted {}, counted {}",
        wasted_by_time(outage_s, every_s, callers, attempts),
        count_failing_calls(tool, every_s, callers, attempts)
    )
}

fn count_failing_calls(
    tool: impl Tool + 'static,
    every_s: u64,
    callers: u64,
    attempts: u64,
) -> usize {
    let agent = rooms::agent(fixtures::tools().with(tool));
    let context = Context::simulated();
    let mut failing = 0;
    for (_, order) in (0..callers).zip(runs::callers().iter().cycle()) {
        let fails = |_: &u64| {
            let mut run = runs::outage(order);
            let answer = agent.run(&run.question, &mut run.model, &context);
            answer.expect("the script ends its turn").calls[0].result.is_error
        };
        failing += (0..attempts).take_while(fails).count();
        context.clock().sleep(Duration::from_secs(every_s));
    }
    failing
}
