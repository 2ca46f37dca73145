//! A line without its prose.
//!
//! `serde_json` stops at every escape of a string that it skips, and code is thick with them.
//! Leaping from quote to quote does not, and leaves little to parse.

use memchr::memrchr;
use wide::u8x32;

use crate::wire::json::is_escaped;

/// No id, name, time or start of an error is longer than this many bytes.
const KEPT: usize = 256;

/// Fills `skimmed` with `line`, each long string cut to a start that splits no escape or character.
/// It gives `None` if a string does not end.
pub(super) fn skim(line: &[u8], skimmed: &mut Vec<u8>) -> Option<()> {
    skimmed.clear();
    let (mut copied, mut quotes) = (0, quotes(line));
    while let Some(start) = quotes.next() {
        let at = quotes.find(|&quote| !is_escaped(line, quote))? + 1;
        if at - start > KEPT {
            let mut head = &line[start..start + KEPT];
            // An escape is at most six bytes long.
            while let Some(escape) = memrchr(b'\\', head).filter(|escape| escape + 6 >= head.len())
            {
                head = &head[..escape];
            }
            let kept = head.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
            skimmed.extend_from_slice(&line[copied..start + kept]);
            copied = at - 1;
        }
    }
    skimmed.extend_from_slice(&line[copied..]);
    Some(())
}

/// The place of every quote. They come so thick that one search for each would be most of the work.
fn quotes(line: &[u8]) -> impl Iterator<Item = usize> {
    let (blocks, tail) = line.as_chunks::<32>();
    let mut last = [0; 32];
    last[..tail.len()].copy_from_slice(tail);
    blocks.iter().copied().chain([last]).enumerate().flat_map(|(index, block)| {
        let mut found = u8x32::from(block).simd_eq(u8x32::splat(b'"')).to_bitmask();
        std::iter::from_fn(move || {
            let offset = (found != 0).then(|| found.trailing_zeros() as usize)?;
            found &= found - 1;
            Some(32 * index + offset)
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn long_strings_are_cut_and_the_json_stays_valid() {
        let line = json!(["a\"b", format!("cut\n{}", "\\".repeat(300)), "ñ".repeat(300), 1]);
        let mut skimmed = Vec::new();
        super::skim(line.to_string().as_bytes(), &mut skimmed).unwrap();
        let skimmed: Value = serde_json::from_slice(&skimmed).unwrap();
        assert_eq!(skimmed, json!(["a\"b", "cut", "ñ".repeat(127), 1]));
    }
}
