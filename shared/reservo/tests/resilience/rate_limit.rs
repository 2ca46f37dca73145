//! The rate limiter. The stores' suite in `reservo-ops` tries it across processes.

use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use proptest::prelude::*;
use reservo::agent::{Agent, Context, ModelError, ScriptedModel, Toolbox};
use reservo::clock::{Clock, FakeClock, later};
use reservo::cost::Usage;
use reservo::log::{EventKind, MemorySink};
use reservo::resilience::{Limited, RateLimit, RateLimiter, Reservation};

fn at(ms: u64) -> Context {
    Context::new("run", Arc::new(FakeClock::at(later(FakeClock::START, Duration::from_millis(ms)))))
}

fn limit(requests: Option<u64>, tokens: Option<u64>) -> RateLimit {
    RateLimit::per_minute(requests, tokens).unwrap()
}

fn wait_ms(limiter: &RateLimiter, tokens: u64, now: u64) -> u128 {
    limiter.reserve(tokens, &at(now)).unwrap().wait().as_millis()
}

#[test]
fn a_minutes_allowance_goes_at_once_and_the_rest_queue() {
    let limiter = RateLimiter::new("m", limit(Some(3), None));
    assert_eq!([0; 5].map(|now| wait_ms(&limiter, 9, now)), [0, 0, 0, 20_000, 40_000]);
    // An idle hour fills the bucket, and no more.
    assert_eq!([3_600_000; 4].map(|now| wait_ms(&limiter, 9, now)), [0, 0, 0, 20_000]);
}

#[test]
fn a_settlement_gives_back_or_takes_the_difference() {
    let cached = Usage { cache_read: 5000, ..Usage::new(900, 100) };
    let tokens = limit(None, Some(6000));
    for (limit, used, wait) in [
        (tokens, Usage::new(900, 100), 10_000),
        (tokens, Usage::new(3900, 100), 40_000),
        (tokens, cached, 60_000),
        (tokens.without_cache_reads(), cached, 10_000),
    ] {
        let limiter = RateLimiter::new("m", limit);
        limiter.reserve(3000, &at(0)).unwrap().settle(used, &at(0));
        assert_eq!(wait_ms(&limiter, 6000, 0), wait, "{used:?}");
    }
}

#[test]
fn what_has_dripped_in_again_is_not_given_back_too() {
    for second_arrives in [0, 60_000] {
        let limiter = RateLimiter::new("m", limit(None, Some(6000)).longest_wait(Duration::MAX));
        let first = limiter.reserve(6000, &at(0)).unwrap();
        let second_waits = wait_ms(&limiter, 6000, second_arrives);
        first.settle(Usage::new(0, 0), &at(second_arrives));
        assert_eq!(wait_ms(&limiter, 6000, second_arrives), second_waits + 60_000);
    }
}

#[test]
fn a_refusal_takes_nothing() {
    let limiter = RateLimiter::new("m", limit(Some(1), Some(100)));
    let too_long = limiter.reserve(u64::MAX, &at(0)).unwrap_err();
    assert!(matches!(too_long, ModelError::TooLong { budget: 100, .. }));
    assert_eq!(wait_ms(&limiter, 100, 0), 0);
    let hurried = limiter.reserve(1, &at(0).with_timeout(Duration::from_secs(60))).unwrap_err();
    assert!(hurried.to_string().contains("no room for 60 s"), "{hurried}");
    assert_eq!(wait_ms(&limiter, 1, 0), 60_000);
    assert!(limiter.reserve(1, &at(0)).is_err(), "two minutes is past the longest wait");
}

#[test]
fn clocks_that_differ_gain_nothing_and_one_that_is_set_back_stops_nothing() {
    let limiter =
        RateLimiter::new("m", limit(Some(60), None).burst(Duration::from_secs(1)).unwrap());
    let hour = 3_600_000;
    let waits = [5000, 0, 5000, 0].map(|skew| wait_ms(&limiter, 1, hour + skew));
    assert_eq!(waits, [0, 6000, 2000, 8000]);
    assert_eq!(wait_ms(&limiter, 1, 0), 4000);
}

#[test]
fn threads_never_get_the_same_place() {
    let limit = limit(Some(60), None).longest_wait(Duration::MAX);
    let (limiter, start) = (RateLimiter::new("m", limit), Barrier::new(8));
    let mut waits: Vec<_> = thread::scope(|scope| {
        let take = || {
            start.wait();
            [0; 200].map(|now| wait_ms(&limiter, 1, now) / 1000)
        };
        let threads = [(); 8].map(|()| scope.spawn(take));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    waits.sort_unstable();
    assert_eq!(waits, Vec::from_iter([0; 60].into_iter().chain(1..=1540)));
}

#[test]
fn a_limited_model_waits_on_the_runs_clock_and_logs_it() {
    let limiter = Arc::new(RateLimiter::new("m", limit(Some(1), None)));
    let (clock, log) = (Arc::new(FakeClock::new()), MemorySink::shared());
    let context = Context::new("run", clock.clone()).with_sink(log.clone());
    for _ in 0..2 {
        let mut model = Limited::new(ScriptedModel::new().say("Hola"), limiter.clone(), 10);
        Agent::new(Toolbox::new()).run("Hola", &mut model, &context).unwrap();
    }
    assert_eq!(clock.uptime().as_secs(), 60);
    assert!(matches!(&log.events()[1].kind, EventKind::Paced(paced) if paced.wait_ms == 60_000));
}

proptest! {
    /// The provider's view: in any stretch, no more than a full bucket and what dripped in.
    #[test]
    fn no_stretch_of_time_has_more_than_its_allowance(
        // The gap before a request, its estimate, the percent of that it uses, and how long it takes.
        arrivals in prop::collection::vec((0..9000_u64, 0..1000_u64, 0..=100_u64, 0..20_000_u64), 1..60),
    ) {
        let limit = limit(Some(30), Some(6000)).burst(Duration::from_secs(10)).unwrap();
        let limiter = RateLimiter::new("m", limit.longest_wait(Duration::MAX));
        let (mut now, mut sent, mut running) = (0, Vec::new(), Vec::<(u64, Reservation, u64)>::new());
        for (gap, estimate, percent, takes) in arrivals {
            now += gap * gap / 9000;
            for (_, reservation, used) in running.extract_if(.., |(end, ..)| *end <= now) {
                reservation.settle(Usage::new(used, 0), &at(now));
            }
            let reservation = limiter.reserve(estimate, &at(now)).unwrap();
            let (start, used) = (now + reservation.wait().as_millis() as u64, estimate * percent / 100);
            sent.push((start, used));
            running.push((start + takes, reservation, used));
        }
        sent.sort_unstable();
        for stretch in (1..=sent.len()).flat_map(|length| sent.windows(length)) {
            let ms = stretch[stretch.len() - 1].0 - stretch[0].0 + 10_000;
            prop_assert!(stretch.len() as u64 <= ms / 2000);
            prop_assert!(stretch.iter().map(|(_, tokens)| tokens).sum::<u64>() <= ms / 10);
        }
    }
}
