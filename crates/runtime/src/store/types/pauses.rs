//! Who is paused, as an agent stores it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tutela_core::log::{Pauses, Since};
use tutela_core::{Name, Revision};

use super::Storable;
use super::recovery::StoredForeignPauses;

#[derive(Serialize, Deserialize)]
pub struct StoredPauses {
    fleet: Option<StoredSince>,
    robots: BTreeMap<Name, StoredSince>,
    #[serde(default)]
    is_outdated: bool,
    #[serde(default)]
    foreign: StoredForeignPauses,
}

#[derive(Serialize, Deserialize)]
pub struct StoredSince {
    revision: u64,
    is_carried: bool,
}

impl Storable for Pauses {
    type Stored = StoredPauses;

    fn to_stored(&self) -> StoredPauses {
        let Self { fleet, robots, is_outdated, foreign } = self;
        let robots = robots.iter().map(|(robot, since)| (robot.clone(), since.to_stored()));
        StoredPauses {
            fleet: fleet.as_ref().map(Since::to_stored),
            robots: robots.collect(),
            is_outdated: *is_outdated,
            foreign: foreign.to_stored(),
        }
    }

    fn from_stored(StoredPauses { fleet, robots, is_outdated, foreign }: StoredPauses) -> Self {
        let robots = robots.into_iter().map(|(robot, since)| (robot, Since::from_stored(since)));
        Self {
            fleet: fleet.map(Since::from_stored),
            robots: robots.collect(),
            is_outdated,
            foreign: Storable::from_stored(foreign),
        }
    }
}

impl Storable for Since {
    type Stored = StoredSince;

    fn to_stored(&self) -> StoredSince {
        let Self { revision: Revision(revision), is_carried } = *self;
        StoredSince { revision, is_carried }
    }

    fn from_stored(StoredSince { revision, is_carried }: StoredSince) -> Self {
        Self { revision: Revision(revision), is_carried }
    }
}
