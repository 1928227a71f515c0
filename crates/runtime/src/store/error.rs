//! Why a stored file cannot be used.

use std::io;
use std::path::PathBuf;

use rusqlite::{ErrorCode, ffi};

/// Why a stored file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// A later version of Tutela wrote it.
    #[error(
        "{path} has format {found}, and this version of Tutela reads formats up to {known}. \
         Nothing is lost: use the newer version that wrote it"
    )]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its format.
        found: u32,
        /// The newest format that this version knows.
        known: u32,
    },
    /// It does not hold what was written to it.
    #[error("{path} is damaged: {cause}. {loss}")]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
        /// What is lost, as a sentence without its full stop.
        loss: String,
    },
    /// SQLite could not reach the file or write to it.
    #[error("{0}: {1}")]
    Sqlite(PathBuf, rusqlite::Error),
    /// The system could not.
    #[error("{0}: {1}")]
    File(PathBuf, io::Error),
}

/// Reports damage that our own checks found in the way that SQLite reports what it finds.
pub(super) fn damage(cause: impl ToString) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(cause.to_string()))
}

/// Whether the fault is in what the file holds, and not in the disk or the machine.
pub(super) fn is_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
    matches!(error.sqlite_error_code(), None | Some(DatabaseCorrupt | NotADatabase | Unknown))
}
