//! The two inner loops, which look at many bytes at once.

use wide::u8x16;

/// How many bytes come before the first quote, backslash or control code.
#[inline(always)]
pub(super) fn ordinary_text(text: &[u8]) -> usize {
    let (mut length, mut rest) = (0, text);
    while let Some((&block, after)) = rest.split_first_chunk() {
        let block = u8x16::from_array(block);
        let is = |byte| block.simd_eq(u8x16::splat(byte));
        let is_control = block.min(u8x16::splat(0x1f)).simd_eq(block);
        let found = (is(b'"') | is(b'\\') | is_control).to_bitmask();
        if found != 0 {
            return length + found.trailing_zeros() as usize;
        }
        (length, rest) = (length + 16, after);
    }
    length + ordinary_tail(rest)
}

#[cold]
fn ordinary_tail(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte >= b' ' && byte != b'"' && byte != b'\\').count()
}

/// The number that `text` starts with, and its length. `None` if it has no digit, or is too long.
///
/// Up to seven digits are read with no branch on their count, which a processor could not predict.
#[inline(always)]
pub(super) fn digits(text: &[u8]) -> Option<(u64, usize)> {
    const EACH: u64 = u64::MAX / 255;
    let Some(&bytes) = text.first_chunk() else { return digits_one_by_one(text) };
    let values = u64::from_le_bytes(bytes) ^ (EACH * u64::from(b'0'));
    // A digit is now 0 to 9. Any other byte has its top bit set, or gets it from the sum.
    let others = (values | values.wrapping_add(EACH * (0x80 - 10))) & (EACH * 0x80);
    let length = others.trailing_zeros() / 8;
    if !(1..8).contains(&length) {
        return digits_one_by_one(text);
    }
    // Pads with zeros to eight digits, then joins neighbours: into pairs, fours, and the whole.
    let ones = values << (64 - 8 * length);
    let pairs = (ones.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(1 + (10_000 << 32)) >> 32, length as usize))
}

#[cold]
fn digits_one_by_one(text: &[u8]) -> Option<(u64, usize)> {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    Some((str::from_utf8(&text[..length]).ok()?.parse().ok()?, length))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn many_digits_at_once_are_what_they_are_one_by_one(text in "[0-9]{0,21}[ -~é]{0,9}") {
            prop_assert_eq!(digits(text.as_bytes()), digits_one_by_one(text.as_bytes()));
        }

        #[test]
        fn ordinary_text_ends_at_the_same_byte_in_any_block(text in "[a-zñ ]{0,40}(?s:.){0,20}") {
            prop_assert_eq!(ordinary_text(text.as_bytes()), ordinary_tail(text.as_bytes()));
        }
    }
}
