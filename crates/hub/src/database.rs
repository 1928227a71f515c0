//! Opening the folder's SQLite files.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use crate::error::{At, Error};

/// The version of the stored data, kept in each file's `user_version`.
pub const FORMAT: u32 = 1;

/// Opens the file at `path`, and makes it with `schema` if it is new.
pub fn open(path: &Path, schema: &str, durable: bool) -> Result<Connection, Error> {
    let mut connection = Connection::open(path).at(path)?;
    connection.busy_timeout(Duration::from_secs(10)).at(path)?;
    let found = format(&connection).at(path)?;
    if found > FORMAT {
        return Err(Error::NewerFormat(path.into(), found));
    }
    connection.pragma_update(None, "synchronous", if durable { "FULL" } else { "OFF" }).at(path)?;
    connection.pragma_update(None, "journal_mode", "WAL").at(path)?;
    if found == 0 {
        create(&mut connection, schema).at(path)?;
    }
    Ok(connection)
}

fn format(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn create(connection: &mut Connection, schema: &str) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have got there first.
    if format(&transaction)? == 0 {
        transaction.execute_batch(schema)?;
        transaction.pragma_update(None, "user_version", FORMAT)?;
    }
    transaction.commit()
}

/// Writes a consistent copy of the database to `to`, while others may be writing to it.
pub fn copy(connection: &Connection, to: &Path) -> Result<(), Error> {
    let name = to.to_str().ok_or_else(|| Error::Invalid(format!("{to:?} is not UTF-8")))?;
    connection.execute("VACUUM INTO ?1", [name]).at(to)?;
    std::fs::File::open(to).and_then(|file| file.sync_all()).at(to)
}
