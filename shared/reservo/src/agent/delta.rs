//! Showing a turn while it is written, and taking it back if it never ends.

use std::time::Duration;

use super::Context;

/// What a [listener](Context::on_delta) hears of a streamed turn.
///
/// A turn that shows any text ends in exactly one `Keep` or `StartOver`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delta<'a> {
    /// More text. It is provisional.
    Text(&'a str),
    /// The stream has come to its end, so its text is the model's turn. A guard may yet correct it.
    Keep,
    /// The stream broke. Take back its text: another attempt may say something else.
    StartOver,
}

/// One attempt at a streamed turn, for a model's client to report to.
///
/// Dropping it before [`finish`](Self::finish) tells the listener to start over, so no early return
/// and no panic can leave half a turn on a screen. Log what it cost as a
/// [broken stream](crate::log::ExtraUsage::broken_stream).
///
/// ```
/// use reservo::agent::{Context, Delta};
/// use std::sync::mpsc;
///
/// let (screen, shown) = mpsc::channel();
/// let context = Context::simulated().on_delta(move |delta| drop(screen.send(format!("{delta:?}"))));
/// context.begin_stream().text("Reservé");
/// assert_eq!(Vec::from_iter(shown.try_iter()), [r#"Text("Reservé")"#, "StartOver"]);
/// ```
#[must_use = "dropping it tells the listener to start over"]
pub struct LiveTurn<'a> {
    context: &'a Context,
    first_token_at: Option<Duration>,
    has_shown_text: bool,
}

impl Context {
    /// Begins an attempt at a streamed turn.
    pub fn begin_stream(&self) -> LiveTurn<'_> {
        LiveTurn { context: self, first_token_at: None, has_shown_text: false }
    }
}

impl LiveTurn<'_> {
    /// The model wrote something that is not for the reader, such as a tool's arguments.
    pub fn token(&mut self) {
        self.first_token_at.get_or_insert(self.context.clock().uptime());
    }

    /// The model wrote this text.
    pub fn text(&mut self, text: &str) {
        if !text.is_empty() {
            self.token();
            self.has_shown_text = true;
            self.context.tell_listener(Delta::Text(text));
        }
    }

    /// The last event has come. It gives the reply's [`first_token_at`](super::Reply::first_token_at).
    pub fn finish(mut self) -> Option<Duration> {
        if std::mem::take(&mut self.has_shown_text) {
            self.context.tell_listener(Delta::Keep);
        }
        self.first_token_at
    }
}

impl Drop for LiveTurn<'_> {
    fn drop(&mut self) {
        if self.has_shown_text {
            self.context.tell_listener(Delta::StartOver);
        }
    }
}
