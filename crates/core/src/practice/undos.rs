//! Which trials are undone, and which were at any earlier revision.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Name, Revision};

/// A trial as an undo names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrialRef {
    /// Its id.
    pub id: Uuid,
    /// Its robot, if it is practice. Hosts do not know which trials are in their tables, and this
    /// tells them whose table may hold it.
    pub practised_by: Option<Name>,
    /// A rollback that is known to have left it out. No table holds it until the robot's next one.
    pub left_out_at: Option<Revision>,
}

/// How the trials in a table differ from those that should be. The worst is the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Drift {
    #[default]
    None,
    LacksRedone,
    HoldsUndone,
}

impl Drift {
    pub fn of(was_undone: bool, is_undone: bool) -> Self {
        match (was_undone, is_undone) {
            (false, true) => Self::HoldsUndone,
            (true, false) => Self::LacksRedone,
            _ => Self::None,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Undos {
    /// For each trial that was ever undone, the entries that undid it and brought it back, by turns.
    turns: HashMap<Uuid, Vec<Revision>>,
    /// The practice trials among them.
    by_robot: HashMap<Name, Vec<Uuid>>,
    left_out_at: HashMap<Uuid, Revision>,
}

impl Undos {
    pub fn set(&mut self, trial: &TrialRef, is_undone: bool, revision: Revision) {
        if self.undone_at(trial.id).is_some() == is_undone {
            return;
        }
        self.turns.entry(trial.id).or_default().push(revision);
        self.left_out_at.extend(trial.left_out_at.map(|rollback| (trial.id, rollback)));
        if let Some(robot) = &trial.practised_by
            && !self.of_robot(robot).any(|id| id == trial.id)
        {
            self.by_robot.entry(robot.clone()).or_default().push(trial.id);
        }
    }

    pub fn undone_at(&self, trial: Uuid) -> Option<Revision> {
        self.turns.get(&trial).filter(|turns| turns.len() % 2 == 1)?.last().copied()
    }

    pub fn undone(&self) -> impl Iterator<Item = Uuid> {
        self.turns.keys().copied().filter(|trial| self.undone_at(*trial).is_some())
    }

    pub fn was_undone(&self, trial: Uuid, revision: Revision) -> bool {
        let turns = self.turns.get(&trial);
        turns.is_some_and(|turns| turns.partition_point(|at| *at <= revision) % 2 == 1)
    }

    pub fn was_ever_undone(&self, trial: Uuid) -> bool {
        self.turns.contains_key(&trial)
    }

    pub fn is_left_out_at(&self, trial: Uuid, rollback: Revision) -> bool {
        self.left_out_at.get(&trial) == Some(&rollback)
    }

    /// The robot's practice trials that were ever undone.
    pub fn of_robot(&self, robot: &str) -> impl Iterator<Item = Uuid> {
        self.by_robot.get(robot).into_iter().flatten().copied()
    }
}
