//! When robots were last resumed.

use foldhash::HashMap;

use crate::log::{Change, Entry};
use crate::{Name, Revision};

/// The newest resumes. A robot trusts only a model that has all that was taught before its own.
#[derive(Default)]
pub(super) struct Resumes {
    fleet: Revision,
    robots: HashMap<Name, Revision>,
}

impl Resumes {
    /// Follows an entry of the log.
    pub fn apply(&mut self, entry: &Entry) {
        let Change::Pause { robot, paused: false } = &entry.change else { return };
        match robot {
            Some(robot) => drop(self.robots.insert(robot.clone(), entry.mark.revision)),
            None => *self = Self { fleet: entry.mark.revision, ..Self::default() },
        }
    }

    /// The last entry that resumed `robot`, by name or with the fleet.
    pub fn latest(&self, robot: &str) -> Revision {
        self.robots.get(robot).copied().unwrap_or(self.fleet)
    }
}
