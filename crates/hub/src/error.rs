//! Why the hub could not do what it was asked.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use tutela_core::log::{LogError, Refusal};
use tutela_core::recovery::RecoveryError;
use tutela_core::task::{Misfit, TaskChangeError};
use tutela_runtime::store::StoreError;

use crate::limits::MAX_STORED_MIB;

/// Why the hub could not do what it was asked. Each message holds its cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    NotNow(String),
    #[error("the task does not fit the lessons in {0}: {1}")]
    TaskChange(PathBuf, TaskChangeError),
    #[error("another hub is using {0}; stop it, or give this one another folder with --data")]
    Locked(PathBuf),
    #[error("{0} is in use; stop what listens there, or choose another port with --listen")]
    PortInUse(SocketAddr),
    #[error("cannot listen on {0}: {1}; choose another address with --listen")]
    Listen(SocketAddr, io::Error),
    #[error(transparent)]
    NewerFormat(StoreError),
    #[error(
        "a hub of an older version of Tutela is running in {0}, and nothing was changed; restart \
         it with this version, or run this command with the hub's own version"
    )]
    OlderHub(PathBuf),
    #[error("the certificate or key in {0} cannot be used: {1}")]
    Certificate(PathBuf, String),
    #[error("nothing was saved, because the hub cannot write ({0}); make room on its disk")]
    Unwritable(String),
    #[error(
        "{1}. Put a whole backup in the folder's place, or go on with what is intact: \
         `tutela repair --data {0}` sets the damaged files aside, and the hub can then take lost \
         entries of its log back from an agent"
    )]
    Damaged(PathBuf, String),
    #[error("{0}: {1}")]
    Database(PathBuf, rusqlite::Error),
    #[error("{0}: {1}")]
    File(PathBuf, io::Error),
    #[error(transparent)]
    Log(#[from] LogError),
    #[error(transparent)]
    Bus(#[from] tutela_runtime::nats::BusError),
    #[error(
        "nothing was imported, because the hub would hold more than its limit of {MAX_STORED_MIB} \
         MiB of pictures and context; import fewer or smaller pictures, or undo lessons first"
    )]
    PicturesFull,
    #[error("this token was revoked, so nothing was saved")]
    Revoked,
    #[error("the hub has stopped")]
    Stopped,
}

impl Error {
    /// Why a write failed.
    pub(crate) fn unwritable(error: StoreError) -> Self {
        match error {
            StoreError::Sqlite(_, cause) => Self::Unwritable(cause.to_string()),
            StoreError::File(_, cause) => Self::Unwritable(cause.to_string()),
            StoreError::Damaged { .. } | StoreError::Newer { .. } => error.into(),
        }
    }

    /// Whether the cause is what the user gave, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        !matches!(
            self,
            Self::Unwritable(_)
                | Self::Damaged(..)
                | Self::Database(..)
                | Self::File(..)
                | Self::Log(_)
                | Self::Stopped
        )
    }
}

impl From<Misfit> for Error {
    fn from(misfit: Misfit) -> Self {
        Self::Refused(misfit.into())
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Newer { .. } => Self::NewerFormat(error),
            StoreError::Damaged { ref path, .. } => {
                Self::Damaged(path.parent().unwrap_or(path).into(), error.to_string())
            }
            StoreError::Sqlite(path, cause) => Self::Database(path, cause),
            StoreError::File(path, cause) => Self::File(path, cause),
        }
    }
}

impl From<actix::MailboxError> for Error {
    fn from(_: actix::MailboxError) -> Self {
        Self::Stopped
    }
}

impl From<RecoveryError> for Error {
    fn from(error: RecoveryError) -> Self {
        match error {
            RecoveryError::NoGap(_) => Self::NotFound(error.to_string()),
            RecoveryError::Gone | RecoveryError::NoHolder | RecoveryError::Superseded => {
                Self::NotNow(error.to_string())
            }
            _ => Self::Invalid(error.to_string()),
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::Stopped
    }
}

/// Names the file that an error is about.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::File(path.into(), cause))
    }
}
