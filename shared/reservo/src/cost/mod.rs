//! From tokens to money, exactly.
//!
//! ```
//! use reservo::cost::{COURSE_MODEL, PriceList, Usage};
//!
//! let prices = PriceList::course();
//! let usage = Usage::new(64, 56);
//! assert_eq!(prices.cost(COURSE_MODEL, Some(&usage)).to_string(), "$0.001032");
//! assert_eq!(prices.cost("some-other-model", Some(&usage)).exact(), None);
//! ```

mod bill;
mod budget;
pub mod estimate;
mod money;
mod price;
mod usage;

pub use bill::{Bill, CallCost, ResultShare};
pub use budget::Budget;
pub use money::{Cost, Money, ParseMoneyError};
pub use price::{COURSE_MODEL, Price, PriceList, TokenRate};
pub use usage::Usage;
