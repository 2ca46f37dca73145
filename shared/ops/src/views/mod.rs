//! What `report` and `trace` show. Figures come from [`reservo::signals`]; this picks, orders and
//! words them.

pub mod report;
mod screen;
pub mod trace;
mod words;
