//! The prices that are built in, from LiteLLM 1.114.2 and genai-prices 0.4.0.

use super::{Rows, litellm};

pub const NAME: &str = "built-in list prices of 2026-12-25";

pub fn rows() -> Rows {
    litellm::parse(include_str!("table.json")).expect("a test reads the table")
}

#[cfg(test)]
mod tests {
    use reservo::cost::Usage;

    use crate::prices::built_in;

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
