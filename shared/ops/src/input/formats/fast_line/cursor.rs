//! A strict reader of the commonest JSON. `None` means "not sure", never "not valid".

use super::scan::{digits, ordinary_text};

/// Deeper values are left to the full parser, which knows the limit.
const MAX_DEPTH: usize = 32;

/// Reads an object at a [`Cursor`], running the code that is given for each key.
///
/// It does not look a key up. It tries the keys in turn, each a comparison or two with a constant,
/// and goes round again for as long as fields remain.
macro_rules! read_object {
    ($json:ident $((refuse_others: $refuse:literal))?, $($key:expr => $read:expr,)*) => {{
        $json.expect("{")?;
        loop {
            let start = $json.position();
            $(if $json.key(concat!('"', $key, "\":")) {
                $read;
                if !$json.next_field()? {
                    break;
                }
            })*
            if $json.position() == start {
                $(if $refuse { return None; })?
                $json.skip_key()?;
                $json.skip()?;
                if !$json.next_field()? {
                    break;
                }
            }
        }
    }};
}

/// Steps over a comma and this key, with no spaces or with Python's, if that is what comes next.
macro_rules! next_key {
    ($json:ident, $key:expr) => {
        $json.eat(concat!(",\"", $key, "\":")) || $json.eat(concat!(", \"", $key, "\": "))
    };
}

/// A place in some lines. Only [`Cursor::next_line`] steps over a line end.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    /// What is left of it.
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text.as_bytes() }
    }

    /// The text after this line, if the cursor is at its end.
    #[inline(always)]
    pub fn next_line(mut self) -> Option<&'a str> {
        let has_ended = self.eat("\n") || self.eat("\r\n") || self.rest.is_empty();
        self.text.split_at_checked(self.position()).filter(|_| has_ended).map(|(_, rest)| rest)
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline(always)]
    pub fn position(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// Steps over a key with its quotes and colon, if that is what comes next.
    #[inline(always)]
    pub fn key(&mut self, quoted: &str) -> bool {
        let found = self.eat(quoted);
        if found {
            self.eat(" ");
        }
        found
    }

    /// Steps over what follows a value in an object, and says whether there are more fields.
    #[inline(always)]
    pub fn next_field(&mut self) -> Option<bool> {
        if self.eat(",") {
            self.eat(" ");
            return Some(true);
        }
        self.expect("}").map(|()| false)
    }

    /// Steps over any key and its colon. A key with escapes might be one of ours in disguise.
    #[inline(always)]
    pub fn skip_key(&mut self) -> Option<()> {
        self.plain_string()?;
        self.key(":").then_some(())
    }

    /// A string with no escapes.
    #[inline(always)]
    pub fn name(&mut self) -> Option<&'a str> {
        let (_, from_start) = self.text.split_at_checked(self.position() + 1)?;
        from_start.split_at_checked(self.plain_string()?).map(|(name, _)| name)
    }

    #[inline(always)]
    pub fn flag(&mut self) -> Option<bool> {
        if self.eat("false") { Some(false) } else { self.eat("true").then_some(true) }
    }

    /// Digits. If a fraction follows, whoever expects a comma next will give up.
    #[inline(always)]
    pub fn whole(&mut self) -> Option<u64> {
        let (number, length) = digits(self.rest)?;
        let has_leading_zero = length > 1 && self.peek() == Some(b'0');
        self.advance(length);
        (!has_leading_zero).then_some(number)
    }

    /// The text of any value.
    #[inline(always)]
    pub fn raw(&mut self) -> Option<&'a str> {
        let start = self.position();
        self.skip()?;
        self.since(start)
    }

    /// The text from an earlier [position](Self::position) to this one.
    #[inline(always)]
    pub fn since(&self, start: usize) -> Option<&'a str> {
        self.text.get(start..self.position())
    }

    /// Steps over any value, making sure that it is valid.
    #[inline(always)]
    pub fn skip(&mut self) -> Option<()> {
        self.skip_at(0)
    }

    #[inline(always)]
    fn skip_at(&mut self, depth: usize) -> Option<()> {
        match self.peek()? {
            b'"' => self.skip_string(),
            b'{' | b'[' if depth < MAX_DEPTH => {
                self.rest = self.after_nested(depth)?;
                Some(())
            }
            b'-' | b'0'..=b'9' => {
                self.eat("-");
                self.whole()?;
                if self.eat(".") { self.fraction() } else { Some(()) }
            }
            _ if self.eat("null") => Some(()),
            _ => self.flag().map(drop),
        }
    }

    /// What follows an object or an array. It takes a copy of the cursor, so that the caller's can
    /// stay in registers.
    fn after_nested(mut self, depth: usize) -> Option<&'a [u8]> {
        if self.eat("{}") || self.eat("[]") {
            return Some(self.rest);
        }
        let is_object = self.peek()? == b'{';
        self.advance(1);
        loop {
            if is_object {
                self.skip_key()?;
            }
            self.skip_at(depth + 1)?;
            if !self.eat(",") {
                let is_closed = if is_object { self.eat("}") } else { self.eat("]") };
                return is_closed.then_some(self.rest);
            }
            self.eat(" ");
        }
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Option<()> {
        self.expect("\"")?;
        loop {
            self.advance(ordinary_text(self.rest));
            let escape = match self.rest {
                [b'"', ..] => return self.expect("\""),
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                // Half of a surrogate pair, which is valid only beside its other half.
                [b'\\', b'u', b'd' | b'D', b'8'..=b'f', ..] => return None,
                [b'\\', b'u', code @ ..] if code.get(..4)?.iter().all(u8::is_ascii_hexdigit) => 6,
                _ => return None,
            };
            self.advance(escape);
        }
    }

    /// Steps over a string with no escapes, and gives the length of its text.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<usize> {
        self.expect("\"")?;
        let length = ordinary_text(self.rest);
        self.rest = self.rest.get(length..)?.strip_prefix(b"\"")?;
        Some(length)
    }

    #[inline(always)]
    pub fn fraction(&mut self) -> Option<()> {
        let digits = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.advance(digits);
        (digits > 0).then_some(())
    }

    #[inline(always)]
    pub fn advance(&mut self, bytes: usize) {
        self.rest = &self.rest[bytes..];
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    #[inline(always)]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.starts_with(text.as_bytes());
        if found {
            self.advance(text.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }
}
