//! Who is paused.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Change, Entry, Revision};
use crate::Name;

/// The pause of the fleet and those of single robots, each with the revision it holds from.
///
/// Only a later entry lifts a pause. So a pause can be taken ahead of the log, or without it when
/// the disk is full, and no old or replayed resume undoes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pauses {
    fleet: Option<Revision>,
    robots: BTreeMap<Name, Revision>,
}

impl Pauses {
    /// Whether the whole fleet is paused.
    pub fn fleet(&self) -> bool {
        self.fleet.is_some()
    }

    /// The robots that are paused by name. Resuming the fleet leaves them paused.
    pub fn robots(&self) -> impl ExactSizeIterator<Item = &Name> {
        self.robots.keys()
    }

    /// Whether `robot` is to wait.
    pub fn holds(&self, robot: &str) -> bool {
        self.fleet() || self.robots.contains_key(robot)
    }

    /// Pauses `robot`, or else the fleet, until an entry after `revision` resumes it.
    pub fn pause(&mut self, robot: Option<Name>, revision: Revision) {
        let since = match robot {
            Some(robot) => self.robots.entry(robot).or_default(),
            None => self.fleet.get_or_insert_default(),
        };
        *since = revision.max(*since);
    }

    /// Takes on all of `other`'s pauses, as of `revision`.
    pub fn adopt(&mut self, other: &Self, revision: Revision) {
        let fleet = other.fleet().then_some(None);
        for scope in fleet.into_iter().chain(other.robots().cloned().map(Some)) {
            self.pause(scope, revision);
        }
    }

    /// Lets any resume after `revision` lift these pauses, which may be from a longer log.
    pub(super) fn cap(&mut self, revision: Revision) {
        for since in self.fleet.iter_mut().chain(self.robots.values_mut()) {
            *since = revision.min(*since);
        }
    }

    /// Follows an entry of the log.
    pub fn apply(&mut self, entry: &Entry) {
        let revision = entry.mark.revision;
        match &entry.change {
            Change::Pause { robot, paused: true } => self.pause(robot.clone(), revision),
            Change::Pause { robot: None, .. } => {
                self.fleet = self.fleet.filter(|since| *since >= revision);
            }
            Change::Pause { robot: Some(robot), .. } => {
                self.robots.retain(|name, since| name != robot || *since >= revision);
            }
            _ => {}
        }
    }
}
