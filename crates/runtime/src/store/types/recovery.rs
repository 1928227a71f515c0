//! Revocations, settlements and foreign pauses, as stored.

use serde::{Deserialize, Serialize};
use tutela_core::log::{Choice, ForeignPauses, Revocation, Settlement};
use tutela_core::{EntryId, Name, Revision};

use super::Storable;
use super::entry_id::StoredEntryId;

#[derive(Serialize, Deserialize)]
pub struct StoredRevocation {
    name: Name,
    hash: [u8; 32],
}

#[derive(Serialize, Deserialize)]
pub struct StoredSettlement {
    is_taken_back: bool,
    from: u64,
    stamps: Vec<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unfetched: Option<StoredEntryId>,
}

/// Whom each is for, the entry as of which it holds, and whether it is carried.
pub type StoredForeignPauses = Vec<(Option<Name>, StoredEntryId, bool)>;

impl Storable for Revocation {
    type Stored = StoredRevocation;

    fn to_stored(&self) -> StoredRevocation {
        let Self { name, hash } = self;
        StoredRevocation { name: name.clone(), hash: *hash }
    }

    fn from_stored(StoredRevocation { name, hash }: StoredRevocation) -> Self {
        Self { name, hash }
    }
}

impl Storable for Settlement {
    type Stored = StoredSettlement;

    fn to_stored(&self) -> StoredSettlement {
        let Self { choice, from, stamps, unfetched } = self;
        let unfetched = unfetched.as_ref().map(EntryId::to_stored);
        let is_taken_back = *choice == Choice::TakeBack;
        StoredSettlement { is_taken_back, from: from.0, stamps: stamps.clone(), unfetched }
    }

    fn from_stored(
        StoredSettlement { is_taken_back, from, stamps, unfetched }: StoredSettlement,
    ) -> Self {
        let choice = if is_taken_back { Choice::TakeBack } else { Choice::Discard };
        Self {
            choice,
            from: Revision(from),
            stamps,
            unfetched: unfetched.map(EntryId::from_stored),
        }
    }
}

impl Storable for ForeignPauses {
    type Stored = StoredForeignPauses;

    fn to_stored(&self) -> StoredForeignPauses {
        let pauses = self.list().iter();
        pauses
            .map(|(scope, since)| (scope.clone(), since.to_stored(), self.is_carried(scope)))
            .collect()
    }

    fn from_stored(stored: StoredForeignPauses) -> Self {
        let mut pauses = Self::default();
        for (scope, since, is_carried) in stored {
            let since = EntryId::from_stored(since);
            if is_carried { pauses.carry(scope, since) } else { pauses.insert(scope, since) }
        }
        pauses
    }
}
