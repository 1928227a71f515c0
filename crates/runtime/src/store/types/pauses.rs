//! Who is paused, as an agent stores it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tutela_core::log::{PauseStart, Pauses};
use tutela_core::{Name, Revision};

use super::Storable;
use super::entry_id::StoredEntryId;
use super::recovery::StoredForeignPauses;

#[derive(Serialize, Deserialize)]
pub struct StoredPauses {
    fleet: Option<StoredSince>,
    robots: BTreeMap<Name, StoredSince>,
    #[serde(default)]
    awaited: Vec<StoredEntryId>,
    #[serde(default)]
    announced: Vec<StoredEntryId>,
    #[serde(default)]
    is_incomplete: bool,
    #[serde(default)]
    foreign: StoredForeignPauses,
}

#[derive(Serialize, Deserialize)]
pub struct StoredSince {
    revision: u64,
    is_carried: bool,
    #[serde(default)]
    stamp: Option<i64>,
}

impl Storable for Pauses {
    type Stored = StoredPauses;

    fn to_stored(&self) -> StoredPauses {
        let Self { fleet, robots, awaited, announced, is_incomplete, foreign, is_unstored: _ } =
            self;
        let robots = robots.iter().map(|(robot, since)| (robot.clone(), since.to_stored()));
        StoredPauses {
            fleet: fleet.as_ref().map(PauseStart::to_stored),
            robots: robots.collect(),
            awaited: awaited.iter().map(Storable::to_stored).collect(),
            announced: announced.iter().map(Storable::to_stored).collect(),
            is_incomplete: *is_incomplete,
            foreign: foreign.to_stored(),
        }
    }

    fn from_stored(stored: StoredPauses) -> Self {
        let StoredPauses { fleet, robots, awaited, announced, is_incomplete, foreign } = stored;
        let robots =
            robots.into_iter().map(|(robot, since)| (robot, PauseStart::from_stored(since)));
        Self {
            fleet: fleet.map(PauseStart::from_stored),
            robots: robots.collect(),
            awaited: awaited.into_iter().map(Storable::from_stored).collect(),
            announced: announced.into_iter().map(Storable::from_stored).collect(),
            is_incomplete,
            foreign: Storable::from_stored(foreign),
            is_unstored: false,
        }
    }
}

impl Storable for PauseStart {
    type Stored = StoredSince;

    fn to_stored(&self) -> StoredSince {
        let Self { revision: Revision(revision), is_carried, stamp } = *self;
        StoredSince { revision, is_carried, stamp }
    }

    fn from_stored(StoredSince { revision, is_carried, stamp }: StoredSince) -> Self {
        Self { revision: Revision(revision), is_carried, stamp }
    }
}
