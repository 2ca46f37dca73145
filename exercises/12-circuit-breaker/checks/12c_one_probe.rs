use std::collections::HashMap;

use super::exercise::Breaker;
use Step::{Asks, Fails, Succeeds};

/// With a threshold of 2 it opens, opens again, closes, opens and closes. Nico and Eva ask while it
/// is closed, and do not report.
const LONG_STORY: [(u64, &str, Step); 27] = [
    (0, "Nico", Asks),
    (1, "Ana", Asks),
    (2, "Luis", Asks),
    (3, "Ana", Fails),
    (4, "Luis", Fails),
    (33, "Ana", Asks),
    (34, "Ana", Asks),
    (35, "Luis", Asks),
    (36, "Ana", Fails),
    (65, "Ana", Asks),
    (66, "Ana", Asks),
    (67, "Luis", Asks),
    (68, "Ana", Succeeds),
    (69, "Eva", Asks),
    (70, "Ana", Asks),
    (71, "Ana", Fails),
    (72, "Luis", Asks),
    (73, "Luis", Fails),
    (102, "Ana", Asks),
    (103, "Ana", Asks),
    (104, "Luis", Asks),
    (105, "Ana", Succeeds),
    (106, "Ana", Asks),
    (107, "Ana", Fails),
    (108, "Luis", Asks),
    (109, "Luis", Fails),
    (110, "Ana", Asks),
];

pub fn cases(check: &mut harness::Check) {
    check.case("a 120 s outage costs 6 failing calls", || outage(3, 30));
    check.case("the threshold and the cool-down are the ones given", || {
        [outage(5, 50), outage(1, 100), outage(2, 7)].join("\n")
    });
    check.case("a success ends the row of failures", || {
        let mut breaker = Breaker::new(3, 30);
        let results = [false, false, true, false, false, false, true];
        let admitted = results.map(|succeeds| call(&mut breaker, succeeds, 0));
        format!("calls that succeed: {results:?}\nadmitted: {admitted:?}")
    });
    check.case("one probe, however many callers are waiting", || {
        play(
            1,
            &[
                (0, "Ana", Asks),
                (0, "Ana", Fails),
                (29, "Luis", Asks),
                (30, "Luis", Asks),
                (30, "Sofía", Asks),
                (70, "Marco", Asks),
                (9000, "Julia", Asks),
                (9001, "Luis", Succeeds),
                (9001, "Sofía", Asks),
                (9001, "Marco", Asks),
            ],
        )
    });
    check.case("a failed probe opens it again, from the time of its report", || {
        play(
            1,
            &[
                (0, "Ana", Asks),
                (0, "Ana", Fails),
                (30, "Luis", Asks),
                (32, "Luis", Fails),
                (61, "Sofía", Asks),
                (62, "Sofía", Asks),
            ],
        )
    });
    check.case("a late result neither extends the cool-down nor stands for the probe", || {
        play(
            1,
            &[
                (0, "Ana", Asks),
                (0, "Luis", Asks),
                (0, "Sofía", Asks),
                (0, "Ana", Fails),
                (20, "Luis", Fails),
                (30, "Marco", Asks),
                (31, "Sofía", Succeeds),
                (31, "Julia", Asks),
            ],
        )
    });
    check.case("a late failure does not count against a breaker that has closed since", || {
        play(
            1,
            &[
                (0, "Ana", Asks),
                (0, "Luis", Asks),
                (0, "Ana", Fails),
                (30, "Sofía", Asks),
                (32, "Sofía", Succeeds),
                (33, "Luis", Fails),
                (33, "Marco", Asks),
            ],
        )
    });
    check.case("nor does a late success end a new row of failures", || {
        play(
            2,
            &[
                (0, "Ana", Asks),
                (0, "Luis", Asks),
                (0, "Sofía", Asks),
                (0, "Ana", Fails),
                (0, "Luis", Fails),
                (30, "Marco", Asks),
                (30, "Marco", Succeeds),
                (31, "Ana", Asks),
                (31, "Ana", Fails),
                (32, "Sofía", Succeeds),
                (33, "Luis", Asks),
                (33, "Luis", Fails),
                (34, "Julia", Asks),
            ],
        )
    });
    check.case("calls that overlap while it is closed all count", || {
        play(
            2,
            &[
                (0, "Ana", Asks),
                (0, "Luis", Asks),
                (1, "Luis", Fails),
                (2, "Ana", Fails),
                (31, "Sofía", Asks),
            ],
        )
    });
    check.case("a probe's success leaves no failures counted", || {
        let mut breaker = Breaker::new(2, 30);
        let calls = [(0, false), (0, false), (30, true), (31, false), (32, false), (33, true)];
        let admitted = calls.map(|(now, succeeds)| call(&mut breaker, succeeds, now));
        format!("calls, as (second, succeeds): {calls:?}\nadmitted: {admitted:?}")
    });
    check.case("a row goes by the order of the reports, however far apart they are", || {
        play(
            2,
            &[
                (0, "Ana", Asks),
                (0, "Luis", Asks),
                (0, "Sofía", Asks),
                (0, "Marco", Asks),
                (1, "Marco", Fails),
                (2, "Ana", Succeeds),
                (3, "Sofía", Fails),
                (4, "Julia", Asks),
                (9000, "Luis", Fails),
                (9029, "Ana", Asks),
                (9030, "Ana", Asks),
            ],
        )
    });
    check.case("a probe can come long after the cool-down, and is still the only one", || {
        play(1, &[(0, "Ana", Asks), (0, "Ana", Fails), (9000, "Luis", Asks), (9000, "Sofía", Asks)])
    });
    check.case("it opens and closes again and again", || play(2, &LONG_STORY));
    check.case("a late report changes nothing in that story, whenever it comes", || {
        // Each is late from the first opening after they asked.
        [("Nico", 4), ("Eva", 73)].map(|(caller, from)| late_reports(caller, from)).concat()
    });
}

/// A call that takes no time. Says whether it was admitted.
fn call(breaker: &mut Breaker, succeeds: bool, now: u64) -> bool {
    breaker.admit(now).map(|ticket| breaker.report(ticket, succeeds, now)).is_some()
}

fn outage(threshold: u32, cool_down: u64) -> String {
    let mut breaker = Breaker::new(threshold, cool_down);
    let admitted = (0..180).filter(|&now| call(&mut breaker, now >= 120, now));
    let (failed, succeeded): (Vec<_>, Vec<_>) = admitted.partition(|&now| now < 120);
    format!(
        "threshold {threshold}, cool-down {cool_down} s: failing calls at {failed:?}, then {} that work",
        succeeded.len()
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Asks,
    Succeeds,
    Fails,
}

fn play(threshold: u32, steps: &[(u64, &str, Step)]) -> String {
    let (mut breaker, mut tickets) = (Breaker::new(threshold, 30), HashMap::new());
    let mut story = format!("threshold {threshold}, cool-down 30 s\n");
    for &(now, caller, step) in steps {
        let what = if step == Asks {
            let ticket = breaker.admit(now);
            tickets.insert(caller, ticket);
            if ticket.is_some() { "is admitted" } else { "is refused" }
        } else if let Some(ticket) = tickets.remove(caller).flatten() {
            breaker.report(ticket, step == Succeeds, now);
            if step == Succeeds { "reports a success" } else { "reports a failure" }
        } else {
            "has no call to report"
        };
        story += &format!("{now:>4} s: {caller} {what}\n");
    }
    story
}

/// Puts a report by `caller` after each step of [`LONG_STORY`] in turn, from second `from` on.
fn late_reports(caller: &str, from: u64) -> String {
    let others = |steps: &[(u64, &str, Step)]| -> Vec<String> {
        play(2, steps).lines().filter(|line| !line.contains(caller)).map(String::from).collect()
    };
    let line = |(report, name)| {
        let changes_it = |&now: &u64| {
            let mut steps = LONG_STORY.to_vec();
            steps.insert(steps.partition_point(|step| step.0 <= now), (now, caller, report));
            others(&steps) != others(&LONG_STORY)
        };
        let seconds = LONG_STORY.iter().map(|step| step.0).filter(|&now| now >= from);
        let seconds: Vec<_> = seconds.filter(changes_it).collect();
        format!("seconds at which {caller}'s {name} changes it: {seconds:?}\n")
    };
    [(Succeeds, "success"), (Fails, "failure")].map(line).concat()
}
