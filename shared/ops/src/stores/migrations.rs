//! The steps from an empty state file to today's schema. A step that has been released never changes.

use reservo::agent::IdempotencyKey;
use rusqlite::Connection;
use serde_json::json;

/// Step n takes a file from version n to n + 1.
pub(super) const MIGRATIONS: [fn(&Connection) -> rusqlite::Result<()>; 2] =
    [|connection| connection.execute_batch(include_str!("schema_v1.sql")), normalize_keys];

/// In version 1 a key may be of the order as the model spelt it, such as for `"Ana "`. This gives
/// it the key of the order as it was booked, which is the one that a repeat now has.
fn normalize_keys(connection: &Connection) -> rusqlite::Result<()> {
    let mut select = connection.prepare(
        "SELECT id, idempotency_key, room, tier, hours, member FROM bookings
         WHERE idempotency_key IS NOT NULL AND NOT cancelled",
    )?;
    let rows =
        select.query_map([], |row| <(i64, String, String, String, i64, String)>::try_from(row));
    for (id, key, room, tier, hours, member) in rows?.collect::<Result<Vec<_>, _>>()? {
        let Some((scope, _)) = key.rsplit_once(":book_room:") else { continue };
        let order = json!({"room": room, "tier": tier, "hours": hours, "member": member});
        let key = IdempotencyKey::for_call(scope, "book_room", &order);
        // If two spellings made two bookings, both stay, and a repeat finds one of them.
        let update = "UPDATE OR IGNORE bookings SET idempotency_key = ? WHERE id = ?";
        connection.execute(update, (key.as_str(), id))?;
    }
    Ok(())
}
