//! Listening to a reply as it is streamed.

use std::time::Duration;

use reservo::agent::LiveTurn;
use reservo::text::hide_secrets;

use super::ApiKey;
use crate::http::{Failure, Incoming, REPLY_LIMIT};
use crate::wire::sse::{Progress, Reader, Turn, is_stream};

/// What a server sent when it was asked for a stream.
pub(super) enum Received {
    /// A stream, as far as it got, and how its connection failed, if it did.
    Stream(Turn, Option<Failure>),
    /// A whole body, or a page: the server does not stream.
    Other(Vec<u8>),
}

/// Shows a turn's text as it comes, with any key hidden.
pub(super) struct Listener<'a> {
    live: LiveTurn<'a>,
    secrets: &'a [ApiKey],
    /// Text that may be the start of a key, whose rest is in the next piece.
    held: String,
    has_text: bool,
}

impl<'a> Listener<'a> {
    pub fn new(live: LiveTurn<'a>, secrets: &'a [ApiKey]) -> Self {
        Self { live, secrets, held: String::new(), has_text: false }
    }

    /// Reads up to the stream's last event, and no further: a server may keep the connection open.
    pub fn listen(&mut self, mut incoming: Incoming) -> Received {
        let (mut reader, mut head) = (Reader::new(), Vec::new());
        let mut buffer = [0; 16 << 10];
        let failure = loop {
            let bytes = match incoming.next(&mut buffer) {
                Ok([]) => break None,
                Ok(bytes) => bytes,
                Err(failure) => break Some(failure),
            };
            if !is_stream(&head) && head.len() as u64 <= REPLY_LIMIT {
                head.extend_from_slice(bytes);
            }
            if let Some(turn) = self.show(reader.feed(bytes)) {
                return Received::Stream(turn, None);
            }
        };
        match self.show(reader.finish()) {
            None if failure.is_none() && matches!(head.trim_ascii(), [b'{' | b'<', ..]) => {
                Received::Other(head)
            }
            turn => Received::Stream(turn.unwrap_or_else(Turn::empty), failure),
        }
    }

    fn show(&mut self, progress: Vec<Progress>) -> Option<Turn> {
        for step in progress {
            match step {
                Progress::Text(text) => self.text(&text),
                Progress::Token => self.live.token(),
                Progress::Unreadable => {}
                Progress::Ended(turn) => return Some(turn),
            }
        }
        None
    }

    fn text(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        self.has_text = true;
        self.live.token();
        self.held.push_str(text);
        let secrets = self.secrets.iter().filter_map(ApiKey::secret);
        self.held = hide_secrets(std::mem::take(&mut self.held), secrets);
        let starts = self.secrets.iter().map(|secret| secret.may_start_at(&self.held));
        let safe = starts.min().unwrap_or(self.held.len());
        self.live.text(self.held.drain(..safe).as_str());
    }

    /// The turn is whole, and this is its text, which a server that sent no pieces has not shown.
    /// It gives the time of the first token.
    pub fn finish(mut self, text: &str) -> Option<Duration> {
        self.live.text(if self.has_text { &self.held } else { text });
        self.live.finish()
    }
}
