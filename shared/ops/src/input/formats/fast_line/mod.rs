//! A fast reader of the run log's everyday lines.
//!
//! It gives exactly what [`reservo::log::parse_line`] gives, less the content, or it gives up and
//! leaves the line to that function. So it need not know every spelling, and it reports no errors.

mod cursor;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use reservo::cost::Usage;
use reservo::log::{
    Event, EventKind, FORMAT_VERSION, ModelCall, Retry, RunFinished, RunStarted, ToolResult,
    ToolUse,
};
use serde::Deserialize;
use serde::de::value::{BorrowedStrDeserializer, Error};

use self::cursor::Cursor;

/// Reads line after line into one [`Event`], whose strings it uses again.
pub(super) struct FastLine {
    event: Event,
    spare: Spare,
    minute: Minute,
}

impl Default for FastLine {
    fn default() -> Self {
        let event = Event::new(None, "", EventKind::Unknown);
        Self { event, spare: Spare::default(), minute: Minute::default() }
    }
}

/// Every field of every event, since `event` may come last. `null` is as good as absent.
#[derive(Default)]
struct Fields<'a> {
    v: Option<u64>,
    ts: Option<&'a str>,
    run_id: Option<&'a str>,
    event: Option<&'a str>,
    task_id: Option<&'a str>,
    end_unrecorded: bool,
    model: Option<&'a str>,
    stop_reason: Option<&'a str>,
    latency_ms: Option<u64>,
    usage: Option<Usage>,
    call_id: Option<&'a str>,
    tool: Option<&'a str>,
    is_error: Option<bool>,
    attempts: Option<u32>,
    error_kind: Option<&'a str>,
    chars: Option<u64>,
    attempt: Option<u32>,
    wait_ms: Option<u64>,
    status: Option<&'a str>,
    outcome: Option<&'a str>,
    outcome_code: Option<&'a str>,
}

impl FastLine {
    /// The event on a line with no white space around it, if that is an everyday line.
    pub fn parse(&mut self, line: &[u8]) -> Option<&Event> {
        let mut fields = Fields::default();
        fields.read(Cursor::new(simdutf8::basic::from_utf8(line).ok()?))?;
        if fields.v != Some(FORMAT_VERSION) {
            return None;
        }
        self.event.ts = Some(self.minute.parse(fields.ts?)?);
        fields.run_id?.clone_into(&mut self.event.run_id);
        self.spare.reclaim(&mut self.event.kind);
        self.event.kind = fields.to_kind(&mut self.spare)?;
        Some(&self.event)
    }
}

/// Reads an object at a [`Cursor`], running the code that is given for each key.
///
/// It does not look a key up. It tries the keys in turn, each a comparison or two with a constant,
/// and goes round again for as long as fields remain. In the writer's order one round does it.
macro_rules! read_object {
    ($json:ident, $($key:literal => $read:expr,)*) => {{
        $json.open_object()?;
        loop {
            let start = $json.position();
            $(if $json.key(concat!('"', $key, "\":")) {
                $read;
                if !$json.next_field()? {
                    break;
                }
            })*
            if $json.position() == start {
                $json.skip_field(0)?;
                if !$json.next_field()? {
                    break;
                }
            }
        }
    }};
}

impl<'a> Fields<'a> {
    fn read(&mut self, mut json: Cursor<'a>) -> Option<()> {
        read_object! { json,
            "v" => self.v = Some(json.whole()?),
            "ts" => self.ts = Some(json.name()?),
            "run_id" => self.run_id = Some(json.name()?),
            "event" => self.event = Some(json.name()?),
            "model" => self.model = Some(json.name()?),
            "stop_reason" => self.stop_reason = json.nullable(Cursor::name)?,
            "call_id" => self.call_id = json.nullable(Cursor::name)?,
            "tool" => self.tool = json.nullable(Cursor::name)?,
            "input" => json.skip(0)?,
            "is_error" => self.is_error = Some(json.flag()?),
            "status" => self.status = Some(json.name()?),
            "latency_ms" => self.latency_ms = json.nullable(Cursor::rounded)?,
            "usage" => self.usage = json.nullable(usage)?,
            "attempts" => self.attempts = json.nullable(|json| json.whole()?.try_into().ok())?,
            "attempt" => self.attempt = Some(json.whole()?.try_into().ok()?),
            "error_kind" => self.error_kind = json.nullable(Cursor::name)?,
            "chars" => self.chars = json.nullable(Cursor::whole)?,
            "content" => json.skip(0)?,
            "question" => json.skip(0)?,
            "task_id" => self.task_id = json.nullable(Cursor::name)?,
            "end_unrecorded" => self.end_unrecorded = json.flag()?,
            "outcome" => self.outcome = json.nullable(Cursor::name)?,
            "outcome_code" => self.outcome_code = json.nullable(Cursor::name)?,
            "wait_ms" => self.wait_ms = Some(json.whole()?),
        }
        json.is_done().then_some(())
    }

    fn to_kind(&self, spare: &mut Spare) -> Option<EventKind> {
        let error_kind = || self.error_kind.map_or(Some(None), |name| named(name).map(Some));
        Some(match self.event? {
            "run_started" => RunStarted::new()
                .task_id(self.task_id.map(|id| spare.with(id)))
                .end_unrecorded(self.end_unrecorded)
                .into(),
            "model_call" => ModelCall::new(spare.with(self.model?))
                .stop_reason(self.stop_reason.map(|reason| spare.with(reason)))
                .latency_ms(self.latency_ms)
                .usage(self.usage)
                .into(),
            "tool_use" => ToolUse::new(spare.with(self.call_id?), spare.with(self.tool?)).into(),
            "tool_result" => {
                ToolResult::new(spare.with(self.call_id?), spare.with(self.tool?), self.is_error?)
                    .latency_ms(self.latency_ms)
                    .attempts(self.attempts)
                    .error_kind(error_kind()?)
                    .chars(self.chars)
                    .into()
            }
            "retry" => Retry::new(self.attempt?, error_kind()??, self.wait_ms?)
                .tool(self.tool.map(|tool| spare.with(tool)))
                .call_id(self.call_id.map(|id| spare.with(id)))
                .into(),
            "run_finished" => RunFinished::new(named(self.status?)?)
                .latency_ms(self.latency_ms)
                .outcome(self.outcome.and_then(named))
                .outcome_code(self.outcome_code.map(|code| spare.with(code)))
                .into(),
            _ => return None,
        })
    }
}

#[inline(always)]
fn usage(json: &mut Cursor) -> Option<Usage> {
    let (mut usage, mut input, mut output) = (Usage::default(), None, None);
    read_object! { json,
        "input" => input = Some(json.whole()?),
        "output" => output = Some(json.whole()?),
        "cache_read" => usage.cache_read = json.nullable(Cursor::whole)?.unwrap_or(0),
        "cache_write_5m" => usage.cache_write_5m = json.nullable(Cursor::whole)?.unwrap_or(0),
        "cache_write_1h" => usage.cache_write_1h = json.nullable(Cursor::whole)?.unwrap_or(0),
        "estimated" => usage.estimated = json.flag()?,
    }
    Some(Usage { input: input?, output: output?, ..usage })
}

/// The variant that serde knows by this name.
fn named<'a, T: Deserialize<'a>>(name: &'a str) -> Option<T> {
    T::deserialize(BorrowedStrDeserializer::<Error>::new(name)).ok()
}

/// Strings that earlier events are done with.
#[derive(Default)]
struct Spare(Vec<String>);

impl Spare {
    #[inline(always)]
    fn with(&mut self, text: &str) -> String {
        let mut string = self.0.pop().unwrap_or_default();
        string.clear();
        string.push_str(text);
        string
    }

    fn reclaim(&mut self, kind: &mut EventKind) {
        let (first, second) = match kind {
            EventKind::ModelCall(call) => (Some(&mut call.model), call.stop_reason.as_mut()),
            EventKind::ToolUse(call) => (Some(&mut call.call_id), Some(&mut call.tool)),
            EventKind::ToolResult(call) => (Some(&mut call.call_id), Some(&mut call.tool)),
            EventKind::RunStarted(run) => (run.task_id.as_mut(), None),
            EventKind::RunFinished(run) => (run.outcome_code.as_mut(), None),
            _ => (None, None),
        };
        for string in [first, second].into_iter().flatten().filter(|string| string.capacity() > 0) {
            self.0.push(std::mem::take(string));
        }
    }
}

/// The minute of the last timestamp in UTC. The next nearly always shares it, which saves the
/// calendar's arithmetic.
#[derive(Default)]
struct Minute {
    /// Its text, as in `2026-12-22T21:00:`, and its Unix time.
    last: Option<([u8; 17], i64)>,
}

impl Minute {
    fn parse(&mut self, text: &str) -> Option<Timestamp> {
        let Some((minute, (second, nanosecond))) = text
            .as_bytes()
            .split_first_chunk()
            .and_then(|(minute, rest)| Some((minute, seconds(rest)?)))
        else {
            return text.parse().ok();
        };
        let start = match self.last {
            Some((last, start)) if last == *minute => start,
            _ => {
                let whole_minute = format!("{}00Z", text.get(..minute.len())?);
                let start =
                    whole_minute.parse::<Timestamp>().ok().filter(|_| minute[16] == b':')?;
                self.last.insert((*minute, start.as_second())).1
            }
        };
        Timestamp::new(start + second, nanosecond).ok()
    }
}

/// The seconds and nanoseconds in `07Z` or `07.25Z`.
fn seconds(text: &[u8]) -> Option<(i64, i32)> {
    let [tens @ b'0'..=b'5', ones @ b'0'..=b'9', fraction @ .., b'Z'] = text else { return None };
    let nanosecond = match fraction {
        [] => 0,
        [b'.', digits @ ..] if (1..=9).contains(&digits.len()) => {
            let add = |sum, digit: &u8| {
                digit.is_ascii_digit().then(|| sum * 10 + i32::from(digit - b'0'))
            };
            digits.iter().try_fold(0, add)? * 10_i32.pow(9 - digits.len() as u32)
        }
        _ => return None,
    };
    Some((i64::from((tens - b'0') * 10 + (ones - b'0')), nanosecond))
}
