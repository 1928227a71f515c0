//! Opening the folder's SQLite files.

use std::path::Path;

use rusqlite::Connection;
use tutela_runtime::database::{self, OpenError};

use crate::error::{At, Error};

/// Opens the file at `path`, and makes it with `schema` if it is new.
pub fn open(path: &Path, schema: &str, durable: bool) -> Result<Connection, Error> {
    database::open(path, schema, durable).map_err(|error| match error {
        OpenError::Sqlite(cause) => Error::Database(path.into(), cause),
        newer @ OpenError::Newer(_) => Error::NewerFormat(path.into(), newer),
    })
}

/// Writes a consistent copy of the database to `to`, while others may be writing to it.
pub fn copy(connection: &Connection, to: &Path) -> Result<(), Error> {
    let name = to.to_str().ok_or_else(|| Error::Invalid(format!("{to:?} is not UTF-8")))?;
    connection.execute("VACUUM INTO ?1", [name]).at(to)?;
    std::fs::File::open(to).and_then(|file| file.sync_all()).at(to)
}
