//! The log's table, which a hub and an agent store alike.
//!
//! Each row repeats the checksum of the row before it, and the database counts the rows. So no
//! entry can be changed, dropped or taken from another log unnoticed.

use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use tutela_core::Revision;
use tutela_core::log::{Entry, LogState};

use super::error::damage;
use super::witness::Counts;
use super::{checksum, from_json, to_json};

/// The end of a chain of rows.
#[derive(Default)]
struct Chain {
    length: i64,
    checksum: u32,
}

impl Chain {
    fn of(database: &Connection) -> Result<Self> {
        let last = "SELECT revision + 1, checksum FROM log ORDER BY revision DESC LIMIT 1";
        let chain = |row: &Row<'_>| Ok(Self { length: row.get(0)?, checksum: row.get(1)? });
        Ok(database.prepare_cached(last)?.query_row([], chain).optional()?.unwrap_or_default())
    }

    fn write(&mut self, database: &Connection, revision: i64, json: &str) -> Result<()> {
        let values = params![revision, json, self.checksum];
        let checksum = checksum::of_values(values)?;
        checksum::put_with(database, "REPLACE INTO log", values, checksum)?;
        *self = Self { length: revision + 1, checksum };
        Ok(())
    }

    /// Gives `take` the text of each entry, and stops at the first that is damaged or not taken.
    fn follow(
        &mut self,
        database: &Connection,
        mut take: impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let mut select = database.prepare("SELECT * FROM log ORDER BY revision")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let is_next = row.get(0) == Ok(self.length) && row.get(2) == Ok(self.checksum);
            if !is_next || !checksum::is_intact(row)? {
                return Err(damage(format!("entry {} is missing or changed", self.length)));
            }
            take(row.get_ref(1)?.as_str()?)?;
            *self = Self { length: self.length + 1, checksum: row.get(3)? };
        }
        Ok(())
    }
}

fn set_length(database: &Connection, length: i64) -> Result<()> {
    database.prepare_cached("UPDATE counts SET entries = ?")?.execute([length]).map(drop)
}

/// Adds entries, which must come straight after the last one stored.
pub fn append<'a>(
    database: &Connection,
    entries: impl IntoIterator<Item = &'a Entry>,
) -> Result<()> {
    let mut chain = Chain::of(database)?;
    for entry in entries {
        let revision = entry.mark.revision.0.cast_signed();
        if revision != chain.length {
            return Err(damage(format!("it has {} entries, and not {revision}", chain.length)));
        }
        chain.write(database, revision, &to_json(entry))?;
    }
    set_length(database, chain.length)
}

/// Removes the entries from the revision `length` on.
pub fn truncate(database: &Connection, length: i64) -> Result<()> {
    // Two ranges, since SQLite reads every row to answer a `NOT BETWEEN`.
    database.execute("DELETE FROM log WHERE revision < 0", [])?;
    database.execute("DELETE FROM log WHERE revision >= ?", [length])?;
    set_length(database, length)
}

/// Gives `take` the log in stretches of up to `most` entries. An error from it means that the log
/// makes no sense.
pub fn read<E: ToString>(
    database: &Connection,
    most: usize,
    mut take: impl FnMut(&[Entry]) -> Result<(), E>,
) -> Result<()> {
    let mut stretch = Vec::new();
    Chain::default().follow(database, |json| {
        if stretch.len() == most {
            take(&stretch).map_err(damage)?;
            stretch.clear();
        }
        stretch.push(from_json(json)?);
        Ok(())
    })?;
    if stretch.is_empty() { Ok(()) } else { take(&stretch).map_err(damage) }
}

/// Up to `limit` entries, starting with the one at `from`.
pub fn stretch(database: &Connection, from: Revision, limit: usize) -> Result<Vec<Entry>> {
    let select = "SELECT * FROM log WHERE revision >= ? ORDER BY revision LIMIT ?";
    let bounds = [i64::try_from(from.0), i64::try_from(limit)].map(|n| n.unwrap_or(i64::MAX));
    let entry = |row: &Row<'_>| match checksum::is_intact(row)? {
        true => from_json(row.get_ref(1)?.as_str()?),
        false => Err(damage("an entry is changed")),
    };
    database.prepare_cached(select)?.query_map(bounds, entry)?.collect()
}

fn add_up(log_state: &mut Option<LogState>, json: &str) -> Result<()> {
    let entry: Entry = from_json(json)?;
    match log_state {
        Some(log_state) => log_state.apply(&entry).map_err(damage)?,
        None => *log_state = Some(LogState::read([&entry]).map_err(damage)?),
    }
    Ok(())
}

/// What the log adds up to, unless it is empty.
pub fn log_state(database: &Connection) -> Result<Option<LogState>> {
    let mut log_state = None;
    Chain::default().follow(database, |json| add_up(&mut log_state, json))?;
    Ok(log_state)
}

/// The newest entry that set the task.
pub fn last_task(database: &Connection) -> Result<Option<Entry>> {
    let select = "SELECT entry FROM log WHERE entry ->> '$.change.task' IS NOT NULL \
                  ORDER BY revision DESC LIMIT 1";
    database.query_row(select, [], |row| from_json(row.get_ref(0)?.as_str()?)).optional()
}

/// How many entries come before the first that is damaged or makes no sense.
pub(super) fn count_intact(database: &Connection) -> i64 {
    let mut chain = Chain::default();
    let mut log_state = None;
    chain.follow(database, |json| add_up(&mut log_state, json)).ok();
    chain.length
}

/// Fails unless the chain is whole, to its end.
pub(super) fn check(database: &Connection) -> Result<()> {
    let mut chain = Chain::default();
    chain.follow(database, |_| Ok(()))?;
    let written = Counts::of(database)?.entries;
    if chain.length != written {
        return Err(damage(format!("it has {} entries, and {written} were written", chain.length)));
    }
    Ok(())
}

/// Chains the rows of a table that has only revisions and entries.
pub(super) fn add_chain(database: &Connection) -> Result<()> {
    database.execute_batch(
        "ALTER TABLE log ADD previous INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE log ADD checksum INTEGER NOT NULL DEFAULT 0;",
    )?;
    let mut select = database.prepare("SELECT entry FROM log WHERE revision = ?")?;
    let mut chain = Chain::default();
    for revision in checksum::row_ids(database, "log")? {
        let json: String = select.query_row([revision], |row| row.get(0))?;
        chain.write(database, revision, &json)?;
    }
    set_length(database, chain.length)
}
