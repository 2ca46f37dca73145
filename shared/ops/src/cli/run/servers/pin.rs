//! The file behind `--pin`.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use reservo::mcp::Listing;

use crate::{input, mcp, terminal, words};

/// Holds the servers to the definitions in the file, or writes it if it is not there.
pub fn check<'a>(path: &Path, listings: impl Iterator<Item = &'a Listing>) -> anyhow::Result<()> {
    let tools = listings.flat_map(|listing| listing.tools.clone()).collect();
    let offered = Listing { tools, ..Listing::default() };
    let shown = path.display();
    let unreadable = || format!("cannot read the definitions in {shown}");
    if !path.try_exists().with_context(unreadable)? {
        let written = fs::write(path, format!("{:#}\n", offered.to_json()));
        written.with_context(|| format!("cannot write {shown}"))?;
        terminal::eprint(
            "note",
            format_args!("the tools' definitions are now in {shown}: read them"),
        );
        return Ok(());
    }
    let read = || anyhow::Ok(mcp::read_listing(&serde_json::from_str(&input::read_text(path)?)?)?);
    let changes = offered.changes_since(&read().with_context(unreadable)?);
    ensure!(
        changes.is_empty(),
        "the tools are not those in {shown}: {}. Give --pin a new file, and compare the two",
        words::list(changes.iter().map(ToString::to_string), 10)
    );
    Ok(())
}
