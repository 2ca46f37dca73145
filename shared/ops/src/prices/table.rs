//! The prices that are built in.

use reservo::cost::{Price, TokenRate};

use super::Rows;

pub const NAME: &str = "built-in list prices of 2026-12-25";

const TABLE: &str = include_str!("table.txt");

pub fn rows() -> Rows {
    let mut rows = Rows::new();
    let mut previous_row = 0;
    for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let cells: Vec<_> = line.split_whitespace().collect();
        let (price, rest) = price_of(&cells).expect("a test reads every row of the table");
        if let ["above", tokens] = rest {
            let tokens = tokens.parse().expect("a test reads every row of the table");
            for (_, short_prompt) in &mut rows[previous_row..] {
                short_prompt.long_prompt = Some((tokens, Box::new(price.clone())));
            }
        } else {
            previous_row = rows.len();
            rows.extend(rest.iter().map(|&model| (model.to_owned(), price.clone())));
        }
    }
    rows
}

/// The price in a row's first five cells, and the cells that follow.
fn price_of<'a>(cells: &'a [&'a str]) -> Option<(Price, &'a [&'a str])> {
    let ([input, output, write_5m, write_1h, read], rest) = cells.split_first_chunk()?;
    let rate = |cell: &str| cell.parse().ok().map(TokenRate::per_million);
    let optional = |cell: &str| if cell == "-" { Some(None) } else { rate(cell).map(Some) };
    let mut price = Price::new(rate(input)?, rate(output)?);
    price.cache_write_5m = optional(write_5m)?;
    price.cache_write_1h = optional(write_1h)?;
    price.cache_read = optional(read)?;
    Some((price, rest))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use reservo::cost::Usage;

    use super::*;
    use crate::prices::built_in;

    #[test]
    fn no_model_has_two_rows() {
        let mut seen = HashSet::new();
        for (model, _) in rows() {
            assert!(seen.insert(model.clone()), "{model} is listed twice");
        }
    }

    #[test]
    fn each_kind_of_token_has_its_own_rate() {
        let usage = Usage {
            cache_write_5m: 10_000,
            cache_write_1h: 1_000_000,
            cache_read: 100_000_000,
            ..Usage::new(1, 100)
        };
        // 0.000002 + 0.001 + 0.025 + 4 + 10
        assert_eq!(built_in().cost("claude-sonnet-5-5", Some(&usage)).to_string(), "$14.026002");
    }

    #[test]
    fn a_long_prompt_raises_the_price_of_the_whole_call() {
        let cost = |input| built_in().cost("claude-haiku-5-5", Some(&Usage::new(input, 1_000)));
        assert_eq!(cost(100_000).to_string(), "$0.0105");
        assert_eq!(cost(100_001).to_string(), "$0.0525005");
    }
}
