//! A file's format: the steps that build its tables, and the check that a file matches them.

use rusqlite::{Connection, Result};

use super::error::damage;
use super::{checksum, entries};

/// Takes a database from one version of its format to the next.
pub(super) type Step = fn(&Connection) -> Result<()>;

/// One kind of file, in all its versions.
#[derive(Debug)]
pub struct Format {
    /// The file's name in its folder.
    pub name: &'static str,
    /// Version N is what the first N steps make of an empty database.
    pub(super) steps: &'static [Step],
    pub(super) contents: Contents,
}

/// What a file holds, and so what damage to it loses.
#[derive(Debug, PartialEq)]
pub(super) enum Contents {
    /// The table of [`entries`].
    Log,
    /// Rows that stand alone, described for the user.
    Rows(&'static str),
}

pub(super) struct Table {
    pub name: String,
    pub columns: Vec<String>,
}

impl Table {
    pub fn has_checksums(&self) -> bool {
        self.columns.last().is_some_and(|column| column == checksum::COLUMN)
    }
}

/// The version of the format that a database is in.
pub(super) fn version(database: &Connection) -> Result<u32> {
    database.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn columns(database: &Connection, table: &str) -> Result<Vec<String>> {
    let mut select = database.prepare("SELECT name FROM pragma_table_info(?) ORDER BY cid")?;
    select.query_map([table], |row| row.get(0))?.collect()
}

impl Format {
    /// The version that is written.
    pub fn newest(&self) -> u32 {
        self.steps.len() as u32
    }

    /// Takes all the steps up to `target`, or none.
    pub(super) fn migrate(&self, database: &mut Connection, target: u32) -> Result<()> {
        let transaction =
            database.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
        let done = version(&transaction)?;
        for step in self.steps.iter().take(target as usize).skip(done as usize) {
            step(&transaction)?;
        }
        transaction.pragma_update(None, "user_version", target.max(done))?;
        transaction.commit()
    }

    /// The tables that a file of this version has.
    pub(super) fn tables(&self, version: u32) -> Result<Vec<Table>> {
        let mut model = Connection::open_in_memory()?;
        self.migrate(&mut model, version)?;
        let names =
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'sqlite_sequence'";
        let mut select = model.prepare(names)?;
        let tables = select.query_and_then([], |row| {
            let name: String = row.get(0)?;
            Ok(Table { columns: columns(&model, &name)?, name })
        })?;
        tables.collect()
    }

    /// Reads every page and row, and fails on the first that is not as it was written.
    pub(super) fn check(&self, database: &Connection, version: u32) -> Result<()> {
        let verdict: String =
            database.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            let finding = verdict.lines().last().unwrap_or_default();
            return Err(damage(format!("SQLite reports \"{finding}\"")));
        }
        for table in self.tables(version)? {
            check_table(database, &table)?;
        }
        if self.contents == Contents::Log && version == self.newest() {
            entries::check(database)?;
        }
        Ok(())
    }
}

fn check_table(database: &Connection, table: &Table) -> Result<()> {
    let name = &table.name;
    if columns(database, name)? != table.columns {
        return Err(damage(format!("its table `{name}` is missing or has other columns")));
    }
    if !table.has_checksums() {
        return Ok(());
    }
    let mut select = database.prepare(&format!("SELECT * FROM {name}"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        if !checksum::is_intact(row)? {
            return Err(damage(format!("a row of its table `{name}` does not match its checksum")));
        }
    }
    Ok(())
}
