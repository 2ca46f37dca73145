//! The tools for whoever writes the course. They speak English, like the code they point at.

pub mod bench;
pub mod book;
pub mod check;
mod pages;
mod strays;
pub mod sync;
pub mod translations;

use console::style;

use crate::terminal::say;

/// Things that are wrong with the course, each naming its file and its cure.
#[derive(Default)]
pub struct Problems(Vec<String>);

impl Problems {
    fn add(&mut self, place: &str, what: impl AsRef<str>) {
        let problem = format!("{}: {}", style(place).bold(), what.as_ref());
        if !self.0.contains(&problem) {
            self.0.push(problem);
        }
    }

    /// Prints the problems, or `all_well`. Whether there were none.
    fn report(&self, all_well: &str) -> bool {
        self.0.iter().for_each(|problem| say!("{problem}"));
        match self.0.len() {
            0 => say!("{}", style(all_well).green()),
            1 => say!("\n{}", style("1 problem").red()),
            count => say!("\n{}", style(format!("{count} problems")).red()),
        }
        self.0.is_empty()
    }
}
