//! Where prices come from: the table that is built in, a file, or the course.
//!
//! ```
//! use reservo::cost::Usage;
//!
//! let prices = reservo_ops::prices::built_in();
//! let usage = Usage::new(1_000, 100);
//! assert_eq!(prices.cost("gpt-4o", Some(&usage)).to_string(), "$0.0035");
//! assert_eq!(prices.cost_at_tier("gpt-4o", Some("batch"), Some(&usage)).to_string(), "$0.00175");
//! assert_eq!(prices.cost("gpt-4o-of-my-own", Some(&usage)).exact(), None);
//! ```

mod litellm;
mod table;

use std::path::{Path, PathBuf};

use anyhow::Context;
use reservo::cost::table::{Row, Table, Tariffs, merge};
use reservo::cost::{COURSE_MODEL, PriceList};

// Public only for the `update_prices` example.
#[doc(hidden)]
pub use self::table::render_table;
use crate::terminal;

/// How many of one file's warnings are shown.
const MAX_WARNINGS: usize = 10;

/// The same as [`PriceList::built_in`].
pub fn built_in() -> PriceList {
    PriceList::built_in()
}

/// The `--prices` option, to flatten into a command's arguments.
#[derive(Debug, Clone, Default, clap::Args)]
#[group(id = "price_choice")]
pub(crate) struct Choice {
    /// Prices: a file in LiteLLM's format, `course` or `built-in` [default: built-in]
    ///
    /// A file replaces the built-in table. To add to it, give both, and the later one wins:
    /// --prices built-in --prices mine.json
    #[arg(long = "prices", value_name = "FILE")]
    sources: Vec<PathBuf>,
}

impl Choice {
    /// The prices that were asked for. It warns of what it did not understand in a file.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, has a rate that is not dollars for one token, or prices nothing.
    pub fn load(&self) -> anyhow::Result<PriceList> {
        if self.sources.is_empty() {
            return Ok(built_in());
        }
        let (mut names, mut rows) = (Vec::new(), Vec::new());
        for source in &self.sources {
            match source.to_str() {
                Some("built-in") => {
                    let table = Table::built_in();
                    names.push(table.name());
                    rows.extend(table.rows);
                }
                Some("course") => {
                    names.push(PriceList::course().name().to_owned());
                    rows.push(Row::new(COURSE_MODEL, Some(Tariffs::course())));
                }
                _ => {
                    names.push(source.display().to_string());
                    rows.extend(read_file(source)?);
                }
            }
        }
        names.reverse();
        Ok(merge(&names.join(", or else "), &rows))
    }
}

fn read_file(path: &Path) -> anyhow::Result<Vec<Row>> {
    let name = path.display();
    let json = crate::input::read_text(path).with_context(|| {
        format!("--prices takes `course`, `built-in` or a file: cannot read {name}")
    })?;
    let mut file = litellm::parse(&json).with_context(|| format!("the prices in {name}"))?;
    if file.warnings.len() > MAX_WARNINGS {
        let more = file.warnings.split_off(MAX_WARNINGS).len();
        file.warnings.push(format!("more models with such faults: {more}"));
    }
    for warning in file.warnings {
        terminal::warn(format_args!("the prices in {name}: {warning}"));
    }
    Ok(file.rows)
}
