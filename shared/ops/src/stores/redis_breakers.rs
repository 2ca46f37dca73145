//! Breakers and rate limits in Valkey or Redis.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use redis::{Client, Cmd, Connection, FromRedisValue, IntoConnectionInfo, RedisResult};
use reservo::resilience::{Store, StoreError};

/// For connecting, and for each answer. A tool call waits this long when the server hangs.
const TIMEOUT: Duration = Duration::from_secs(2);

/// Sets the key if it still holds what we read. The rules stay in Rust, the same for every store.
const COMPARE_AND_SET: &str = "
    if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
    redis.call('SET', KEYS[1], ARGV[2])
    return 1";

/// State that many machines share, as JSON under `reservo:breaker:TOOL` and `reservo:rate-limit:MODEL`.
pub struct RedisBreakers {
    client: Client,
    idle: Mutex<Vec<Connection>>,
}

/// A URL that names no Valkey or Redis server. It is not repeated, as it may hold a password.
#[derive(Debug, thiserror::Error)]
#[error(
    "the breaker store's URL cannot be read: write redis://[USER:PASSWORD@]HOST[:PORT][/DB], or \
     rediss:// for TLS"
)]
pub struct RedisUrlError;

impl RedisBreakers {
    /// Keeps the state in the server at `url`. It connects at the first call, so a server that is
    /// down costs a warning then, and stops nothing.
    pub fn at(url: &str) -> Result<Self, RedisUrlError> {
        let info = url.into_connection_info().map_err(|_| RedisUrlError)?;
        // Each greeting would wait its own timeout on a server that is silent.
        let settings = info.redis_settings().clone().set_skip_set_lib_name();
        let client = Client::open(info.set_redis_settings(settings)).map_err(|_| RedisUrlError)?;
        Ok(Self { client, idle: Mutex::default() })
    }

    fn query<T: FromRedisValue>(&self, command: &Cmd) -> RedisResult<T> {
        let idle = self.idle().pop();
        let mut connection = idle.map_or_else(|| self.connect(), Ok)?;
        // The others are as old, so after a restart of the server they are dead too.
        let value = command.query(&mut connection).inspect_err(|_| self.idle().clear())?;
        self.idle().push(connection);
        Ok(value)
    }

    fn connect(&self) -> RedisResult<Connection> {
        let connection = self.client.get_connection_with_timeout(TIMEOUT)?;
        connection.set_read_timeout(Some(TIMEOUT))?;
        connection.set_write_timeout(Some(TIMEOUT))?;
        Ok(connection)
    }

    fn explain(&self, error: redis::RedisError) -> StoreError {
        format!("the server at {}: {error}", self.address()).into()
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn address(&self) -> String {
        self.client.get_connection_info().addr().to_string()
    }
}

impl Store for RedisBreakers {
    fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        let get = || self.query(redis::cmd("GET").arg(format!("reservo:{key}")));
        // Servers close idle connections, and restart. A read is safe to repeat.
        let value =
            get().or_else(|error| if error.is_connection_dropped() { get() } else { Err(error) });
        value.map_err(|error| self.explain(error))
    }

    fn compare_and_set(&self, key: &str, old: Option<&str>, new: &str) -> Result<bool, StoreError> {
        let arguments =
            (COMPARE_AND_SET, 1, format!("reservo:{key}"), old.unwrap_or_default(), new);
        self.query(redis::cmd("EVAL").arg(arguments)).map_err(|error| self.explain(error))
    }
}

// By hand, to leave the password out.
impl fmt::Debug for RedisBreakers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisBreakers").field("address", &self.address()).finish_non_exhaustive()
    }
}
