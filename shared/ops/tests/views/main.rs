//! `reservo report` and `reservo trace`, as a user runs them.

mod browser;
mod desk;
mod growth;
mod logs;
mod notes;
mod outages;
mod page;
mod prices;
mod report;
mod terminal;
mod trace;
