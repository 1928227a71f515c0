//! The message in which a hub sends its log.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Entry, EntryId, Pauses, Revision, Withdrawn};

/// A stretch of the hub's log. One without entries is a heartbeat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// The entry before the first of `entries`, or `None` if they start the log.
    pub after: Option<EntryId>,
    /// Consecutive entries.
    pub entries: Vec<Arc<Entry>>,
    /// The last entry of the hub's newest whole write.
    pub head: EntryId,
    /// Who is paused as of `head`, so that a pause waits for no backlog and no disk.
    pub pauses: Pauses,
    /// What was taken back, so that this too waits for no backlog and no disk.
    pub withdrawn: Withdrawn,
    /// Whether the hub knows that it has lost something which robots must not go on without.
    pub loss: KnownLoss,
    /// The mark that a fetch asked to go on from, if the hub's log has no such entry.
    pub unknown: Option<EntryId>,
}

/// A hub's word on whether another log holds an undo, a replacement or a pause that its own lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KnownLoss {
    /// Grows with each change, so that a late batch cannot undo a newer one's word.
    pub version: u64,
    /// Where the longest such log ends, if there is one.
    pub ends_at: Option<Revision>,
}
