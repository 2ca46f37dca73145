//! Opening the SQLite file: whose it is, and which version of the schema it has.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::migrations::MIGRATIONS;

/// The version of the schema that this build writes, and the newest that it opens.
pub const SCHEMA_VERSION: u32 = MIGRATIONS.len() as u32;

/// Marks a database as ours, so that a mistyped path cannot add tables to someone else's.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"RSVO");

/// Why a state file cannot be used. It was left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// A later version of Reservo wrote it.
    #[error(
        "{} has schema version {found}, and this Reservo reads up to version {SCHEMA_VERSION}: \
         update Reservo, or use another state file",
        path.display()
    )]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its version.
        found: u32,
    },
    /// It is some other file.
    #[error("{} is not a Reservo state file: use another path", .0.display())]
    Foreign(PathBuf),
    /// It is damaged, locked or out of reach.
    #[error("cannot use the state file {}: {reason}", path.display())]
    Unusable {
        /// The file.
        path: PathBuf,
        /// What SQLite said, and what to do.
        reason: String,
    },
}

impl StateError {
    pub(super) fn sqlite(path: &Path, error: rusqlite::Error) -> Self {
        let hint = match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => return Self::Foreign(path.to_owned()),
            Some(ErrorCode::DatabaseBusy) => "Close the program that has it locked",
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
                "Check that its folder exists, and that both can be written"
            }
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => "Check the disk's free space",
            _ => "Restore it from a copy, or use another path",
        };
        Self::Unusable { path: path.to_owned(), reason: format!("{error}. {hint}") }
    }
}

/// Opens the file at `path`, and creates it or brings its schema up to date if need be.
pub(super) fn open(path: &Path) -> Result<Connection, StateError> {
    let failed = |error| StateError::sqlite(path, error);
    let mut connection = connect(path).map_err(failed)?;
    if version(&connection, path)? < SCHEMA_VERSION {
        use_write_ahead_log(&connection).map_err(failed)?;
        let transaction =
            connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
        // Read again, now that we have the lock: another process may have got here first.
        for step in &MIGRATIONS[version(&transaction, path)? as usize..] {
            step(&transaction).map_err(failed)?;
        }
        let stamp = format!(
            "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
        );
        transaction.execute_batch(&stamp).map_err(failed)?;
        transaction.commit().map_err(failed)?;
    }
    Ok(connection)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    // Behind `./`, a name such as `:memory:` or `file:x` is a file like any other.
    let path = Path::new(".").join(path);
    // SQLite would let every user read it, and gives its journals the file's own mode. If this
    // fails, so does SQLite, which says why. A file that is there is left alone: closing it would
    // drop this process's locks on it.
    drop(reservo::file::private().write(true).create_new(true).open(&path));
    let mut connection = Connection::open_with_flags(path, OpenFlags::default())?;
    connection.busy_handler(Some(wait_for_lock))?;
    // A booking is confirmed to a customer, so it is on the disk before the commit returns.
    connection.pragma_update(None, "synchronous", "FULL")?;
    // Without this, macOS leaves it in the drive's cache.
    connection.pragma_update(None, "fullfsync", true)?;
    Ok(connection)
}

/// The file's version: 0 if it is empty.
fn version(connection: &Connection, path: &Path) -> Result<u32, StateError> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    let stamp = connection.query_row(query, [], |row| <(i32, i64, i64)>::try_from(row));
    let (application, version, objects) = stamp.map_err(|error| StateError::sqlite(path, error))?;
    match (application, u32::try_from(version), objects) {
        (0, Ok(0), 0) => Ok(0),
        (APPLICATION_ID, Ok(known @ 1..=SCHEMA_VERSION), _) => Ok(known),
        (APPLICATION_ID, Ok(found @ 1..), _) => Err(StateError::Newer { path: path.into(), found }),
        _ => Err(StateError::Foreign(path.to_owned())),
    }
}

/// With this journal, readers and the writer do not wait for each other.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    // When two processes make the switch at once, SQLite fails one without asking it to wait.
    let mut tries = 0;
    loop {
        let switched = connection.pragma_update(None, "journal_mode", "WAL");
        let code = switched.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
        if code != Some(ErrorCode::DatabaseBusy) || !wait_for_lock(tries) {
            return switched;
        }
        tries += 50;
    }
}

/// Waits about 5 s in all, which is within a tool's timeout. SQLite's own handler asks less and
/// less often, so the writer that has waited longest is the least likely to get the lock.
fn wait_for_lock(tries: i32) -> bool {
    thread::sleep(Duration::from_millis(2));
    tries < 2500
}
