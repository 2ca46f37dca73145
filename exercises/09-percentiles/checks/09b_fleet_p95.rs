use super::exercise::{Call, fleet_p95};

pub fn cases(check: &mut harness::Check) {
    check.case("one healthy server", || p95(&[(101..=120).flat_map(|ms| worked(1, ms)).collect()]));
    check.case("it is the 95th percentile, and its rank rounds up", || {
        let line = |count| {
            let server = (1..=count).rev().flat_map(|ms| worked(1, ms)).collect();
            format!("calls of {count} ms down to 1 ms, {}", p95(&[server]))
        };
        [1, 19, 200].map(line).join("\n")
    });
    check.case("percentiles cannot be averaged: a slow server with many calls", || {
        in_each_order(vec![worked(40, 120), worked(40, 130), worked(20, 2000)])
    });
    check.case("nor can the worst be taken: a slow server with few calls", || {
        in_each_order(vec![worked(98, 120), worked(2, 2000)])
    });
    check.case("a call that failed counts", || {
        let slow = [worked(18, 120), calls(2, Some(5000), true)].concat();
        let quick = [calls(19, Some(3), true), worked(1, 120)].concat();
        [slow, quick, calls(1, Some(700), true)].map(|server| p95(&[server])).join("\n")
    });
    check.case("a rejected call is not a call of 0 ms", || {
        let server =
            |is_error| [worked(9, 120), calls(30, None, is_error), worked(1, 900)].concat();
        [true, false].map(|is_error| p95(&[server(is_error)])).join("\n")
    });
    check.case("a call of 0 ms counts", || {
        let server = |is_error| [calls(19, Some(0), is_error), worked(1, 900)].concat();
        [false, true].map(|is_error| p95(&[server(is_error)])).join("\n")
    });
    check.case("another tool's calls do not count", || {
        let tools = [("get_quote", 7000), ("book_room", 150), ("book_room_v2", 900), ("book", 400)];
        let server = tools.map(|(tool, ms)| Call { tool, latency_ms: Some(ms), is_error: false });
        let line = |tool| format!("p95 of {tool}: {:?}", fleet_p95(&[server.to_vec()], tool));
        ["book_room", "get_quote", "book_room_v2", "book", "list_rooms"].map(line).join("\n")
    });
    check.case("an idle server is not a fast one", || {
        in_each_order(vec![worked(10, 400), Vec::new()])
    });
    check.case("no calls are no data, not 0 ms", || {
        [p95(&[Vec::new(), calls(3, None, true)]), p95(&[])].join("\n")
    });
}

fn calls(count: usize, latency_ms: Option<u64>, is_error: bool) -> Vec<Call> {
    vec![Call { tool: "book_room", latency_ms, is_error }; count]
}

fn worked(count: usize, ms: u64) -> Vec<Call> {
    calls(count, Some(ms), false)
}

fn p95(servers: &[Vec<Call>]) -> String {
    format!("p95 of book_room: {:?}", fleet_p95(servers, "book_room"))
}

/// The p95 with each server first in turn.
fn in_each_order(mut servers: Vec<Vec<Call>>) -> String {
    let count = servers.len();
    let line = |_| {
        let line = p95(&servers) + "\n";
        servers.rotate_left(1);
        line
    };
    (0..count).map(line).collect()
}
