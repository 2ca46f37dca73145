//! # 04c · A warning light
//!
//! A rate since the day of launch hardly moves when a tool breaks, and a rate over one call swings
//! from 0% to 100%. Build a panel with a light for each tool, which looks at its recent calls only.
//!
//! Rules:
//! - `record` is told of each call as it ends. `light` may be asked at any time, about any name.
//! - A tool's light looks at that tool's last `window` calls, or at all of them if it has had fewer.
//! - With fewer than `min_calls` to look at, it is `NoData`.
//! - Otherwise it is `Red` if more than `limit_percent` of them failed, and `Green` if not. Compare
//!   exactly, in whole numbers: 1 in 3 is more than 33%, and 7 in 25 is not more than 28%.
//!
//! `min_calls` is from 1 to `window`. Give `Panel` whatever fields you need.
//!
//! Check it with `cargo xtask grade 04c`.

use std::collections::{HashMap, VecDeque};

pub struct Rule {
    pub window: usize,
    pub min_calls: usize,
    pub limit_percent: usize,
}

#[derive(Debug)]
pub enum Light {
    NoData,
    Green,
    Red,
}

pub struct Panel {
    rule: Rule,
    /// Whether each of a tool's recent calls failed, oldest first.
    recent: HashMap<String, VecDeque<bool>>,
}

impl Panel {
    pub fn new(rule: Rule) -> Self {
        Self { rule, recent: HashMap::new() }
    }

    pub fn record(&mut self, tool: &str, failed: bool) {
        let calls = self.recent.entry(tool.to_owned()).or_default();
        calls.push_back(failed);
        // Forgetting here keeps the panel the same size however long the process lives.
        if calls.len() > self.rule.window {
            calls.pop_front();
        }
    }

    pub fn light(&self, tool: &str) -> Light {
        let enough = self.recent.get(tool).filter(|calls| calls.len() >= self.rule.min_calls);
        let Some(calls) = enough else {
            return Light::NoData;
        };
        let failed = calls.iter().filter(|&&failed| failed).count();
        // failed / calls > limit / 100, multiplied out so that nothing is rounded.
        if failed * 100 > self.rule.limit_percent * calls.len() { Light::Red } else { Light::Green }
    }
}
