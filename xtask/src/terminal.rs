//! Printing.

macro_rules! say {
    ($($text:tt)*) => { println!($($text)*) };
}
pub(crate) use say;

pub fn plain(text: &str) -> String {
    text.escape_debug().to_string()
}
