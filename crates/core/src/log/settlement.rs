//! The kinds of entry that outlast a restore.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{EntryId, Name, Revision};

/// More stamps are split among several entries, so that each fits in a message.
const MOST_STAMPS: usize = 16_384;

/// What the owner does with entries that the hub lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = RecoveryChoice)]
pub enum Choice {
    /// Add what they did to the hub's log.
    TakeBack,
    /// Go on without them.
    Discard,
}

/// The owner's choice about consecutive entries of another log. A host whose newest entry is one
/// of them may leave that log for this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settlement {
    /// What became of them.
    pub choice: Choice,
    /// The revision of the first, in its own log.
    pub from: Revision,
    /// The stamp of each.
    pub stamps: Vec<i64>,
    /// The newest of them, if no agent was there to send them. There are no stamps then: robots
    /// stop waiting for these entries, and an agent that turns up with them is still reported.
    pub unfetched: Option<EntryId>,
}

impl Settlement {
    /// Whether `mark` is one of its entries.
    pub fn covers(&self, mark: EntryId) -> bool {
        let position = mark.revision.0.checked_sub(self.from.0);
        position.and_then(|position| self.stamps.get(usize::try_from(position).ok()?))
            == Some(&mark.stamp)
    }

    /// The same in parts, each small enough for one entry.
    pub(crate) fn parts(&self) -> Vec<Self> {
        let parts = self.stamps.chunks(MOST_STAMPS).enumerate().map(|(number, stamps)| {
            let from = Revision(self.from.0 + (number * MOST_STAMPS) as u64);
            Self { choice: self.choice, from, stamps: stamps.into(), unfetched: None }
        });
        let unfetched = self.unfetched.map(|_| self.clone());
        parts.chain(unfetched).collect()
    }
}

/// A token that opens nothing any more. It is in the log so that every agent's copy has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revocation {
    /// Whose it was.
    pub name: Name,
    /// The SHA-256 of its secret, which does not give the secret away.
    pub hash: [u8; 32],
}
