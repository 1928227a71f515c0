//! Copying what is intact out of a damaged database.

use std::path::Path;

use rusqlite::types::{ToSqlOutput, Value};
use rusqlite::{Connection, Result, Row, params_from_iter};

use super::error::is_damage;
use super::schema::{self, Contents, Format, Table};
use super::{checksum, entries, reading, witness};

/// Fills the empty database `to` with the intact rows of the file `from`, in the newest format.
///
/// Of a log it keeps only the start, because an entry means nothing without those before it.
pub(super) fn salvage(format: &Format, from: &Path, to: &mut Connection) -> Result<()> {
    if from.exists() {
        unless_damaged(copy_tables(format, from, to))?;
    }
    format.migrate(to, format.newest())?;
    if format.contents == Contents::Log {
        entries::truncate(to, entries::count_intact(to))?;
    }
    Ok(())
}

/// Damage ends a part of the work. Any other error ends all of it, since more may be intact.
fn unless_damaged(result: Result<()>) -> Result<()> {
    result.or_else(|error| if is_damage(&error) { Ok(()) } else { Err(error) })
}

fn copy_tables(format: &Format, from: &Path, to: &mut Connection) -> Result<()> {
    let from = reading::connect_to_damaged(from)?;
    let version = schema::version(&from)?.min(format.newest());
    format.migrate(to, version)?;
    let to = to.transaction()?;
    for table in format.tables(version)?.iter().filter(|table| table.name != witness::TABLE) {
        // From both ends, to reach the rows on either side of a damaged page.
        for order in ["ASC", "DESC"] {
            unless_damaged(copy_rows(table, order, &from, &to))?;
        }
    }
    to.commit()
}

fn copy_rows(table: &Table, order: &str, from: &Connection, to: &Connection) -> Result<()> {
    let name = &table.name;
    let columns = table.columns.join(", ");
    let mut ids = from.prepare(&format!("SELECT rowid FROM {name} ORDER BY rowid {order}"))?;
    let mut select = from.prepare(&format!("SELECT {columns} FROM {name} WHERE rowid = ?"))?;
    let places = ", ?".repeat(table.columns.len());
    let mut insert =
        to.prepare(&format!("REPLACE INTO {name} (rowid, {columns}) VALUES (?{places})"))?;
    for id in ids.query_map([], |row| row.get(0))? {
        let id = id?;
        let copy = |row: &Row<'_>| {
            if table.has_checksums() && !checksum::is_intact(row)? {
                return Ok(());
            }
            let mut values = vec![ToSqlOutput::Owned(Value::Integer(id))];
            for column in 0..table.columns.len() {
                values.push(ToSqlOutput::Borrowed(row.get_ref(column)?));
            }
            match insert.execute(params_from_iter(values)) {
                // Without a checksum, a value of the wrong type is the sign of damage.
                Err(error) if is_misfit(&error) => Ok(()),
                result => result.map(drop),
            }
        };
        unless_damaged(select.query_row([id], copy))?;
    }
    Ok(())
}

fn is_misfit(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(rusqlite::ErrorCode::ConstraintViolation)
}
