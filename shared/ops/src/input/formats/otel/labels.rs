//! A run's labels, which any of its spans may carry.

use std::sync::Arc;

use reservo::log::Labels;

use super::step::{Rank, Step};
use crate::wire::otel::{Attributes, Field, Meaning, Named, RESOURCE_LABELS};

enum Source {
    Metadata,
    Resource,
    One(&'static str, Field),
    Own,
}

/// A later one overrules an earlier one.
const SOURCES: [Source; 7] = [
    Source::One("session.id", Field::ConversationId),
    Source::Metadata,
    Source::Resource,
    Source::One("user.id", Field::UserId),
    Source::One("session.id", Field::SessionId),
    Source::One("customer", Field::Customer),
    Source::Own,
];

/// Of each source of labels, that of the outermost span that has one. Inner spans add a framework's
/// own bookkeeping to `metadata`, and may be another service's.
#[derive(Default)]
pub struct LabelSources([Option<(Rank, Arc<Labels>)>; SOURCES.len()]);

impl LabelSources {
    pub fn add(&mut self, step: &Step, attributes: &Attributes, resource: &Arc<Labels>) {
        let rank = step.rank();
        for (source, kept) in SOURCES.iter().zip(&mut self.0) {
            if kept.as_ref().is_some_and(|(kept, _)| *kept <= rank) {
                continue;
            }
            let labels = match *source {
                Source::Resource => Some(resource.clone()),
                // `export` gives each run its id as a conversation's.
                Source::One(_, Field::ConversationId) if step.origin.is_export => None,
                Source::One(name, field) => {
                    attributes.text(field).map(|value| Labels::from_iter([(name, value)]).into())
                }
                Source::Metadata => metadata(attributes),
                Source::Own => own(attributes),
            };
            if let Some(labels) = labels.filter(|labels| !labels.is_empty()) {
                *kept = Some((rank, labels));
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (kept, other) in self.0.iter_mut().zip(other.0) {
            *kept = kept.take().into_iter().chain(other).min();
        }
    }

    pub fn into_labels(self) -> Labels {
        self.0.iter().flatten().flat_map(|(_, labels)| labels.iter()).collect()
    }
}

/// A framework's, in one object or in an attribute each.
fn metadata(attributes: &Attributes) -> Option<Arc<Labels>> {
    let mut labels: Labels =
        serde_json::from_value(attributes.get(Field::Metadata).to_json()).unwrap_or_default();
    labels.extend(attributes.iter().filter_map(|(meaning, it)| {
        let Meaning::Label(name) = meaning else { return None };
        let text = it.value().text().filter(|text| !text.starts_with(['[', '{']))?;
        // Langfuse writes each value as JSON.
        Some((name, serde_json::from_str(&text).unwrap_or_else(|_| text.into_owned())))
    }));
    (!labels.is_empty()).then(|| labels.into())
}

fn own(attributes: &Attributes) -> Option<Arc<Labels>> {
    let labels = Labels::from_iter(attributes.iter().filter_map(|(meaning, it)| {
        let Meaning::Own(name) = meaning else { return None };
        Some((name.strip_prefix("label.")?, it.value().text()?))
    }));
    (!labels.is_empty()).then(|| labels.into())
}

pub fn of_resource(resource: Option<&Named>) -> Arc<Labels> {
    let attributes = resource.into_iter().flat_map(|resource| resource.attributes.iter().flatten());
    let labels = attributes.filter(|it| RESOURCE_LABELS.contains(&it.key())).filter_map(|it| {
        let is_old = it.key() == "deployment.environment";
        Some((if is_old { "deployment.environment.name" } else { it.key() }, it.value().text()?))
    });
    Arc::new(labels.collect())
}
