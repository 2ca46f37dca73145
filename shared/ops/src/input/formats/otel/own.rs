//! The attributes and events that `reservo export` writes, and that a user may.

use reservo::log::{
    BreakerChanged, EventKind, HistoryTrimmed, ModelBreakerChanged, Paced, Retry, RunJudged,
};
use serde::de::DeserializeOwned;

use crate::wire::otel::{Attributes, Field, Named, Span, whole};

pub struct Own {
    pub agent: Option<String>,
    pub task_id: Option<String>,
    pub end_unrecorded: bool,
    pub judged: Option<RunJudged>,
    /// Retries and changes of a breaker, each with its time.
    pub events: Vec<(u64, EventKind)>,
}

impl Own {
    pub fn read(span: &Span, attributes: &Attributes) -> Option<Self> {
        let text = |name| attributes.own(name).text().map(String::from);
        let judged = named(attributes.own("outcome").word())
            .map(|outcome| RunJudged::new(outcome).outcome_code(text("outcome_code")));
        let own = Self {
            agent: text("agent"),
            task_id: text("task_id"),
            end_unrecorded: attributes.own("end_unrecorded").is_true(),
            judged,
            events: span.events.iter().flatten().filter_map(own_event).collect(),
        };
        let is_empty = own.agent.is_none() && own.task_id.is_none() && own.judged.is_none();
        (!is_empty || own.end_unrecorded || !own.events.is_empty()).then_some(own)
    }
}

fn own_event(event: &Named) -> Option<(u64, EventKind)> {
    let attributes = Attributes::new(&event.attributes);
    let (tool, model) = (attributes.text(Field::ToolName), attributes.text(Field::RequestModel));
    let circuit = |name| named(attributes.own(name).word());
    let kind = match event.name.word() {
        "retry" => {
            let attempt = attributes.own("attempt").whole()?.try_into().ok()?;
            let kind = named(attributes.get(Field::ErrorType).word())?;
            let retry = Retry::new(attempt, kind, attributes.own("wait_ms").whole()?);
            retry.tool(tool).call_id(attributes.text(Field::CallId)).into()
        }
        "breaker_changed" => {
            BreakerChanged::new(tool?, circuit("circuit.from")?, circuit("circuit.to")?).into()
        }
        "model_breaker_changed" => {
            ModelBreakerChanged::new(model?, circuit("circuit.from")?, circuit("circuit.to")?)
                .into()
        }
        "paced" => Paced::new(model?, attributes.own("wait_ms").whole()?).into(),
        "history_trimmed" => HistoryTrimmed::new(attributes.own("messages").whole()?).into(),
        _ => return None,
    };
    Some((whole(event.time_unix_nano)?, kind))
}

/// The variant that the log knows by this name.
pub fn named<T: DeserializeOwned>(name: &str) -> Option<T> {
    (!name.is_empty()).then(|| serde_json::from_value(name.into()).ok())?
}
