//! Ana's change of room: a simulated model that makes it, a careless reader, and her screen.

use std::sync::{Arc, Mutex};

use reservo::agent::{
    Block, Context, Delta, Model, ModelError, Reply, Request, StopReason, ToolUse,
};
use reservo::clock::{Clock, FakeClock};
use reservo::cost::{COURSE_MODEL, Usage, estimate};
use reservo::rooms::{Order, Room, Tier};
use reservo::stream::{Piece, assemble, pieces};
use serde_json::json;

pub const QUESTION: &str = "Soy Ana. Cambia mi reserva #1 a Studio pro 2h";

/// What Ana has, and what she wants in its place.
pub fn orders() -> [Order; 2] {
    [(Room::Focus, 3), (Room::Studio, 2)]
        .map(|(room, hours)| Order::new(room, Tier::Pro, hours, "Ana").expect("a valid order"))
}

/// Asks for both halves of the change in one turn, and says in the next that it is done.
#[derive(Default)]
pub struct Clerk {
    /// Whether it sees that a call is missing from the history, and asks for it again.
    notices: bool,
    pub first_turn: Option<Reply>,
}

impl Clerk {
    pub fn that_notices() -> Self {
        Self { notices: true, ..Self::default() }
    }
}

impl Model for Clerk {
    fn reply(&mut self, request: &Request<'_>, _: &Context) -> Result<Reply, ModelError> {
        let call = |id: &str, name: &str, input| {
            Block::ToolUse(ToolUse { id: id.to_owned(), name: name.to_owned(), input })
        };
        let cancel = call("toolu_01", "cancel_booking", json!({"id": 1}));
        let book = call("toolu_02", "book_room", json!(orders()[1]));
        // Asked twice, a real model seldom says the same.
        let opening = match self.first_turn {
            None => "Te paso a Studio, Ana.",
            Some(_) => "Claro, hago el cambio.",
        };

        let results = request.messages.iter().flat_map(|message| message.tool_results()).count();
        let (content, stop_reason) = match results {
            0 => (vec![Block::text(opening), cancel, book], StopReason::ToolUse),
            1 if self.notices => (vec![book], StopReason::ToolUse),
            _ => (vec![Block::text("Listo: ya tienes Studio.")], StopReason::EndTurn),
        };
        let written = estimate::of_call(request.messages, &content);
        let usage = Some(Usage { input: request.estimated_tokens(), ..written });
        let reply = Reply::new(COURSE_MODEL, content, stop_reason, usage);
        self.first_turn.get_or_insert_with(|| reply.clone());
        Ok(reply)
    }
}

/// A reader that takes a closed connection for the end of the turn. Do not copy it.
pub struct TakesWhatCame {
    model: Clerk,
    /// How many pieces of the first stream arrive.
    cut: Option<usize>,
}

impl TakesWhatCame {
    pub fn new(model: Clerk, cut: usize) -> Self {
        Self { model, cut: Some(cut) }
    }
}

impl Model for TakesWhatCame {
    fn reply(&mut self, request: &Request<'_>, context: &Context) -> Result<Reply, ModelError> {
        let whole = self.model.reply(request, context)?;
        let came = pieces(&whole).into_iter().take(self.cut.take().unwrap_or(usize::MAX));
        // The mistake: it supplies the end that the provider never sent.
        let mut reply = assemble(&whole.model, came.chain([Piece::End(StopReason::EndTurn)]))
            .expect("these pieces have an end");
        // It keeps the text and the calls that came whole, and runs those if there are any.
        reply.content.retain(|block| !is_call(block) || whole.content.contains(block));
        if reply.content.iter().any(is_call) {
            reply.stop_reason = StopReason::ToolUse;
        }
        Ok(reply)
    }
}

fn is_call(block: &Block) -> bool {
    matches!(block, Block::ToolUse(_))
}

/// What the customer saw, and when. Each stretch of text is one line, timed by its first piece.
#[derive(Clone, Default)]
pub struct Screen {
    pub clock: Arc<FakeClock>,
    lines: Arc<Mutex<Vec<Line>>>,
}

struct Line {
    ms: u128,
    what: &'static str,
    text: String,
}

impl Screen {
    pub fn listener(&self) -> impl Fn(Delta<'_>) + Send + Sync + 'static {
        let screen = self.clone();
        move |delta| {
            let ms = screen.clock.uptime().as_millis();
            let mut lines = screen.lines.lock().expect("no listener panics");
            match (delta, lines.last_mut()) {
                (Delta::Text(more), Some(line)) if line.what == "Text" => line.text.push_str(more),
                (Delta::Text(text), _) => lines.push(Line { ms, what: "Text", text: text.into() }),
                (Delta::Keep, _) => lines.push(Line { ms, what: "Keep", text: String::new() }),
                _ => lines.push(Line { ms, what: "StartOver", text: String::new() }),
            }
        }
    }

    pub fn print(&self) {
        for Line { ms, what, text } in self.lines.lock().expect("no listener panics").iter() {
            println!("{}", format!("{ms:>5} ms  {what:<5} {text}").trim_end());
        }
    }
}
