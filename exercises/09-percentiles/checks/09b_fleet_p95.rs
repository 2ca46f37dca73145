use super::exercise::{Call, fleet_p95};

pub fn cases(check: &mut harness::Check) {
    check.case("one healthy server", || p95(&[(101..=120).flat_map(|ms| worked(1, ms)).collect()]));
    check.case("percentiles cannot be averaged: a slow server with many calls", || {
        p95(&[worked(40, 120), worked(40, 130), worked(20, 2000)])
    });
    check.case("nor can the worst be taken: a slow server with few calls", || {
        p95(&[worked(98, 120), worked(2, 2000)])
    });
    check.case("a call that failed counts", || {
        p95(&[[worked(18, 120), calls(2, Some(5000), true)].concat()])
    });
    check.case("a rejected call is not a call of 0 ms", || {
        p95(&[[worked(9, 120), worked(1, 900), calls(30, None, true)].concat()])
    });
    check.case("another tool's calls do not count", || {
        let quote = Call { tool: "get_quote", latency_ms: Some(7000), is_error: false };
        let servers = [[worked(5, 150), vec![quote; 5]].concat()];
        format!("{}\np95 of get_quote: {:?}", p95(&servers), fleet_p95(&servers, "get_quote"))
    });
    check.case("an idle server is not a fast one", || p95(&[worked(10, 400), Vec::new()]));
    check.case("no calls are no data, not 0 ms", || p95(&[Vec::new(), calls(3, None, true)]));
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
