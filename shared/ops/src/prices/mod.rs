//! Where prices come from: the table that is built in, a file, or the course.

mod litellm;
mod table;

use std::path::{Path, PathBuf};

use anyhow::Context;
use reservo::cost::PriceList;

pub use self::table::render_table;
use crate::terminal;

/// How many of one file's warnings are shown.
const MAX_WARNINGS: usize = 10;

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
        let lists = self.sources.iter().map(|source| match source.to_str() {
            Some("built-in") => Ok(PriceList::built_in()),
            Some("course") => Ok(PriceList::course()),
            _ => read_file(source),
        });
        let lists = lists.collect::<anyhow::Result<Vec<_>>>()?.into_iter();
        Ok(lists.reduce(|earlier, later| later.or(earlier)).unwrap_or_else(PriceList::built_in))
    }
}

fn read_file(path: &Path) -> anyhow::Result<PriceList> {
    let name = path.display();
    let json = crate::input::read_text(path).with_context(|| {
        format!("--prices takes `course`, `built-in` or a file: cannot read {name}")
    })?;
    let mut file = litellm::parse(&json).with_context(|| format!("the prices in {name}"))?;
    if file.warnings.len() > MAX_WARNINGS {
        let more = file.warnings.split_off(MAX_WARNINGS).len();
        file.warnings.push(format!("more models with such faults: {more}"));
    }
    for warning in &file.warnings {
        terminal::warn(format_args!("the prices in {name}: {warning}"));
    }
    Ok(file.into_list(name.to_string()))
}
