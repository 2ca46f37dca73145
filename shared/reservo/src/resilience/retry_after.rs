//! Reading HTTP's `Retry-After` header.

use std::time::Duration;

use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::clock::Timestamp;

/// The form that servers send today, then the two older ones that HTTP still asks clients to read.
const DATE_FORMATS: [&str; 3] =
    ["%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT", "%a %b %e %H:%M:%S %Y"];

/// The wait that a `Retry-After` value asks for at `now`: a number of seconds, or an HTTP date.
///
/// A negative number, a date in the past and anything unreadable give `None`, which leaves the
/// wait to the backoff. A number too large to hold gives the longest wait, never a short one.
///
/// ```
/// use reservo::clock::FakeClock;
/// use reservo::resilience::parse_retry_after;
/// use std::time::Duration;
///
/// let wait = |value| parse_retry_after(value, FakeClock::START);
/// assert_eq!(wait("1.5"), Some(Duration::from_millis(1500)));
/// assert_eq!(wait("Tue, 22 Dec 2026 21:00:07 GMT"), Some(Duration::from_secs(7)));
/// assert_eq!(wait("soon"), None);
/// ```
pub fn parse_retry_after(value: &str, now: Timestamp) -> Option<Duration> {
    let value = value.trim();
    // Checked first, because a float can also be written `-1`, `inf` or `NaN`.
    if value.starts_with(|first: char| first.is_ascii_digit()) {
        let seconds = value.parse().ok()?;
        return Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    }
    let date = DATE_FORMATS.iter().find_map(|format| DateTime::strptime(format, value).ok())?;
    // The last day of the year 9999 is beyond a timestamp, and is no reason to try again at once.
    let moment = Offset::UTC.to_timestamp(date).unwrap_or(Timestamp::MAX);
    Duration::try_from(moment.duration_since(now)).ok()
}
