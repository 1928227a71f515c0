//! A stored file that is open for writing.

use std::path::PathBuf;

use rusqlite::{Connection, TransactionBehavior};

use super::error::is_damage;
use super::witness::{Counts, Witness};
use super::{StoreError, StoreFile};

/// A stored file that is open for writing, in the newest format.
pub struct Database {
    file: StoreFile,
    connection: Connection,
}

impl StoreFile {
    /// Checks the file, and opens it for writing. A new one is made, and an older one upgraded.
    ///
    /// A commit waits for the disk if the file is to be `durable`.
    pub fn open(&self, durable: bool) -> Result<Database, StoreError> {
        if self.was_made() {
            self.check()?;
        }
        self.open_checked(durable)
    }

    /// As [`open`](Self::open), for a file that this process has already checked.
    pub fn open_checked(&self, durable: bool) -> Result<Database, StoreError> {
        let database =
            Database { file: self.clone(), connection: self.connect_to_newest(durable)? };
        database.witness(database.read(Counts::of)?);
        Ok(database)
    }

    /// Sets the file aside, and puts what is intact of it in its place, after `amend` has seen
    /// that. Returns the folder with the damaged file, unless there was none to keep.
    pub fn repair(
        &self,
        amend: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<Option<PathBuf>, StoreError> {
        let aside = self.replace_with_salvage(amend)?;
        self.open_checked(true)?;
        Ok(aside)
    }
}

impl Database {
    /// Reads, and names the file in any error.
    pub fn read<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        work(&self.connection).map_err(|cause| self.file.error(cause))
    }

    /// Commits all of `work`, or none.
    pub fn write<T>(
        &mut self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let (result, counts) = self.commit(work).map_err(|cause| self.write_error(cause))?;
        self.witness(counts);
        Ok(result)
    }

    fn commit<T>(
        &mut self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<(T, Counts)> {
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let changes = transaction.total_changes();
        let result = work(&transaction)?;
        if transaction.total_changes() != changes {
            transaction.prepare_cached("UPDATE counts SET writes = writes + 1")?.execute([])?;
        }
        let counts = Counts::of(&transaction)?;
        transaction.commit()?;
        Ok((result, counts))
    }

    /// Counting what is lost would read the whole file at each failed write, so that is left to
    /// the next start.
    fn write_error(&self, cause: rusqlite::Error) -> StoreError {
        let path = self.file.path().into();
        if !is_damage(&cause) {
            return StoreError::Sqlite(path, cause);
        }
        let loss = "This write was not saved, and a restart will tell what else is lost".into();
        StoreError::Damaged { path, cause: cause.to_string(), loss }
    }

    /// The commit stands even if this fails.
    fn witness(&self, counts: Counts) {
        let witness = Witness::of(self.file.path());
        if let Err(error) = witness.write(counts) {
            tracing::warn!("{} cannot be written: {error}", witness.0.display());
        }
    }

    /// Moves the write-ahead log into the file, so that the file is whole by itself. SQLite does
    /// that only when the last connection closes.
    pub fn checkpoint(&self) {
        if let Err(error) = self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)") {
            let path = self.file.path().display();
            tracing::warn!("the newest writes to {path} stay in its -wal file: {error}");
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.checkpoint();
    }
}
