//! A bounded sample of the decisions that robots' own programs have made.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};
use slab::Slab;

use crate::task::{RoleId, Task};
use crate::{ActionId, Name, Revision, Situation};

/// States of more values than this are kept in proportionally smaller numbers.
const NARROW: usize = 32;
/// The sightings that are kept of each kind, however wide their states.
const LEAST_ROOM: usize = 16;

/// What a robot's own program chose in one situation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    /// Where.
    pub situation: Situation,
    /// What it chose.
    pub did: ActionId,
    /// The last robot that did so.
    pub robot: Name,
    /// How many decisions this stands for.
    pub decisions: u64,
    /// Whether the policy was sure of another action.
    pub differs: bool,
    /// The newest entry when it was first seen.
    pub since: Revision,
}

impl Sighting {
    /// Whether positions that came from another machine all exist in `task`.
    pub fn fits(&self, task: &Task) -> bool {
        let actions = || &task.role(self.situation.policy.role).actions;
        self.situation.fits(task)
            && actions().get(self.did.index()).is_some_and(|action| !action.is_message())
    }

    fn key(&self) -> (Situation, ActionId) {
        (self.situation.clone(), self.did)
    }

    fn kind(&self) -> (RoleId, bool) {
        (self.situation.policy.role, self.differs)
    }
}

/// Each role has room for the sightings that differ and as much for the others, so that a rare
/// disagreement is never pushed out by common agreement.
///
/// Where there is no room, a new sighting and the lightest of its kind become one, which stands for
/// both. Either survives in proportion to its decisions, so totals stay exact and shares stay fair.
pub struct ShadowSample {
    room: usize,
    slots: Slab<Arc<Sighting>>,
    by_key: HashMap<(Situation, ActionId), usize>,
    /// The slots of each kind, by their decisions.
    by_weight: BTreeMap<(RoleId, bool), BTreeSet<(u64, usize)>>,
    changes: u64,
}

impl ShadowSample {
    /// An empty sample with `room` for so many narrow sightings of each kind.
    pub fn new(room: usize) -> Self {
        let (slots, by_key, by_weight) = Default::default();
        Self { room, slots, by_key, by_weight, changes: 0 }
    }

    /// Adds decisions.
    pub fn add(&mut self, mut sighting: Sighting) {
        self.changes += 1;
        if let Some(&slot) = self.by_key.get(&sighting.key()) {
            let known = self.remove(slot);
            sighting.decisions = sighting.decisions.saturating_add(known.decisions);
            sighting.since = known.since;
        }
        let width = sighting.situation.state.len().max(NARROW);
        let room = (self.room * NARROW / width).max(LEAST_ROOM);
        let crowded = self.by_weight.get(&sighting.kind()).filter(|kind| kind.len() >= room);
        if let Some(&(_, slot)) = crowded.and_then(BTreeSet::first) {
            let lightest = self.remove(slot);
            let decisions = sighting.decisions.saturating_add(lightest.decisions);
            let draw = FixedState::default().hash_one(self.changes) % decisions.max(1);
            let survivor = if draw < sighting.decisions { sighting } else { lightest };
            sighting = Sighting { decisions, ..survivor };
        }
        let slot = self.slots.vacant_key();
        self.by_key.insert(sighting.key(), slot);
        self.by_weight.entry(sighting.kind()).or_default().insert((sighting.decisions, slot));
        self.slots.insert(Arc::new(sighting));
    }

    fn remove(&mut self, slot: usize) -> Sighting {
        let sighting = Arc::unwrap_or_clone(self.slots.remove(slot));
        self.by_key.remove(&sighting.key());
        self.by_weight.entry(sighting.kind()).or_default().remove(&(sighting.decisions, slot));
        sighting
    }

    /// Notes that the policy no longer differs in a sighting, which leaves room for one that does.
    pub fn resolve(&mut self, sighting: &Sighting) {
        if self.by_key.contains_key(&sighting.key()) {
            self.add(Sighting { decisions: 0, differs: false, ..sighting.clone() });
        }
    }

    /// Takes out up to `limit` sightings that differ, and as many others.
    pub fn take(&mut self, limit: usize) -> Vec<Sighting> {
        let of_kind = |differs: bool| {
            let slots = self.slots.iter().filter(move |(_, kept)| kept.differs == differs);
            slots.map(|(slot, _)| slot).take(limit)
        };
        let slots = Vec::from_iter(of_kind(true).chain(of_kind(false)));
        slots.into_iter().map(|slot| self.remove(slot)).collect()
    }

    /// Forgets everything.
    pub fn clear(&mut self) {
        *self = Self { changes: self.changes + 1, ..Self::new(self.room) };
    }

    /// Every sighting, under a number that it keeps until it changes.
    pub fn slots(&self) -> BTreeMap<usize, Arc<Sighting>> {
        self.slots.iter().map(|(slot, sighting)| (slot, sighting.clone())).collect()
    }

    /// A number that grows whenever something is added or cleared.
    pub fn changes(&self) -> u64 {
        self.changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PolicyKey;

    fn sighting(x: u32, differs: bool) -> Sighting {
        let policy = PolicyKey { role: RoleId(0), owner: None };
        let state = [f64::from(x).into()].into_iter().collect();
        Sighting {
            situation: Situation { policy, state, barred: Default::default() },
            did: ActionId(u16::from(x.is_multiple_of(4))),
            robot: "r1".into(),
            decisions: 1,
            differs,
            since: Revision(0),
        }
    }

    #[test]
    fn a_full_sample_keeps_its_total_its_shares_and_every_rare_disagreement() {
        let mut sample = ShadowSample::new(512);
        (0..50_000).for_each(|x| sample.add(sighting(x, x % 5000 == 1)));
        let kept = sample.take(usize::MAX);
        let decisions = |counts: fn(&&Sighting) -> bool| -> u64 {
            kept.iter().filter(counts).map(|kept| kept.decisions).sum()
        };
        assert_eq!((kept.len(), decisions(|_| true)), (522, 50_000));
        assert_eq!(decisions(|kept| kept.differs), 10);
        // A quarter of them, within three standard errors.
        assert!((9_600..15_400).contains(&decisions(|kept| kept.did == ActionId(1))));
    }

    #[test]
    fn a_resolved_disagreement_keeps_its_decisions_and_leaves_room_for_another() {
        let mut sample = ShadowSample::new(LEAST_ROOM);
        (0..16).for_each(|x| sample.add(sighting(x, true)));
        sample.resolve(&sighting(3, true));
        sample.add(sighting(99, true));
        let kept = sample.take(usize::MAX);
        assert!(kept.contains(&sighting(99, true)) && kept.contains(&sighting(3, false)));
    }
}
