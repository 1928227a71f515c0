//! A stored file that is open for writing.

use rusqlite::{Connection, TransactionBehavior};

use super::error::is_damage;
use super::witness::{Counts, Witness};
use super::{StoreError, StoreFile};

/// A stored file that is open for writing, in the newest format.
pub struct Database {
    file: StoreFile,
    connection: Connection,
}

impl Database {
    pub(super) fn new(file: StoreFile, connection: Connection) -> Result<Self, StoreError> {
        let database = Self { file, connection };
        database.witness(database.read(Counts::of)?);
        Ok(database)
    }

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
