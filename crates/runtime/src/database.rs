//! Opening the SQLite files of a hub's or an agent's data folder.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

/// The version of the stored data, kept in each file's `user_version`.
const FORMAT: u32 = 1;

/// Why a file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// A later version of Tutela wrote it.
    #[error("it has format {0}, and this version of Tutela reads {FORMAT}; use a newer version")]
    Newer(u32),
    /// SQLite refused.
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
}

/// Opens the file at `path`, and makes it with `schema` if it is new. A commit waits for the disk
/// if the file is to be `durable`.
pub fn open(path: &Path, schema: &str, durable: bool) -> Result<Connection, OpenError> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    let found = format(&connection)?;
    if found > FORMAT {
        return Err(OpenError::Newer(found));
    }
    connection.pragma_update(None, "synchronous", if durable { "FULL" } else { "OFF" })?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    if found == 0 {
        create(&mut connection, schema)?;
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
