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
mod cache;
mod price;
mod price_list;

pub use crate::values::{COURSE_MODEL, Cost, Money, ParseMoneyError, Usage, estimate};
pub use bill::{Bill, CallCost, ResultShare};
pub use budget::Budget;
pub use cache::{Cached, PrefixCache};
pub use price::{Band, OffPeak, Price, TokenRate};
pub use price_list::PriceList;
