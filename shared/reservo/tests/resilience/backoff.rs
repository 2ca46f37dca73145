//! Waits, hints and settings, with no tool.

use std::time::Duration;

use reservo::clock::{FakeClock, millis};
use reservo::resilience::{
    Backoff, BreakerPolicy, Jitter, Resilience, RetryPolicy, SettingError, Timeout,
    parse_retry_after,
};

use crate::rig::{Puppet, ms};

#[test]
fn a_wait_far_down_the_line_is_the_cap() {
    for attempt in [32, 64, 65, 1025, u32::MAX] {
        assert_eq!(Backoff::default().ceiling(attempt), ms(2000), "{attempt}");
    }
    let none = Backoff::new(Duration::ZERO, 2.0, ms(2000)).unwrap();
    assert_eq!(none.ceiling(u32::MAX), Duration::ZERO);
}

#[test]
fn jitter_spreads_waits_under_the_cap() {
    for (jitter, above, mean, tolerance) in [
        (Jitter::Full, 0, 1000, 30),
        (Jitter::Equal, 1000, 1500, 15),
        (Jitter::Quarter, 1500, 1750, 8),
    ] {
        let (backoff, mut rng) = (Backoff::default().jitter(jitter), fastrand::Rng::with_seed(1));
        let waits: Vec<_> = (0..10_000).map(|_| millis(backoff.wait(20, &mut rng))).collect();
        assert!(waits.iter().all(|&wait| above < wait && wait <= 2000), "{jitter:?}");
        assert!((waits.iter().sum::<u64>() / 10_000).abs_diff(mean) <= tolerance, "{jitter:?}");
        assert!(waits.iter().filter(|&&wait| wait == 2000).count() < 100, "{jitter:?}");
    }
}

#[test]
fn retry_after_is_seconds_or_a_date() {
    for (value, wait) in [
        ("5", Some(ms(5000))),
        (" 0.05 ", Some(ms(50))),
        ("0", Some(Duration::ZERO)),
        ("9999999999", Some(Duration::from_secs(9_999_999_999))),
        (&"9".repeat(400), Some(Duration::MAX)),
        ("Tue, 22 Dec 2026 21:00:07 GMT", Some(ms(7000))),
        ("Tuesday, 22-Dec-26 21:00:07 GMT", Some(ms(7000))),
        ("Tue Dec 22 21:00:07 2026", Some(ms(7000))),
        ("Fri Jan  1 21:00:00 2027", Some(Duration::from_hours(240))),
        ("Tue, 22 Dec 2026 20:59:59 GMT", None),
        ("Tue, 32 Dec 2026 21:00:07 GMT", None),
        ("-5", None),
        ("inf", None),
        ("NaN", None),
        ("5 minutes", None),
        ("", None),
    ] {
        assert_eq!(parse_retry_after(value, FakeClock::START), wait, "{value:?}");
    }
}

#[test]
fn nonsense_is_refused_when_it_is_built() {
    let zero = Duration::ZERO;
    assert_eq!(RetryPolicy::new(0, Backoff::default()), Err(SettingError::NoAttempts));
    assert_eq!(BreakerPolicy::new(0, ms(1)), Err(SettingError::NoThreshold));
    assert_eq!(
        Backoff::new(ms(100), 2.0, ms(99)).unwrap_err().to_string(),
        "the cap, 99ms, is below the first wait, 100ms: raise the cap"
    );
    for factor in [0.99, -2.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(Backoff::new(ms(1), factor, ms(1)), Err(SettingError::Factor(_))));
    }
    for (error, name) in [
        (BreakerPolicy::new(3, zero).err(), "cool-down"),
        (BreakerPolicy::default().probe_lease(zero).err(), "probe lease"),
        (RetryPolicy::default().deadline(zero).err(), "deadline"),
        (Timeout::new(Puppet::new("S"), zero).err(), "timeout"),
        (Resilience::new().timeout(zero).err(), "timeout"),
    ] {
        assert_eq!(error, Some(SettingError::NoTime(name)));
    }
}
