//! A strict reader of the commonest JSON. `None` means "not sure", never "not valid".

/// Deeper values are left to the full parser, which knows the limit.
const MAX_DEPTH: usize = 32;

/// A place in a line.
pub(super) struct Cursor<'a> {
    line: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { line, at: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.at == self.line.len()
    }

    /// Calls `field` with each key of an object, to read its value.
    #[inline(always)]
    pub fn object(
        &mut self,
        mut field: impl FnMut(&'a [u8], &mut Self) -> Option<()>,
    ) -> Option<()> {
        self.expect(b"{")?;
        if self.eat(b"}") {
            return Some(());
        }
        loop {
            let key = self.plain_string()?;
            self.expect(b":")?;
            self.eat(b" ");
            field(self.line.as_bytes().get(key)?, self)?;
            if !self.eat(b",") {
                return self.expect(b"}");
            }
            self.eat(b" ");
        }
    }

    /// `null`, or what `read` reads.
    #[inline(always)]
    pub fn nullable<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.eat(b"null") { Some(None) } else { read(self).map(Some) }
    }

    /// A string with no escapes.
    #[inline(always)]
    pub fn name(&mut self) -> Option<&'a str> {
        self.line.get(self.plain_string()?)
    }

    #[inline(always)]
    pub fn flag(&mut self) -> Option<bool> {
        if self.eat(b"false") { Some(false) } else { self.eat(b"true").then_some(true) }
    }

    /// Digits. If a fraction follows, whoever expects a comma next will give up.
    #[inline(always)]
    pub fn whole(&mut self) -> Option<u64> {
        let (start, mut number) = (self.at, 0_u64);
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            number = number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.at += 1;
        }
        match self.at - start {
            1 => Some(number),
            2..=19 if self.line.as_bytes()[start] != b'0' => Some(number),
            _ => None,
        }
    }

    /// A number, 0 or more, rounded to the nearest whole one.
    #[inline(always)]
    pub fn rounded(&mut self) -> Option<u64> {
        let start = self.at;
        let whole = self.whole()?;
        if !self.eat(b".") {
            return Some(whole);
        }
        self.fraction()?;
        serde_json::from_str::<f64>(self.line.get(start..self.at)?).ok().map(|n| n.round() as u64)
    }

    /// Steps over any value, making sure that it is valid.
    pub fn skip(&mut self, depth: usize) -> Option<()> {
        match self.peek()? {
            b'"' => self.skip_string(),
            b'{' if depth < MAX_DEPTH => self.object(|_, json| json.skip(depth + 1)),
            b'[' if depth < MAX_DEPTH => self.skip_array(depth),
            b'-' | b'0'..=b'9' => {
                self.eat(b"-");
                self.whole()?;
                if self.eat(b".") { self.fraction() } else { Some(()) }
            }
            _ => self.nullable(Self::flag).map(drop),
        }
    }

    fn skip_array(&mut self, depth: usize) -> Option<()> {
        self.expect(b"[")?;
        if self.eat(b"]") {
            return Some(());
        }
        loop {
            self.skip(depth + 1)?;
            if !self.eat(b",") {
                return self.expect(b"]");
            }
            self.eat(b" ");
        }
    }

    fn skip_string(&mut self) -> Option<()> {
        self.expect(b"\"")?;
        loop {
            self.skip_ordinary_text();
            self.at += match self.rest() {
                [b'"', ..] => return self.expect(b"\""),
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                // Half of a surrogate pair, which is valid only beside its other half.
                [b'\\', b'u', b'd' | b'D', b'8'..=b'f', ..] => return None,
                [b'\\', b'u', code @ ..] if code.get(..4)?.iter().all(u8::is_ascii_hexdigit) => 6,
                _ => return None,
            };
        }
    }

    /// Where the text of a string with no escapes lies.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<std::ops::Range<usize>> {
        self.expect(b"\"")?;
        let start = self.at;
        self.skip_ordinary_text();
        self.expect(b"\"")?;
        Some(start..self.at - 1)
    }

    /// Moves to the next quote, backslash or control code, eight bytes at a time.
    #[inline(always)]
    fn skip_ordinary_text(&mut self) {
        const ONES: u64 = u64::MAX / 255;
        // Subtracting sets the top bit of the first byte that is below `limit`.
        let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
        let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        while let Some(&bytes) = self.rest().first_chunk() {
            let word = u64::from_le_bytes(bytes);
            let found = (equal(word, b'"') | equal(word, b'\\') | below(word, b' ')) & (ONES << 7);
            if found != 0 {
                self.at += found.trailing_zeros() as usize / 8;
                return;
            }
            self.at += 8;
        }
        while self.peek().is_some_and(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
            self.at += 1;
        }
    }

    fn fraction(&mut self) -> Option<()> {
        let digits = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += digits;
        (digits > 0).then_some(())
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.line.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.line.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    fn eat<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let found = self.rest().first_chunk() == Some(text);
        if found {
            self.at += N;
        }
        found
    }

    #[inline(always)]
    fn expect<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        self.eat(text).then_some(())
    }
}
