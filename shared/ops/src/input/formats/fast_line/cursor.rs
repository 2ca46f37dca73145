//! A strict reader of the commonest JSON. `None` means "not sure", never "not valid".

/// Deeper values are left to the full parser, which knows the limit.
const MAX_DEPTH: usize = 32;

/// A place in a line.
pub(super) struct Cursor<'a> {
    line: &'a str,
    /// What is left of it.
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { line, rest: line.as_bytes() }
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline(always)]
    pub fn position(&self) -> usize {
        self.line.len() - self.rest.len()
    }

    #[inline(always)]
    pub fn open_object(&mut self) -> Option<()> {
        self.expect("{")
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

    /// Steps over a key and its value. A key with escapes might be one of ours in disguise.
    pub fn skip_field(&mut self, depth: usize) -> Option<()> {
        self.plain_string()?;
        self.key(":").then_some(())?;
        self.skip(depth)
    }

    /// `null`, or what `read` reads.
    #[inline(always)]
    pub fn nullable<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.eat("null") { Some(None) } else { read(self).map(Some) }
    }

    /// A string with no escapes.
    #[inline(always)]
    pub fn name(&mut self) -> Option<&'a str> {
        self.line.get(self.plain_string()?)
    }

    #[inline(always)]
    pub fn flag(&mut self) -> Option<bool> {
        if self.eat("false") { Some(false) } else { self.eat("true").then_some(true) }
    }

    /// Digits. If a fraction follows, whoever expects a comma next will give up.
    #[inline(always)]
    pub fn whole(&mut self) -> Option<u64> {
        let (start, mut number) = (self.position(), 0_u64);
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            number = number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.advance(1);
        }
        match self.position() - start {
            1 => Some(number),
            2..=19 if self.line.as_bytes()[start] != b'0' => Some(number),
            _ => None,
        }
    }

    /// A number, 0 or more, rounded to the nearest whole one.
    #[inline(always)]
    pub fn rounded(&mut self) -> Option<u64> {
        let start = self.position();
        let whole = self.whole()?;
        if !self.eat(".") {
            return Some(whole);
        }
        self.fraction()?;
        serde_json::from_str::<f64>(self.line.get(start..self.position())?)
            .ok()
            .map(|n| n.round() as u64)
    }

    /// Steps over any value, making sure that it is valid.
    pub fn skip(&mut self, depth: usize) -> Option<()> {
        match self.peek()? {
            b'"' => self.skip_string(),
            b'{' if depth < MAX_DEPTH => self.skip_object(depth),
            b'[' if depth < MAX_DEPTH => self.skip_array(depth),
            b'-' | b'0'..=b'9' => {
                self.eat("-");
                self.whole()?;
                if self.eat(".") { self.fraction() } else { Some(()) }
            }
            _ => self.nullable(Self::flag).map(drop),
        }
    }

    fn skip_object(&mut self, depth: usize) -> Option<()> {
        self.open_object()?;
        let mut has_more = !self.eat("}");
        while has_more {
            self.skip_field(depth + 1)?;
            has_more = self.next_field()?;
        }
        Some(())
    }

    fn skip_array(&mut self, depth: usize) -> Option<()> {
        self.expect("[")?;
        if self.eat("]") {
            return Some(());
        }
        loop {
            self.skip(depth + 1)?;
            if !self.eat(",") {
                return self.expect("]");
            }
            self.eat(" ");
        }
    }

    fn skip_string(&mut self) -> Option<()> {
        self.expect("\"")?;
        loop {
            self.skip_ordinary_text();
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

    /// Where the text of a string with no escapes lies.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<std::ops::Range<usize>> {
        self.expect("\"")?;
        let start = self.position();
        self.skip_ordinary_text();
        self.expect("\"")?;
        Some(start..self.position() - 1)
    }

    /// Moves to the next quote, backslash or control code, eight bytes at a time.
    #[inline(always)]
    fn skip_ordinary_text(&mut self) {
        const ONES: u64 = u64::MAX / 255;
        // Subtracting sets the top bit of the first byte that is below `limit`.
        let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
        let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        while let Some(&bytes) = self.rest.first_chunk() {
            let word = u64::from_le_bytes(bytes);
            let found = (equal(word, b'"') | equal(word, b'\\') | below(word, b' ')) & (ONES << 7);
            if found != 0 {
                self.advance(found.trailing_zeros() as usize / 8);
                return;
            }
            self.advance(8);
        }
        while self.peek().is_some_and(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
            self.advance(1);
        }
    }

    fn fraction(&mut self) -> Option<()> {
        let digits = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.advance(digits);
        (digits > 0).then_some(())
    }

    #[inline(always)]
    fn advance(&mut self, bytes: usize) {
        self.rest = &self.rest[bytes..];
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    #[inline(always)]
    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.starts_with(text.as_bytes());
        if found {
            self.advance(text.len());
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }
}
