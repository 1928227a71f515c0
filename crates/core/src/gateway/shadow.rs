//! What the hub keeps of shadow mode: the fleet's sightings, and each role's latest score.

use std::collections::BTreeMap;

use crate::log::LogState;
use crate::routing::Peer;
use crate::shadow::{Comparison, ShadowSample, ShadowScore, Sighting};
use crate::task::RoleId;

/// The sightings of each kind that are kept for a role.
const ROOM: usize = 1024;
/// The most that are taken from one report.
const MOST_OF_REPORT: usize = 128;

pub(super) struct Shadow {
    sample: ShadowSample,
    /// For each role, its score and how many disagreements await a teacher.
    scores: BTreeMap<RoleId, (ShadowScore, usize)>,
}

impl Shadow {
    pub fn new() -> Self {
        Self { sample: ShadowSample::new(ROOM), scores: BTreeMap::new() }
    }

    pub fn sample(&self) -> &ShadowSample {
        &self.sample
    }

    pub fn score(&self, role: RoleId) -> (ShadowScore, usize) {
        self.scores.get(&role).copied().unwrap_or_default()
    }

    /// Takes the sightings that their sender has the right to.
    pub fn report(&mut self, sightings: Vec<Sighting>, peer: &Peer, log: &LogState) {
        for sighting in sightings.into_iter().take(MOST_OF_REPORT) {
            let owner = sighting.situation.policy.owner.as_ref();
            if sighting.fits(log.task())
                && peer.speaks_for(&sighting.robot)
                && owner.is_none_or(|owner| *owner == sighting.robot)
            {
                self.sample.add(Sighting { since: log.head().revision, ..sighting });
            }
        }
    }

    pub fn restore(&mut self, stored: Vec<Sighting>) {
        stored.into_iter().for_each(|sighting| self.sample.add(sighting));
    }

    pub fn take_comparisons(&mut self, comparisons: &BTreeMap<RoleId, Comparison>) {
        self.scores.clear();
        for (&role, comparison) in comparisons {
            self.scores.insert(role, (comparison.score, comparison.unsettled()));
            comparison.resolved.iter().for_each(|sighting| self.sample.resolve(sighting));
        }
    }

    pub fn clear(&mut self) {
        self.sample.clear();
        self.scores.clear();
    }
}
