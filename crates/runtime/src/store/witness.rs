//! Noticing lost writes.
//!
//! SQLite takes a damaged write-ahead log for one that a crash cut short, and silently drops its
//! end. So each database counts its writes, and a small file beside it repeats the count.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Result};

pub(super) const TABLE: &str = "counts";
pub(super) const SCHEMA: &str = "
    CREATE TABLE counts (writes INTEGER NOT NULL, entries INTEGER NOT NULL) STRICT;
    INSERT INTO counts VALUES (0, 0);";

/// How far a database has got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Counts {
    /// The transactions that have changed it.
    pub writes: i64,
    /// The length of its log, if it has one.
    pub entries: i64,
}

impl Counts {
    pub fn of(database: &Connection) -> Result<Self> {
        let mut select = database.prepare_cached("SELECT writes, entries FROM counts")?;
        select.query_row([], |row| Ok(Self { writes: row.get(0)?, entries: row.get(1)? }))
    }

    /// Always of one length, so that rewriting it needs no room on the disk.
    fn line(self) -> String {
        let counts = format!("{:020} {:020}", self.writes, self.entries);
        format!("{counts} {:08x}\n", crc32fast::hash(counts.as_bytes()))
    }
}

/// The file that repeats a database's counts.
pub(super) struct Witness(pub PathBuf);

impl Witness {
    pub fn of(database: &Path) -> Self {
        Self(database.with_extension("witness"))
    }

    /// A witness that is missing or garbled says nothing, and the database's own checks decide.
    pub fn read(&self) -> Option<Counts> {
        let line = fs::read_to_string(&self.0).ok()?;
        let mut numbers = line.split(' ').map(str::parse);
        let counts = Counts { writes: numbers.next()?.ok()?, entries: numbers.next()?.ok()? };
        (counts.line() == line).then_some(counts)
    }

    /// Call this only after the commit. It does not wait for the disk: after a power cut the
    /// witness may be behind its database, which is harmless, but it is never ahead.
    pub fn write(&self, counts: Counts) -> io::Result<File> {
        let file = File::options().create(true).write(true).truncate(false).open(&self.0)?;
        file.write_all_at(counts.line().as_bytes(), 0)?;
        Ok(file)
    }
}
