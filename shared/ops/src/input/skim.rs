//! A line without its prose.
//!
//! `serde_json` stops at every escape of a string that it skips, and code is thick with them.
//! Leaping from quote to quote does not, and leaves little to parse.

use memchr::memchr;

use crate::wire::json::string_end;

/// No id, name or time is longer than this many bytes.
const KEPT: usize = 256;

/// Fills `skimmed` with `line`, each long string cut to a start that splits no escape or character.
/// It gives `None` if a string does not end.
pub(super) fn skim(line: &[u8], skimmed: &mut Vec<u8>) -> Option<()> {
    skimmed.clear();
    let (mut copied, mut at) = (0, 0);
    while let Some(gap) = memchr(b'"', &line[at..]) {
        let start = at + gap;
        at = string_end(line, start).ok()?;
        if at - start > KEPT {
            let head = &line[start..start + KEPT];
            let head = &head[..memchr(b'\\', head).unwrap_or(KEPT)];
            let kept = head.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
            skimmed.extend_from_slice(&line[copied..start + kept]);
            copied = at - 1;
        }
    }
    skimmed.extend_from_slice(&line[copied..]);
    Some(())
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
