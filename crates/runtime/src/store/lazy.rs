//! An agent's file, which it must be able to do without writing to.

use rusqlite::Connection;

use super::{Database, StoreError, StoreFile};

/// A file that is read once, and opened for writing when there is something to write. If the disk
/// is full or read-only then, the next write tries again.
pub(crate) struct LazyDatabase {
    file: StoreFile,
    database: Option<Database>,
}

impl LazyDatabase {
    pub fn new(file: StoreFile) -> Self {
        Self { file, database: None }
    }

    pub fn file(&self) -> &StoreFile {
        &self.file
    }

    /// Checks the file and reads it, if there is one. Call this before any write.
    ///
    /// A damaged file is set aside. What `amend` leaves of its intact rows is read in its place.
    pub fn load<T: Default>(
        &self,
        read: impl Fn(&Connection) -> rusqlite::Result<T>,
        amend: impl FnOnce(&Connection) -> rusqlite::Result<()>,
        what_follows: &str,
    ) -> Result<T, StoreError> {
        if !self.file.was_made() {
            return Ok(T::default());
        }
        let (path, cause) = match self.file.read(&read) {
            Err(StoreError::Damaged { path, cause, .. }) => (path, cause),
            result => return result,
        };
        match self.file.repair(amend) {
            Ok(aside) => {
                let aside = aside.unwrap_or_default();
                tracing::warn!(
                    "{} is damaged: {cause}. It is set aside in {}. {what_follows}",
                    path.display(),
                    aside.display()
                );
                self.file.read(read)
            }
            Err(error) => {
                let loss = format!(
                    "It cannot be set aside ({error}). Make the disk writable and make room on it, \
                     or give the agent another folder with --data. {what_follows}"
                );
                Err(StoreError::Damaged { path, cause, loss })
            }
        }
    }

    pub fn open(&mut self) -> Result<&mut Database, StoreError> {
        let database = match self.database.take() {
            Some(database) => database,
            None => self.file.open_checked(true)?,
        };
        Ok(self.database.insert(database))
    }

    pub fn close(&mut self) {
        self.database = None;
    }
}
