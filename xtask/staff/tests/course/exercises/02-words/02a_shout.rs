//! Rules:
//! - Put the word in capitals.
//!
//! Check it with `cargo xtask grade 02a`.

pub fn shout(word: &str) -> String {
    todo!()
}
