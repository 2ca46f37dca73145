//! The times of the week at which an entry's `off_peak_pricing` holds.

use std::ops::Range;

use anyhow::Context;
use jiff::civil::{Time, date};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value};

pub const KEY: &str = "off_peak_pricing";

const MINUTES_IN_A_WEEK: u16 = 7 * 24 * 60;

/// Some hours of the day, in UTC, on some days of the week, from 1 for Monday. No days is all days.
struct Window {
    hours: (Time, Time),
    weekdays: Vec<i8>,
}

/// The off-peak minutes since Monday 00:00 UTC.
pub fn minutes(pricing: &Map<String, Value>) -> anyhow::Result<Vec<Range<u16>>> {
    let zone = pricing.get("weekday_timezone").and_then(Value::as_str).map(TimeZone::get);
    let zone = zone.transpose()?.unwrap_or(TimeZone::UTC);
    let listed = pricing.get("windows").and_then(Value::as_array).into_iter().flatten();
    let mut windows = Vec::new();
    for window in listed.filter_map(Value::as_object).chain([pricing]) {
        let weekdays = window.get("weekdays").cloned().map(serde_json::from_value).transpose();
        let weekdays: Vec<i8> =
            weekdays.context("give weekdays as 1 to 7, from Monday")?.unwrap_or_default();
        let hours = window
            .get("hours_utc")
            .map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
        for hours in hours.unwrap_or_default() {
            let times = hours.as_str().and_then(|it| it.split_once('-'));
            let times = times.and_then(|(from, to)| from.parse().ok().zip(to.parse().ok()));
            let hours = times
                .with_context(|| format!("hours_utc is {hours}: write it like \"16:30-00:30\""))?;
            windows.push(Window { hours, weekdays: weekdays.clone() });
        }
    }

    let monday = TimeZone::UTC.to_timestamp(date(2024, 1, 1).into())?;
    let is_off_peak = |minute: &u16| {
        let at = monday + SignedDuration::from_mins((*minute).into());
        windows.iter().any(|window| window.contains(at, &zone))
    };
    let all = Vec::from_iter((0..MINUTES_IN_A_WEEK).filter(is_off_peak));
    Ok(all
        .chunk_by(|one, next| one + 1 == *next)
        .map(|run| run[0]..run[run.len() - 1] + 1)
        .collect())
}

impl Window {
    fn contains(&self, at: Timestamp, zone: &TimeZone) -> bool {
        let ((from, to), time) = (self.hours, TimeZone::UTC.to_datetime(at).time());
        let weekday = zone.to_datetime(at).weekday().to_monday_one_offset();
        let in_hours =
            if from < to { from <= time && time < to } else { from <= time || time < to };
        in_hours && (self.weekdays.is_empty() || self.weekdays.contains(&weekday))
    }
}
