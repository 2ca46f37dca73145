//! Lesson 18: one limit for all runs, a second model for when the first is down, and their price.

mod clock;
mod report;
mod world;

use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use reservo::agent::Context;
use reservo::cost::Usage;
use reservo::resilience::{
    Backoff, Breaker, BreakerPolicy, Jitter, RateLimit, RateLimiter, RetryPolicy,
};
use reservo::{ModelExt, Observed};
use world::{LARGE, Provider, serve};

const SECOND: Duration = Duration::from_secs(1);
const THREADS: usize = 8;

fn main() -> anyhow::Result<()> {
    let lesson = lesson::begin!();
    let backoff = Backoff::new(SECOND / 2, 2.0, 8 * SECOND)?.jitter(Jitter::Quarter);
    let retries = RetryPolicy::new(3, backoff)?;

    lesson.part("40 customers in 10 s, and a limit of 120 requests a minute");
    rush(retries, RetryPolicy::new(10, backoff)?.run_budget(100))?;

    lesson.part("6000 tokens a minute: reserve an estimate, then settle it");
    estimates()?;

    lesson.part("8 real threads, and room for 3 requests");
    race()?;

    lesson.part("A customer a second for 90 s, and the provider is down from 10 s to 60 s");
    let runs = outage(retries)?;
    report::breaker(&runs);

    lesson.part("The log says which model answered");
    report::mixed_run(&runs);
    report::bill(&runs);

    lesson.end();
    Ok(())
}

fn rush(retries: RetryPolicy, stubborn: RetryPolicy) -> anyhow::Result<()> {
    report::heading("429s");
    for (label, policy) in
        [("retries alone, 3 attempts", retries), ("retries alone, 10 attempts", stubborn)]
    {
        let provider = Provider::large().limited();
        let runs = serve(40, SECOND / 4, |seed| provider.client(seed).with_retries(policy));
        report::row(label, provider.refused(), &runs);
    }

    let limit =
        RateLimit::per_minute(Some(120), None)?.burst(5 * SECOND)?.longest_wait(30 * SECOND);
    let new_limiter = || Arc::new(RateLimiter::new(LARGE, limit));
    for (label, customers, is_shared) in [
        ("a bucket for each run", 40, false),
        ("one shared limiter", 40, true),
        ("the same, 80 in 20 s", 80, true),
    ] {
        let (provider, shared) = (Provider::large().limited(), new_limiter());
        let runs = serve(customers, SECOND / 4, |seed| {
            let limiter = if is_shared { shared.clone() } else { new_limiter() };
            provider.client(seed).with_rate_limit(limiter, 0).with_retries(retries)
        });
        report::row(label, provider.refused(), &runs);
    }
    Ok(())
}

fn estimates() -> anyhow::Result<()> {
    let context = Context::simulated();
    for output in [None, Some(200), Some(4700)] {
        let limiter = RateLimiter::new(LARGE, RateLimit::per_minute(None, Some(6000))?);
        let ana = limiter.reserve(4000, &context)?;
        let usage = output.map(|output| Usage::new(800, output));
        if let Some(usage) = usage {
            ana.settle(usage, &context);
        }
        let luis = limiter.reserve(4000, &context)?;

        let end = usage.map_or("never settles".into(), |usage| format!("uses {}", usage.total()));
        println!(
            "Ana reserves 4000 and {end:<13}  Luis waits {:>2} s for his 4000",
            luis.wait().as_secs()
        );
    }
    Ok(())
}

fn race() -> anyhow::Result<()> {
    let (bucket, barrier) = (Mutex::new(3), Barrier::new(THREADS));
    let left = || bucket.lock().expect("no thread panics");
    let sent = count_in_threads(|| {
        let has_room = *left() > 0;
        barrier.wait(); // Every thread has checked, and none has taken.
        if has_room {
            *left() -= 1;
        }
        has_room
    });
    println!("check, then take: {sent} sent, and the bucket holds {}", left());

    let limit = RateLimit::per_minute(Some(3), None)?.longest_wait(Duration::ZERO);
    let limiter = RateLimiter::new(LARGE, limit);
    let sent = count_in_threads(|| {
        barrier.wait(); // There is no gap to put it in, so it only starts them together.
        limiter.reserve(0, &Context::simulated()).is_ok()
    });
    println!("one atomic step:  {sent} sent, and {} refused", THREADS - sent);
    Ok(())
}

fn count_in_threads(may_send: impl Fn() -> bool + Sync) -> usize {
    thread::scope(|scope| {
        let threads = [(); THREADS].map(|()| scope.spawn(&may_send));
        threads.map(|thread| usize::from(thread.join().expect("no thread panics"))).iter().sum()
    })
}

/// Gives the runs of the last row.
fn outage(retries: RetryPolicy) -> anyhow::Result<Vec<Observed>> {
    report::heading("timeouts");
    for (label, seconds) in [("no outage", 0..0), ("no fallback", 10..60)] {
        let large = Provider::large().down(seconds);
        let runs = serve(90, SECOND, |seed| large.client(seed).with_retries(retries));
        report::row(label, large.refused(), &runs);
    }

    let (large, small) = (Provider::large().down(10..60), Provider::small());
    let runs = serve(90, SECOND, |seed| {
        large.client(seed).with_retries(retries).with_fallback(small.client(seed))
    });
    report::row("a fallback", large.refused(), &runs);

    let large = Provider::large().down(10..60);
    let breaker = Arc::new(Breaker::for_model(LARGE, BreakerPolicy::new(3, 30 * SECOND)?));
    let runs = serve(90, SECOND, |seed| {
        let first = large.client(seed).with_breaker(breaker.clone()).with_retries(retries);
        first.with_fallback(small.client(seed))
    });
    report::row("a breaker and a fallback", large.refused(), &runs);
    Ok(runs)
}
