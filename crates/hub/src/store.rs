//! The `Store` actor: the log on disk.

use std::fs::File;
use std::path::{Path, PathBuf};

use actix::{Actor, Context, Handler, Message};
use rusqlite::{Connection, OptionalExtension};
use tutela_core::log::Entry;

use crate::database;
use crate::error::{At, Error};

const SCHEMA: &str = "CREATE TABLE log (revision INTEGER PRIMARY KEY, entry TEXT NOT NULL) STRICT";

/// How many entries are read at a time.
const ENTRIES_PER_READ: usize = 8192;

/// The log's file.
pub struct LogFile {
    pub path: PathBuf,
    pub connection: Connection,
}

impl LogFile {
    pub fn open(path: &Path, durable: bool) -> Result<Self, Error> {
        Ok(Self { path: path.into(), connection: database::open(path, SCHEMA, durable)? })
    }

    /// Gives `take` the whole log as of now, a stretch at a time.
    pub fn read(&self, mut take: impl FnMut(&[Entry]) -> Result<(), Error>) -> Result<(), Error> {
        let select = self.connection.prepare("SELECT entry FROM log ORDER BY revision");
        let mut select = select.at(&self.path)?;
        let mut rows = select.query_map([], |row| row.get::<_, String>(0)).at(&self.path)?;
        loop {
            let stretch = rows.by_ref().take(ENTRIES_PER_READ);
            let entries = stretch.map(|json| self.entry(&json.at(&self.path)?));
            let entries = entries.collect::<Result<Vec<_>, _>>()?;
            if entries.is_empty() {
                return Ok(());
            }
            take(&entries)?;
        }
    }

    /// The newest entry that set the task.
    pub fn last_task(&self) -> Result<Option<Entry>, Error> {
        let select = "SELECT entry FROM log WHERE entry ->> '$.change.task' IS NOT NULL \
                      ORDER BY revision DESC LIMIT 1";
        let json = self.connection.query_row(select, [], |row| row.get::<_, String>(0));
        json.optional().at(&self.path)?.map(|json| self.entry(&json)).transpose()
    }

    fn entry(&self, json: &str) -> Result<Entry, Error> {
        serde_json::from_str(json).map_err(|it| Error::Damaged(self.path.clone(), it.to_string()))
    }

    /// Commits all of `entries`, or none.
    pub fn append(&mut self, entries: &[Entry]) -> Result<(), Error> {
        self.insert(entries).map_err(|cause| Error::Unwritable(cause.to_string()))
    }

    fn insert(&mut self, entries: &[Entry]) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        let mut insert = transaction.prepare_cached("INSERT INTO log VALUES (?1, ?2)")?;
        for entry in entries {
            let json = serde_json::to_string(entry).expect("entries hold nothing that JSON cannot");
            insert.execute((entry.mark.revision.0.cast_signed(), json))?;
        }
        drop(insert);
        transaction.commit()
    }
}

/// The log's one writer. It has a thread of its own, so nobody else waits for the disk.
pub struct Store {
    /// The file, and the folder's lock. `None` once closed.
    open: Option<(LogFile, File)>,
}

impl Store {
    pub fn new(log: LogFile, lock: File) -> Self {
        Self { open: Some((log, lock)) }
    }
}

impl Actor for Store {
    type Context = Context<Self>;
}

/// Commits entries, and gives them back.
#[derive(Message)]
#[rtype(result = "Result<Vec<Entry>, Error>")]
pub struct Commit(pub Box<dyn Iterator<Item = Entry> + Send>);

impl Handler<Commit> for Store {
    type Result = Result<Vec<Entry>, Error>;

    fn handle(&mut self, Commit(entries): Commit, _: &mut Context<Self>) -> Self::Result {
        let (log, _) = self.open.as_mut().ok_or(Error::Stopped)?;
        let entries: Vec<_> = entries.collect();
        log.append(&entries).map(|()| entries)
    }
}

/// Closes the file, and frees the folder for another hub.
#[derive(Message)]
#[rtype(result = "()")]
pub struct Close;

impl Handler<Close> for Store {
    type Result = ();

    fn handle(&mut self, _: Close, _: &mut Context<Self>) {
        self.open = None;
    }
}
