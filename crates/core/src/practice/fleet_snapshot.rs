//! The fleet's table of a pooled role, as it is sent and stored.

use serde::{Deserialize, Serialize};

use super::QSnapshot;
use crate::{EntryId, Revision};

/// The fleet's table at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FleetSnapshot {
    /// The last entry about practice that it knows of, which ties it to one log.
    pub changed: EntryId,
    /// The table. Its `practised` is the sum over the shares.
    pub table: QSnapshot,
}

/// Orders the fleet's tables of one role, under one log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PoolVersion {
    /// The last entry about practice that it knows of.
    pub changed: Revision,
    /// How many trials it counts.
    pub trials: u64,
}

impl FleetSnapshot {
    /// Its place among the role's tables.
    pub fn version(&self) -> PoolVersion {
        PoolVersion { changed: self.changed.revision, trials: self.table.practised }
    }
}
