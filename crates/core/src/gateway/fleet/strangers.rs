//! Team members that agents miss and the registry lacks, as after a restore from a backup.
//!
//! They are not stored: the agents that know of them name them again at every heartbeat.

use std::collections::BTreeMap;
use std::ops::Bound;

use crate::Name;
use crate::routing::Peer;
use crate::share::Shares;

const MOST_STRANGERS: usize = 4096;

struct Stranger {
    role: Name,
    /// Who named it first, and whose share it counts against.
    named_by: Peer,
}

pub struct Strangers {
    teams: BTreeMap<Name, BTreeMap<Name, Stranger>>,
    shares: Shares,
}

impl Default for Strangers {
    fn default() -> Self {
        Self { teams: BTreeMap::new(), shares: Shares::new(MOST_STRANGERS) }
    }
}

impl Strangers {
    pub fn note(&mut self, team: &Name, robot: &Name, role: &Name, named_by: &Peer) {
        let is_known = self.teams.get(team).is_some_and(|members| members.contains_key(robot));
        if !is_known && self.shares.has_room(named_by) {
            self.shares.add(named_by);
            let stranger = Stranger { role: role.clone(), named_by: named_by.clone() };
            self.teams.entry(team.clone()).or_default().insert(robot.clone(), stranger);
        }
    }

    /// Those of a team whose names come after `from`, in order, each with the name of its role.
    pub fn in_team(&self, team: &str, from: Bound<Name>) -> impl Iterator<Item = (&Name, &Name)> {
        let members = self.teams.get(team).map(|members| members.range((from, Bound::Unbounded)));
        members.unwrap_or_default().map(|(robot, stranger)| (robot, &stranger.role))
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.teams.values().flat_map(BTreeMap::keys)
    }

    /// Forgets those for which `is_over` holds, given the robot's name and who named it.
    pub fn forget(&mut self, is_over: impl Fn(&Name, &Peer) -> bool) {
        self.teams.retain(|_, members| {
            for (_, over) in members.extract_if(.., |robot, known| is_over(robot, &known.named_by))
            {
                self.shares.remove(&over.named_by);
            }
            !members.is_empty()
        });
    }
}
