//! A run's labels, which any of its spans may carry.

use std::sync::Arc;

use reservo::log::Labels;

use super::step::{Rank, Step};
use crate::wire::otel::{Attributes, Field, Named, OWN_PREFIX, RESOURCE_LABELS};

/// Of each source of labels, that of the outermost span that has one. Inner spans add a framework's
/// own bookkeeping to `metadata`, and may be another service's.
#[derive(Default)]
pub struct LabelSources([Option<(Rank, Arc<Labels>)>; 5]);

impl LabelSources {
    pub fn add(&mut self, step: &Step, attributes: &Attributes, resource: &Arc<Labels>) {
        let one = |name, field| Some(Labels::from_iter([(name, attributes.text(field)?)]));
        let metadata = || serde_json::from_value(attributes.get(Field::Metadata).to_json()).ok();
        let own = || {
            let labels = attributes.all.iter().filter_map(|it| {
                let name = it.key().strip_prefix(OWN_PREFIX)?.strip_prefix("label.")?;
                Some((name, it.value().text()?))
            });
            Some(labels.collect())
        };
        let rank = step.rank();
        for (index, kept) in self.0.iter_mut().enumerate() {
            if kept.as_ref().is_some_and(|(kept, _)| *kept <= rank) {
                continue;
            }
            // A later source overrules an earlier one.
            let labels = match index {
                0 => metadata().map(Arc::new),
                1 => Some(resource.clone()),
                2 => one("user.id", Field::UserId).map(Arc::new),
                3 => one("session.id", Field::SessionId).map(Arc::new),
                _ => own().map(Arc::new),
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

pub fn of_resource(resource: Option<&Named>) -> Arc<Labels> {
    let attributes = resource.into_iter().flat_map(|resource| resource.attributes.iter().flatten());
    let labels = attributes.filter(|it| RESOURCE_LABELS.contains(&it.key())).filter_map(|it| {
        let is_old = it.key() == "deployment.environment";
        Some((if is_old { "deployment.environment.name" } else { it.key() }, it.value().text()?))
    });
    Arc::new(labels.collect())
}
