//! What the records that could not be read may have held, and when.

use std::collections::BTreeMap;

use jiff::Timestamp;
use memchr::{memchr_iter, memmem};
use reservo::signals::{Gaps, Scope};

use super::diagnostics::{Damage, Diagnostics, Extent, Refusal};
use super::files::{Batch, Batches, Source};
use super::formats::Format;
use crate::wire::json::opens_list_of_records;

/// No line of a run log is shorter.
const SHORTEST_EVENT: usize = 40;

/// How much a damaged `record` of this format may have held.
pub(super) fn extent(format: Format, record: &[u8]) -> Extent {
    match format.extent() {
        _ if opens_list_of_records(record) => Extent::Runs,
        // A torn line takes the next one with it, and a crash leaves zeros where lines were.
        Extent::Events(_) => {
            let keys = [r#""v":"#, r#""run_id":"#, r#""uuid":"#];
            let lines = keys.map(|key| memmem::find_iter(record, key).count());
            let zeroed = memchr_iter(0, record).count() / SHORTEST_EVENT;
            Extent::Events((lines.into_iter().fold(1, usize::max) + zeroed) as u64)
        }
        extent => extent,
    }
}

/// Gives each damaged record the time of the later of the sound records around it. That reads the
/// damaged files again, so that the first pass need not keep the time of every line.
pub(super) fn add_times(diagnostics: &mut Diagnostics, sources: &[Source]) -> anyhow::Result<()> {
    diagnostics.damage.sort_by_key(|damage| damage.at);
    for damage in diagnostics.damage.chunk_by_mut(|one, other| one.at.file == other.at.file) {
        let file = damage[0].at.file;
        add_times_in(&sources[file], diagnostics.formats[&file], damage)
            .map_err(|refusal| refusal.in_file(&sources[file].name))?;
    }
    Ok(())
}

fn add_times_in(source: &Source, format: Format, mut rest: &mut [Damage]) -> Result<(), Refusal> {
    let (mut batches, mut batch) = (Batches::open(source.open()?)?, Batch::default());
    let mut previous = Vec::new();
    while !rest.is_empty() && batches.next(&mut batch)? {
        for record in batch.records() {
            let passed = rest.partition_point(|damage| damage.at.line < record.line);
            let is_sound = rest.get(passed).is_none_or(|damage| damage.at.line > record.line);
            let Some(text) = record.text.ok().filter(|_| is_sound) else { continue };
            if passed > 0 {
                let time = |text| format.time_of(str::from_utf8(text).ok()?);
                let latest = time(&previous).zip(time(text)).map(|(one, other)| one.max(other));
                let between = rest.split_off_mut(..passed).into_iter().flatten();
                between.for_each(|damage| damage.latest = latest);
            }
            text.clone_into(&mut previous);
        }
    }
    Ok(())
}

/// Adds the damage that could have touched runs which started at or after `since`.
pub(super) fn add_gaps(
    diagnostics: &Diagnostics,
    sources: &[Source],
    since: Option<Timestamp>,
    gaps: &mut Gaps,
) {
    let is_inside =
        |damage: &&Damage| since.zip(damage.latest).is_none_or(|(since, at)| at >= since);
    let mut first = BTreeMap::new();
    for damage in diagnostics.damage.iter().filter(is_inside) {
        let is_among_lists = diagnostics.files_of_lists.contains(&damage.at.file);
        let (events, scope) = match damage.extent {
            Extent::Events(events) if !is_among_lists => (events, None),
            Extent::Run if !is_among_lists => (1, Some(Scope::Tools)),
            _ => (0, Some(Scope::Everything)),
        };
        gaps.add_lost_events(events, damage.latest);
        if let Some(scope) = scope {
            let first = first.entry(scope).or_insert(damage.at);
            *first = damage.at.min(*first);
        }
    }
    for (scope, at) in first {
        let what = if scope == Scope::Tools { "tool calls" } else { "runs" };
        let (name, line) = (&sources[at.file].name, at.line);
        gaps.add(
            scope,
            format!(
                "Any number of {what} may be lost at {name}:{line}, which is damaged or cut short. \
             Restore the file, or remove the damaged part."
            ),
        );
    }
    if diagnostics.skipped > diagnostics.damage.len() as u64 {
        gaps.add(Scope::Everything, "Too many lines are damaged for any figure to be known.");
    }
}
