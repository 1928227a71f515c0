//! The checksum in the last column of a row: a CRC-32 of the other columns.

use crc32fast::Hasher;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, Result, Row, ToSql, params_from_iter};

/// The name of the column.
pub(super) const COLUMN: &str = "checksum";

/// Each value goes in with its type and length, so that no two rows give the same bytes.
fn add(hasher: &mut Hasher, value: ValueRef<'_>) {
    let (kind, bytes): (u8, &[u8]) = match value {
        ValueRef::Null => (0, &[]),
        ValueRef::Integer(integer) => (1, &integer.to_le_bytes()),
        ValueRef::Real(real) => (2, &real.to_le_bytes()),
        ValueRef::Text(text) => (3, text),
        ValueRef::Blob(blob) => (4, blob),
    };
    hasher.update(&[kind]);
    hasher.update(&(bytes.len() as u64).to_le_bytes());
    hasher.update(bytes);
}

pub(super) fn of_values(values: &[&dyn ToSql]) -> Result<u32> {
    let mut hasher = Hasher::new();
    for value in values {
        match value.to_sql()? {
            ToSqlOutput::Borrowed(value) => add(&mut hasher, value),
            ToSqlOutput::Owned(value) => add(&mut hasher, (&value).into()),
            _ => return Err(rusqlite::Error::InvalidQuery),
        }
    }
    Ok(hasher.finalize())
}

/// The checksum that a row of `SELECT *` should have.
fn of_row(row: &Row<'_>) -> Result<u32> {
    let mut hasher = Hasher::new();
    for column in 0..row.as_ref().column_count() - 1 {
        add(&mut hasher, row.get_ref(column)?);
    }
    Ok(hasher.finalize())
}

/// Whether a row of `SELECT *` is as it was written.
pub(super) fn is_intact(row: &Row<'_>) -> Result<bool> {
    let stored = row.get_ref(row.as_ref().column_count() - 1)?;
    Ok(stored == ValueRef::Integer(of_row(row)?.into()))
}

/// Writes a row of `values` and their checksum, and returns how many rows that changed.
///
/// `insert` is the statement up to its values, such as `REPLACE INTO facts`.
pub fn put(database: &Connection, insert: &str, values: &[&dyn ToSql]) -> Result<usize> {
    put_with(database, insert, values, of_values(values)?)
}

pub(super) fn put_with(
    database: &Connection,
    insert: &str,
    values: &[&dyn ToSql],
    checksum: u32,
) -> Result<usize> {
    let sql = format!("{insert} VALUES ({}?)", "?, ".repeat(values.len()));
    let row = values.iter().copied().chain([&checksum as &dyn ToSql]);
    database.prepare_cached(&sql)?.execute(params_from_iter(row))
}

/// Gives a table the column, and each of its rows a checksum.
pub(super) fn add_column(database: &Connection, table: &str) -> Result<()> {
    database
        .execute_batch(&format!("ALTER TABLE {table} ADD {COLUMN} INTEGER NOT NULL DEFAULT 0"))?;
    let mut select = database.prepare(&format!("SELECT * FROM {table} WHERE rowid = ?"))?;
    let mut update =
        database.prepare(&format!("UPDATE {table} SET {COLUMN} = ? WHERE rowid = ?"))?;
    for id in row_ids(database, table)? {
        update.execute((select.query_row([id], of_row)?, id))?;
    }
    Ok(())
}

/// Read ahead of any change, because SQLite does not define what a query sees of later ones.
pub(super) fn row_ids(database: &Connection, table: &str) -> Result<Vec<i64>> {
    let mut select = database.prepare(&format!("SELECT rowid FROM {table} ORDER BY rowid"))?;
    select.query_map([], |row| row.get(0))?.collect()
}
