//! A model span's tokens.

use reservo::cost::Usage;

use crate::wire::billed::{Billed, is_standard_tier};
use crate::wire::otel::{Attributes, Field, is_usage};
use reservo::text::clip;

/// What the span was billed for. An embedding has no output to count.
pub fn billed(attributes: &Attributes, has_output: bool) -> Billed {
    let mut billed = Billed::default();
    let count = |field| attributes.get(field).whole();
    let output = count(Field::OutputTokens).or((!has_output).then_some(0));
    if let Some((input, output)) = count(Field::InputTokens).zip(output) {
        let mut usage = Usage::new(input, output);
        let mut excess = count(Field::TotalTokens).unwrap_or(0).saturating_sub(usage.total());
        usage.cache_read = count(Field::CacheRead).unwrap_or(0);
        usage.cache_write_1h = attributes.own("usage.cache_write_1h").whole().unwrap_or(0);
        usage.cache_write_5m =
            count(Field::CacheWrite).unwrap_or(0).saturating_sub(usage.cache_write_1h);
        usage.estimated = attributes.own("usage.estimated").is_true();

        // By the conventions the input includes the cache. Where the sums show otherwise, it does not.
        let cached = usage.cache_read.saturating_add(usage.cache_write());
        if cached <= input && excess != cached {
            usage.input -= cached;
        } else {
            excess = excess.saturating_sub(cached);
        }
        // Some servers leave thinking out of the output, and bill it as output all the same.
        let thinking = count(Field::ReasoningTokens).unwrap_or(0);
        if excess == thinking || (excess == 0 && thinking > usage.output) {
            usage.output = usage.output.saturating_add(thinking);
        } else if excess > 0 {
            billed
                .unaccounted
                .insert("the tokens by which a span's total exceeds its parts".into());
        }
        billed.usage = Some(usage);
    }

    let unknown = attributes.all.iter().filter(|it| {
        is_usage(it.key()) && Field::of(it.key()).is_none() && it.value().whole() > Some(0)
    });
    let unknown = unknown.map(|it| format!("what spans count under `{}`", clip(it.key(), 60)));
    billed.unaccounted.extend(unknown.chain(attributes.own("unaccounted").text().map(Into::into)));
    billed.tier = attributes.text(Field::Tier).filter(|tier| !is_standard_tier(tier));
    billed
}

pub fn tells_of_cache(attributes: &Attributes) -> bool {
    attributes.get(Field::CacheRead).or(attributes.get(Field::CacheWrite)).exists()
}
