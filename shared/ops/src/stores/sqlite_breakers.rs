//! Breakers and rate limits in SQLite.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use reservo::resilience::{Store, StoreError};
use rusqlite::{Connection, OptionalExtension};

use super::{StateError, state_file};

/// Breakers and rate limits in a file that the processes of one machine can share.
#[derive(Debug)]
pub struct SqliteBreakers {
    path: PathBuf,
    /// `None` until the first update, and after one that failed.
    connection: Mutex<Option<Connection>>,
}

impl SqliteBreakers {
    /// Keeps the state in the file at `path`. It is opened at the first call, so a file that is
    /// damaged costs a warning then, and stops nothing.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), connection: Mutex::default() }
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let mut kept = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let connection = kept.take().map_or_else(|| state_file::open(&self.path), Ok)?;
        let result = work(&connection).map_err(|error| StateError::sqlite(&self.path, error))?;
        *kept = Some(connection);
        Ok(result)
    }
}

impl Store for SqliteBreakers {
    fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        self.with(|connection| {
            let mut select =
                connection.prepare_cached("SELECT state FROM breakers WHERE tool = ?")?;
            select.query_row([row_name(key)], |row| row.get(0)).optional()
        })
    }

    fn compare_and_set(&self, key: &str, old: Option<&str>, new: &str) -> Result<bool, StoreError> {
        let set = "REPLACE INTO breakers (tool, state) SELECT ?1, ?3
                   WHERE (SELECT state FROM breakers WHERE tool = ?1) IS ?2";
        self.with(|connection| Ok(connection.execute(set, (row_name(key), old, new))? == 1))
    }
}

/// The table is called `breakers`, so a breaker's row has no prefix.
fn row_name(key: &str) -> &str {
    key.strip_prefix("breaker:").unwrap_or(key)
}
