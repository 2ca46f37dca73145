//! Where prices come from: the table that is built in, a file, or the course.
//!
//! ```
//! use reservo::cost::Usage;
//!
//! let prices = reservo_ops::prices::built_in();
//! let usage = Usage::new(1_000, 100);
//! assert_eq!(prices.cost("gpt-4o", Some(&usage)).to_string(), "$0.0035");
//! assert_eq!(prices.cost("gpt-4o-of-my-own", Some(&usage)).exact(), None);
//! ```

mod litellm;
mod table;

use std::path::PathBuf;

use anyhow::Context;
use reservo::cost::{COURSE_MODEL, Price, PriceList};

/// Models by their exact ids. Where an id repeats, the last stands.
type Rows = Vec<(String, Price)>;

/// The list prices of Anthropic's and OpenAI's models, as of the date in the list's name.
pub fn built_in() -> PriceList {
    list(table::NAME.to_owned(), table::rows())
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
    /// The prices that were asked for. It fails if a file cannot be read, or prices nothing.
    pub fn load(&self) -> anyhow::Result<PriceList> {
        if self.sources.is_empty() {
            return Ok(built_in());
        }
        let (mut names, mut rows) = (Vec::new(), Rows::new());
        for source in &self.sources {
            match source.to_str() {
                Some("built-in") => {
                    names.push(table::NAME.to_owned());
                    rows.extend(table::rows());
                }
                Some("course") => {
                    names.push(PriceList::course().name().to_owned());
                    rows.push((COURSE_MODEL.to_owned(), Price::course()));
                }
                _ => {
                    let name = source.display();
                    let json = crate::input::read_text(source).with_context(|| {
                        format!("--prices takes `course`, `built-in` or a file: cannot read {name}")
                    })?;
                    rows.extend(
                        litellm::parse(&json).with_context(|| format!("the prices in {name}"))?,
                    );
                    names.push(name.to_string());
                }
            }
        }
        names.reverse();
        Ok(list(names.join(", or else "), rows))
    }
}

fn list(name: String, rows: Rows) -> PriceList {
    rows.into_iter().fold(PriceList::new(name), |list, (model, price)| list.with(model, price))
}
