//! Text from outside, made fit to show: the one way to clip it, and the one way to escape it.

/// The first `limit` characters of `text`, with a mark if there were more.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `text` on one line, with each control code as its escape.
pub fn escape_controls(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_control(letter) {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// Whether a terminal would obey `letter` instead of showing it.
pub fn is_control(letter: char) -> bool {
    // These are no control codes to Unicode, but they reorder or break the line.
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
