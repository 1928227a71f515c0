//! The log on disk.

use tutela_core::log::Entry;
use tutela_runtime::store::{Database, entries};

use crate::Error;
use crate::auth::Credential;

/// How many entries are read at a time.
const ENTRIES_PER_READ: usize = 8192;

/// The log's file.
pub struct LogFile(pub Database);

impl LogFile {
    /// Gives `take` the whole log as of now, a stretch at a time. An error from it is damage.
    pub fn read(&self, take: impl FnMut(&[Entry]) -> Result<(), Error>) -> Result<(), Error> {
        Ok(self.0.read(|database| entries::read(database, ENTRIES_PER_READ, take))?)
    }

    /// Commits all of `entries`, or none if the writer's token is revoked by the time all is ready.
    pub fn append(&mut self, entries: &[Entry], writer: Option<&Credential>) -> Result<(), Error> {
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
