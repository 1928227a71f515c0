//! Where a link keeps the log.

use std::sync::Arc;

use tutela_core::Revision;
use tutela_core::log::{Entry, Learned};
use tutela_core::recovery::{LogStore, MemoryLog};

use super::LinkError;
use crate::store::LogCopy;

/// Where a link keeps the log, so that it can offer it to a hub that has lost some.
pub(super) enum Storage {
    /// In an agent's data folder.
    Copy(Box<LogCopy>),
    /// In memory, for a simulation whose hub is another process.
    Memory(MemoryLog),
    /// Nowhere. A hub in the same process cannot come back with another log.
    Nowhere,
}

impl Storage {
    pub fn copy(&mut self) -> Option<&mut LogCopy> {
        match self {
            Self::Copy(copy) => Some(copy),
            Self::Memory(_) | Self::Nowhere => None,
        }
    }
}

impl LogStore for Storage {
    type Error = LinkError;

    fn store(&mut self, learned: &Learned) -> Result<(), LinkError> {
        match self {
            Self::Copy(copy) => Ok(copy.store(learned)?),
            Self::Memory(log) => log.store(learned).map_err(|never| match never {}),
            Self::Nowhere => Ok(()),
        }
    }

    fn read(&mut self, from: Revision, limit: usize) -> Result<Vec<Arc<Entry>>, LinkError> {
        match self {
            Self::Copy(copy) => Ok(copy.read(from, limit)?),
            Self::Memory(log) => log.read(from, limit).map_err(|never| match never {}),
            Self::Nowhere => Ok(Vec::new()),
        }
    }
}
