//! The fleet's table of a pooled role, as it is sent and stored.

use serde::{Deserialize, Serialize};

use super::QSnapshot;
use crate::{EntryId, Revision};

/// The fleet's table at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FleetSnapshot {
    /// The last entry about practice or the task that it knows of, which ties it to one log.
    pub changed: EntryId,
    /// The number under which the hub recorded the last trial that it knows of.
    pub last_trial: i64,
    /// The table. Its `practised` is the sum over the shares, and it is provisional while it lacks a
    /// share that is being relearned.
    pub table: QSnapshot,
}

/// Orders the fleet's tables of one role, under one log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PoolVersion {
    /// The last entry that it knows of.
    pub changed: Revision,
    /// The last trial that it knows of.
    pub last_trial: i64,
    /// Whether it has every share.
    pub is_whole: bool,
}

impl FleetSnapshot {
    /// Its place among the role's tables.
    pub fn version(&self) -> PoolVersion {
        PoolVersion {
            changed: self.changed.revision,
            last_trial: self.last_trial,
            is_whole: !self.table.is_provisional,
        }
    }
}
