//! What a host and a hub say to each other about entries that the hub lacks. Any message may be
//! lost, doubled or late, so each reply repeats what it answers.

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::EntryCounts;
use crate::log::{Entry, Scope};
use crate::{EntryId, Revision};

/// The most marks in a probe, and the most entries in a reply.
pub(super) const STRETCH: usize = 256;

/// A host's word that it holds entries which the hub lacks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// The oldest of them.
    pub first: EntryId,
    /// The newest, which is the host's newest too.
    pub head: EntryId,
    /// What they hold.
    pub counts: EntryCounts,
    /// A hash of the last task that they set, if they set any.
    pub task: Option<u64>,
}

pub(super) fn task_hash(source: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(source.as_bytes());
    hasher.finish()
}

/// From a host to the hub.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FromHost {
    /// Asks which of these consecutive entries the hub has, or has settled.
    Probe(Vec<EntryId>),
    /// Repeated with each heartbeat until the owner has chosen.
    Offer(Offer),
    /// The reply to [`FromHub::Send`].
    Entries {
        /// The next few.
        entries: Vec<Arc<Entry>>,
        /// With the last of them, whom the host's own log has paused.
        paused: Vec<Scope>,
        /// With the last of them, the task that the first was written under. The hub may have
        /// settled the entry that set it, and so not have it.
        task: Option<String>,
    },
    /// Asks whether a resume has lifted any of the host's foreign pauses.
    Holding {
        /// The newest entry that the host uses.
        kept: EntryId,
        /// Each pause, and the entry as of which it holds.
        pauses: Vec<(Scope, EntryId)>,
    },
    /// The host was told that these entries take something back, and has not fetched them.
    Awaiting(Vec<EntryId>),
}

/// From the hub to a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FromHub {
    /// The reply to a probe.
    Known {
        /// The probe's last mark.
        last: EntryId,
        /// The newest of its entries that the hub has or has settled.
        newest: Option<Revision>,
        /// The entry that settled that one, if the hub does not have it.
        settled_by: Option<EntryId>,
        /// In that case, the earliest revision at which the two logs may have parted.
        parted: Option<Revision>,
    },
    /// The offer that starts with this entry is out of date, since the owner has settled it.
    Recount(EntryId),
    /// Asks for offered entries from this revision on. The owner has chosen.
    Send(Revision),
    /// The reply to [`FromHost::Awaiting`].
    Accounted {
        /// Those that the hub has, or that its owner has discarded unseen.
        entries: Vec<EntryId>,
        /// Those that an agent has sent, and the owner has chosen about. What they did may now be
        /// in the hub's log, so that counts only for a host that follows it.
        settled: Vec<EntryId>,
        /// The hub's newest revision. A batch with this head says whether robots may go on.
        head: Revision,
    },
    /// The reply to [`FromHost::Holding`].
    Pauses {
        /// Those that a resume has lifted.
        lifted: Vec<(Scope, EntryId)>,
        /// Those from another log. They hold from `head` on.
        unknown: Vec<(Scope, EntryId)>,
        /// The hub's newest entry.
        head: EntryId,
    },
}
