//! Opening a database without writing to it, wherever it is and whoever else has it open.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Result};

use super::error::is_damage;
use super::schema;

/// How long to wait for another process's lock.
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// What SQLite adds to a database's name for its write-ahead log.
pub(super) const WAL: &str = "-wal";
/// The same for the index of that log, which every process that has the database open shares.
pub(super) const WAL_INDEX: &str = "-shm";

pub(super) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A plain read-only connection would make a write-ahead log and its index, or fail if it could
/// not.
pub(super) fn connect(path: &Path) -> Result<Connection> {
    if !beside(path, WAL).exists() {
        return open(path, "immutable=1");
    }
    if beside(path, WAL_INDEX).exists() {
        let shared = open(path, "mode=ro")?;
        match schema::version(&shared) {
            // Nobody has it open, and the disk has no room to build the index again.
            Err(error) if !is_damage(&error) && !is_busy(&error) => {}
            _ => return Ok(shared),
        }
    }
    // In this mode SQLite keeps the index in memory.
    let alone = open(path, "vfs=unix-none")?;
    alone.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    Ok(alone)
}

fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy)
}

fn open(path: &Path, options: &str) -> Result<Connection> {
    let path = percent_encode(path.as_os_str().as_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{path}?{options}"), flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

/// A connection that also reads a file that is shorter than its header says.
pub(super) fn connect_to_damaged(path: &Path) -> Result<Connection> {
    let connection = connect(path)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
    Ok(connection)
}
