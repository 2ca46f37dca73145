//! What `alerts` shows.

use reservo::alerts::Episode;
use reservo::clock::millis;
use serde_json::{Value, json};

use super::screen::{BAD, PLAIN, STRONG, Screen, WARNING};
use crate::analysis::Alerts;
use crate::words::{self, count};

/// The latest episodes. The JSON has them all.
const EPISODES_SHOWN: usize = 20;

pub fn text(alerts: &Alerts) -> String {
    let Alerts { objective, span, failures, episodes, notes, .. } = alerts;
    let mut screen = Screen::default();
    let period = span.map(|(first, last)| format!(", over {}", words::period(first, last)));
    screen.hang(PLAIN, "Objective  ", &format!("{objective}{}", period.unwrap_or_default()));
    screen.hang(PLAIN, "Runs       ", &words::failures(*failures));
    if let Some(spent) = objective.burn_rate(failures.rate) {
        let allowed = failures.rate.total as f64 * objective.budget();
        let budget = format!(
            "{:.0}% spent, of the {allowed:.1} failures that these runs allow",
            spent * 100.0
        );
        screen.hang(PLAIN, "Budget     ", &budget);
    }
    screen.blank();
    let (earlier, latest) = episodes.split_at(episodes.len().saturating_sub(EPISODES_SHOWN));
    if !earlier.is_empty() {
        screen.line(
            PLAIN,
            &format!(
                "… {} (all are in --format json)",
                count(earlier.len() as u64, "earlier episode")
            ),
        );
    }
    for Episode { rule, failures, from, to, .. } in latest {
        let when = to.map_or_else(
            || format!("since {}", words::moment(*from)),
            |to| words::period(*from, to),
        );
        let why = format!("{} had failed in {}", words::rate(*failures), words::window(rule.long));
        screen.hang(PLAIN, &format!("{:11}", rule.severity.to_string()), &format!("{when}; {why}"));
    }
    if !episodes.is_empty() {
        screen.blank();
    }
    notes.iter().for_each(|note| screen.hang(WARNING, "Note: ", note));
    let firing =
        episodes.iter().filter(|it| it.to.is_none()).map(|it| format!("a {}", it.rule.severity));
    match firing.reduce(|all, one| format!("{all} and {one}")) {
        Some(firing) => screen.line(BAD, &format!("FIRING at the end of the log: {firing}")),
        None if alerts.silence.is_some() || alerts.unknown.is_some() => {}
        None => screen.line(STRONG, "Nothing is firing at the end of the log"),
    }
    if let Some((since, length)) = alerts.silence {
        let (since, length) = (words::moment(since), words::duration(millis(length)));
        screen.hang(
            BAD,
            "FIRING: ",
            &format!(
                "no run for {length}, since {since}. No earlier silence in the input is as long"
            ),
        );
    }
    screen.to_string()
}

pub fn json(alerts: &Alerts) -> String {
    let Alerts { objective, span, silence, failures, episodes, rules, notes, .. } = alerts;
    let (first, last) = span.unzip();
    let episodes = episodes.iter().map(|Episode { rule, failures, from, to, .. }| {
        json!({
            "severity": rule.severity,
            "from": from,
            "to": to,
            "window_s": rule.long.as_secs(),
            "runs": failures.total,
            "failures": failures.count,
        })
    });
    let rules = rules.iter().map(|it| {
        json!({
            "severity": it.rule.severity,
            "long_s": it.rule.long.as_secs(),
            "short_s": it.rule.short.as_secs(),
            "burn": it.rule.burn,
            "can_fire": it.can_fire,
            "too_thin": it.is_too_thin,
        })
    });
    let json = json!({
        "version": 1,
        "firing": alerts.is_firing(),
        "silent_since": silence.map(|(since, _)| since),
        "episodes": Value::from_iter(episodes),
        "slo": 1.0 - objective.budget(),
        "from": first,
        "to": last,
        "runs": failures.rate.total,
        "failures": failures.rate.count,
        "in_review": failures.in_review,
        "unchecked": failures.unchecked,
        "budget_spent": objective.burn_rate(failures.rate),
        "rules": Value::from_iter(rules),
        "notes": notes,
    });
    super::json::escape(format!("{json:#}\n"))
}
