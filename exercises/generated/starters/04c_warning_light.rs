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
}

impl Panel {
    pub fn new(rule: Rule) -> Self {
        Self { rule }
    }

    pub fn record(&mut self, tool: &str, failed: bool) {
        todo!("remember this call")
    }

    pub fn light(&self, tool: &str) -> Light {
        todo!("judge the tool's recent calls")
    }
}
