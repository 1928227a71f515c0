//! An agent's own copy of the log, in its data folder.

use std::error::Error;
use std::fs::{File, TryLockError};
use std::io::{BufWriter, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tutela_core::log::{Entry, Follower, Learned, Ledger, Pauses};
use tutela_core::{Mark, Name};

use super::LinkError;
use crate::database;

const SCHEMA: &str = "
    CREATE TABLE entries (revision INTEGER PRIMARY KEY, entry TEXT NOT NULL) STRICT;
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;";

type Fallible<T> = Result<T, Box<dyn Error>>;

/// An agent's own copy of the log, and of who is paused.
pub struct LogCopy {
    folder: PathBuf,
    database: Connection,
    mark: Option<Mark>,
    pauses: Pauses,
    _lock: File,
}

fn placed(folder: &Path) -> impl Fn(Box<dyn Error>) -> LinkError + use<> {
    let folder = folder.to_owned();
    move |cause| LinkError::Folder { folder: folder.clone(), cause: cause.to_string() }
}

impl LogCopy {
    /// Opens or makes a data folder, and reads the log in it, if there is one.
    pub fn open(folder: &Path) -> Result<(Self, Option<(Ledger, Pauses)>), LinkError> {
        let open = || -> Fallible<_> {
            std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            let _lock = lock(folder)?;
            let database = database::open(&folder.join("agent.sqlite"), SCHEMA, true)?;
            let pauses = fact(&database, "pauses")?.unwrap_or_default();
            let ledger = read(&database)?;
            let mark = ledger.as_ref().map(Ledger::head);
            let copy = Self { folder: folder.to_owned(), database, mark, pauses, _lock };
            let stored = ledger.map(|ledger| (ledger, copy.pauses.clone()));
            Ok((copy, stored))
        };
        open().map_err(placed(folder))
    }

    pub(super) fn follower(&self) -> Follower {
        Follower::new(self.mark, self.pauses.clone())
    }

    /// Stores what is new, all or nothing.
    pub(super) fn store(&mut self, learned: &Learned) -> Result<(), LinkError> {
        let mut store = || -> Fallible<()> {
            let transaction = self.database.transaction()?;
            if learned.anew {
                set_aside(&transaction, &self.folder)?;
                transaction.execute("DELETE FROM entries", [])?;
            }
            for entry in &learned.entries {
                let row = (entry.mark.revision.0.cast_signed(), serde_json::to_string(entry)?);
                transaction.prepare_cached("INSERT INTO entries VALUES (?, ?)")?.execute(row)?;
            }
            set_fact(&transaction, "pauses", &learned.pauses)?;
            Ok(transaction.commit()?)
        };
        store().map_err(placed(&self.folder))?;
        self.mark = learned.entries.last().map(|entry| entry.mark).or(self.mark);
        self.pauses = learned.pauses.clone();
        Ok(())
    }

    /// The name that the hub last gave for the token with this hash.
    pub(super) fn identity(&self, token_hash: &str) -> Option<Name> {
        let (hash, name): (String, _) = fact(&self.database, "identity").ok()??;
        (hash == token_hash).then_some(name)?
    }

    pub(super) fn store_identity(&mut self, token_hash: &str, name: Option<&str>) -> Fallible<()> {
        set_fact(&self.database, "identity", &(token_hash, name))
    }
}

fn lock(folder: &Path) -> Fallible<File> {
    let file = File::create(folder.join("agent.lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err("another agent is using this folder; stop it, or give this one its own --data"
                .into())
        }
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn fact<T: DeserializeOwned>(database: &Connection, name: &str) -> Fallible<Option<T>> {
    let select = "SELECT value FROM facts WHERE name = ?";
    let text: Option<String> = database.query_row(select, [name], |row| row.get(0)).optional()?;
    Ok(text.map(|text| serde_json::from_str(&text)).transpose()?)
}

fn set_fact(database: &Connection, name: &str, value: &impl Serialize) -> Fallible<()> {
    database.execute("REPLACE INTO facts VALUES (?, ?)", (name, serde_json::to_string(value)?))?;
    Ok(())
}

fn read(database: &Connection) -> Fallible<Option<Ledger>> {
    let mut select = database.prepare("SELECT entry FROM entries ORDER BY revision")?;
    let mut ledger: Option<Ledger> = None;
    for text in select.query_map([], |row| row.get::<_, String>(0))? {
        let entry: Entry = serde_json::from_str(&text?)?;
        match &mut ledger {
            Some(ledger) => ledger.apply(&entry)?,
            None => ledger = Some(Ledger::read([&entry])?),
        }
    }
    Ok(ledger)
}

/// Writes the live lessons to a file that can be imported, before another log takes their place.
fn set_aside(database: &Connection, folder: &Path) -> Fallible<()> {
    let Some(ledger) = read(database)?.filter(|ledger| ledger.live().next().is_some()) else {
        return Ok(());
    };
    let Mark { revision, stamp } = ledger.head();
    let path = folder.join(format!("set-aside-{revision}-{stamp:016x}.jsonl"));
    let mut file = BufWriter::new(File::create(&path)?);
    for taught in ledger.live() {
        serde_json::to_writer(&mut file, &taught.lesson(ledger.task()))?;
        file.write_all(b"\n")?;
    }
    file.into_inner()?.sync_all()?;
    File::open(folder)?.sync_all()?;
    tracing::warn!(
        "the hub's log is not the one followed so far; to bring the old lessons back, run \
         `tutela lessons import {}`",
        path.display()
    );
    Ok(())
}
