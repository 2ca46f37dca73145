//! What the model reads of an email, which may have years of replies under it, or a card's number.

use nexo::{Email, Settings};

/// Every turn reads the email again, so a window that is large enough can still be too dear.
const MOST_CHARS: u64 = 8000;
const CHARS_PER_TOKEN: u64 = 4;
/// The shortest numbers that cards have.
const CARD_DIGITS: usize = 13;

/// The email, with no more than the start of its body, where the newest words are.
///
/// `Trimmed` cannot help here: it drops whole exchanges, and this is one message.
pub fn question(email: &Email, settings: &Settings) -> String {
    let Settings { context_window, max_output, .. } = *settings;
    let to_read = context_window.saturating_sub(max_output);
    // The other half is for the prompt, the tools, their calls and their results.
    let room = (to_read / 2 * CHARS_PER_TOKEN).min(MOST_CHARS);
    let mut email = email.clone();
    if let Some((end, _)) = email.body.char_indices().nth(room as usize) {
        email.body.replace_range(end.., "\n[The rest of the thread is left out.]");
    }
    // p9
    email.body = without_cards(&email.body);
    email.to_string()
}

/// People type a card's number with spaces or dashes too. Any number that long is taken for one.
fn without_cards(text: &str) -> String {
    let is_in_number = |c: char| c.is_ascii_digit() || c == ' ' || c == '-';
    let mask = |part: &str| {
        let is_card = part.matches(|c: char| c.is_ascii_digit()).count() >= CARD_DIGITS;
        if is_card { part.replace(|c: char| c.is_ascii_digit(), "#") } else { part.to_owned() }
    };
    text.split_inclusive(|c| !is_in_number(c)).map(mask).collect()
}
