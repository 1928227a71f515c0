//! An entry's id, as stored.

use serde::{Deserialize, Serialize};
use tutela_core::{EntryId, Revision};

use super::Storable;

#[derive(Serialize, Deserialize)]
pub struct StoredEntryId {
    revision: u64,
    stamp: i64,
}

impl Storable for EntryId {
    type Stored = StoredEntryId;

    fn to_stored(&self) -> StoredEntryId {
        let Self { revision: Revision(revision), stamp } = *self;
        StoredEntryId { revision, stamp }
    }

    fn from_stored(StoredEntryId { revision, stamp }: StoredEntryId) -> Self {
        Self { revision: Revision(revision), stamp }
    }
}
