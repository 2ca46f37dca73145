//! The grader, and everything else behind `cargo xtask`.
#![allow(dead_code, reason = "only `sync` uses the course so far")]

mod author;
mod course;
mod files;
mod language;
mod terminal;

fn main() -> anyhow::Result<()> {
    let course = course::Course::find()?;
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.as_slice() {
        [sync] if sync == "sync" => author::sync::run(&course, &[]),
        [sync, flag, ids @ ..] if sync == "sync" && flag == "--starters" && !ids.is_empty() => {
            author::sync::run(&course, &course.select(ids)?)
        }
        _ => anyhow::bail!("usage: cargo xtask sync [--starters ID…]"),
    }
}
