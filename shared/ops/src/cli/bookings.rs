//! `reservo bookings`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use comfy_table::{CellAlignment, Table, presets};
use reservo::cost::Money;
use reservo::rooms::{Booking, Bookings};
use serde::Serialize;

use super::values::{DEFAULT_STATE, Format};
use crate::stores::SqliteBookings;
use crate::terminal;
use reservo::text::escape_controls;

/// List what `reservo run` has booked
#[derive(clap::Args)]
pub struct Args {
    /// The SQLite file that `reservo run` keeps its state in
    #[arg(long, value_name = "FILE", default_value = DEFAULT_STATE)]
    state: PathBuf,
    /// How to print them
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // To create the file here would turn a mistyped path into "nothing is booked".
    ensure!(
        args.state.exists(),
        "there is no state file {}: name one with --state, or book a room with `reservo run`",
        args.state.display()
    );
    let bookings = SqliteBookings::open(args.state)?.list()?;
    terminal::print(match args.format {
        Format::Text => table(&bookings),
        Format::Json => json(&bookings)?,
    })?;
    Ok(ExitCode::SUCCESS)
}

fn table(bookings: &[Booking]) -> String {
    if bookings.is_empty() {
        return "Nothing is booked.\n".to_owned();
    }
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["id", "room", "tier", "hours", "price", "member", "run"]);
    for Booking { id, order, run_id, .. } in bookings {
        let slot = order.slot;
        table.add_row([
            id.to_string(),
            slot.room.to_string(),
            slot.tier.to_string(),
            slot.hours.to_string(),
            Money::from_cents(slot.price_cents()).to_string(),
            escape_controls(order.member.as_str()),
            escape_controls(run_id),
        ]);
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if matches!(index, 0 | 3 | 4) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}

fn json(bookings: &[Booking]) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Priced<'a> {
        #[serde(flatten)]
        booking: &'a Booking,
        price_cents: u64,
    }
    let priced = |booking| Priced { booking, price_cents: booking.order.slot.price_cents() };
    let json = serde_json::to_string_pretty(&bookings.iter().map(priced).collect::<Vec<_>>())?;
    Ok(crate::views::json::escape(json + "\n"))
}
