//! The `Store` actor: the log on disk.

use std::fs::File;

use actix::{Actor, Context, Handler, Message};
use tutela_core::log::Entry;
use tutela_runtime::store::{Database, entries};

use crate::error::Error;
use crate::http::Credential;

/// How many entries are read at a time.
const ENTRIES_PER_READ: usize = 8192;

/// The log's file.
pub struct LogFile(pub Database);

impl LogFile {
    /// Gives `take` the whole log as of now, a stretch at a time. An error from it is damage.
    pub fn read(&self, take: impl FnMut(&[Entry]) -> Result<(), Error>) -> Result<(), Error> {
        Ok(self.0.read(|database| entries::read(database, ENTRIES_PER_READ, take))?)
    }

    /// Commits all of `entries`, or none.
    pub fn append(&mut self, entries: &[Entry]) -> Result<(), Error> {
        self.append_as(None, entries)
    }

    /// As [`append`](Self::append), unless the writer's token is revoked by the time all is ready.
    fn append_as(&mut self, writer: Option<&Credential>, entries: &[Entry]) -> Result<(), Error> {
        let mut allowed = Ok(());
        let written = self.0.write(|database| {
            entries::append(database, entries)?;
            allowed = writer.map_or(Ok(()), Credential::check);
            // Any error rolls the transaction back.
            if allowed.is_ok() { Ok(()) } else { Err(rusqlite::Error::InvalidQuery) }
        });
        allowed.and(written.map_err(Error::unwritable))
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
pub struct Commit(pub Box<dyn Iterator<Item = Entry> + Send>, pub Option<Credential>);

impl Handler<Commit> for Store {
    type Result = Result<Vec<Entry>, Error>;

    fn handle(&mut self, Commit(entries, writer): Commit, _: &mut Context<Self>) -> Self::Result {
        let (log, _) = self.open.as_mut().ok_or(Error::Stopped)?;
        let entries: Vec<_> = entries.collect();
        log.append_as(writer.as_ref(), &entries).map(|()| entries)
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
