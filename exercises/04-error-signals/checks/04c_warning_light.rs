use super::exercise::{Panel, Rule};

pub fn cases(check: &mut harness::Check) {
    check.case("the light comes on in an outage, and goes off after it", || {
        watched(rule(4, 2, 50), "....xxxx...")
    });
    check.case("a tool that was never called is NoData, not Green", || {
        format!("{:?}", Panel::new(rule(4, 1, 50)).light("cancel_booking"))
    });
    check.case("too few calls are NoData, even if all of them failed", || {
        watched(rule(10, 3, 50), "xxx")
    });
    check.case("exactly at the limit is still Green", || watched(rule(10, 4, 25), "x...x"));
    check.case("the rate is not rounded: 1 in 3 is more than 33%", || {
        watched(rule(3, 3, 33), "..x")
    });
    // As floats, 7.0 / 25.0 * 100.0 is a little over 28.
    check.case("7 in 25 is exactly 28%, which a float can get wrong", || {
        let mut panel = Panel::new(rule(25, 25, 28));
        (0..25).for_each(|call| panel.record("book_room", call < 7));
        format!("{:?}", panel.light("book_room"))
    });
    check.case("a long good past does not hide an outage", || {
        let mut panel = Panel::new(rule(5, 5, 50));
        (0..1000).for_each(|_| panel.record("book_room", false));
        (0..3).for_each(|_| panel.record("book_room", true));
        format!("{:?}", panel.light("book_room"))
    });
    check.case("each tool has its own window", || {
        let mut panel = Panel::new(rule(4, 2, 50));
        (0..2).for_each(|_| panel.record("book_room", true));
        (0..9).for_each(|_| panel.record("get_quote", false));
        ["book_room", "get_quote", "list_rooms"]
            .map(|tool| format!("{tool}: {:?}", panel.light(tool)))
            .join("\n")
    });
}

fn rule(window: usize, min_calls: usize, limit_percent: usize) -> Rule {
    Rule { window, min_calls, limit_percent }
}

/// The light after each of `calls`, in which `x` is a failure.
fn watched(rule: Rule, calls: &str) -> String {
    let Rule { window, min_calls, limit_percent } = rule;
    let mut lines = vec![format!("window {window}, min_calls {min_calls}, limit {limit_percent}%")];
    let mut panel = Panel::new(rule);
    for failed in calls.chars().map(|call| call == 'x') {
        panel.record("book_room", failed);
        let call = if failed { "failed" } else { "worked" };
        lines.push(format!("{call} -> {:?}", panel.light("book_room")));
    }
    lines.join("\n")
}
