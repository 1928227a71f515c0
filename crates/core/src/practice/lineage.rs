//! The practice trials that a table has come through.

use foldhash::HashSet;
use uuid::Uuid;

use super::undos::Drift;
use super::{PracticeLog, QSnapshot, Trial};
use crate::task::Role;

/// The recorded practice trials that a table has come through, undone or not. It needs neither
/// their rows nor their experience.
#[derive(Default)]
pub struct Lineage(Vec<Trial>);

/// The table from which relearning starts.
#[derive(Debug, PartialEq)]
pub enum Start {
    /// One that has learned nothing.
    Blank,
    /// The one that this trial left.
    Recorded(Uuid),
    /// The one that was last relearned.
    Relearned,
}

impl Lineage {
    /// Picks them from a robot's `recorded` practice, which is oldest first. Where a trial was never
    /// recorded, it goes on with the latest that can have come before that one.
    pub fn new(table: &QSnapshot, recorded: Vec<Trial>) -> Self {
        let ids = HashSet::from_iter(recorded.iter().map(|trial| trial.id));
        let mut next = table.last;
        let mut generation = table.generation;
        let mut trials = Vec::new();
        for trial in recorded.into_iter().rev().filter(|trial| trial.table.role == table.role) {
            let Some(id) = next else { break };
            if trial.id == id || !ids.contains(&id) && trial.table.generation < generation {
                next = trial.follows;
                generation = trial.table.generation.saturating_sub(1);
                trials.push(trial);
            }
        }
        trials.reverse();
        Self(trials)
    }

    /// Oldest first.
    pub fn trials(&self) -> &[Trial] {
        &self.0
    }

    /// Their ids.
    pub fn ids(&self) -> impl Iterator<Item = Uuid> {
        self.0.iter().map(|trial| trial.id)
    }

    /// The latest table on the way to `wanted` that no undo or redo has outdated, and the trials
    /// after it. `relearned` is the robot's table that was last relearned.
    pub fn start(
        &self,
        practice_log: &PracticeLog,
        role: &Role,
        wanted: &QSnapshot,
        relearned: Option<&QSnapshot>,
    ) -> (Start, &[Trial]) {
        let is_revised = |(_, id): &(usize, Uuid)| practice_log.was_ever_undone(*id);
        let revised = Vec::from_iter(self.ids().enumerate().filter(is_revised));
        for (position, trial) in self.0.iter().enumerate().rev() {
            let holds = |table: &QSnapshot| {
                let practice = revised.iter().filter(|(at, _)| *at <= position).map(|(_, id)| *id);
                !table.is_provisional
                    && table.upto <= wanted.upto
                    && practice_log.drift(role, &trial.robot, table, practice) == Drift::None
            };
            let is_here =
                |table: &&QSnapshot| table.last == Some(trial.id) && table.lacks == wanted.lacks;
            if relearned.filter(is_here).is_some_and(holds) {
                return (Start::Relearned, &self.0[position + 1..]);
            }
            if holds(&trial.table) {
                return (Start::Recorded(trial.id), &self.0[position + 1..]);
            }
        }
        (Start::Blank, &self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Trials are named by numbers. A table's `last` is its own trial.
    fn table(last: u128, generation: u64) -> QSnapshot {
        QSnapshot { last: Some(Uuid::from_u128(last)), generation, ..QSnapshot::default() }
    }

    /// Each recorded trial is its id, the one that it follows or else 0, and its generation.
    fn lineage(of: &QSnapshot, recorded: &[(u128, u128, u64)]) -> Vec<u128> {
        let trial = |&(id, follows, generation)| Trial {
            follows: (follows > 0).then(|| Uuid::from_u128(follows)),
            ..Trial::practice(id, table(id, generation))
        };
        let lineage = Lineage::new(of, recorded.iter().map(trial).collect());
        lineage.ids().map(|id| id.as_u128()).collect()
    }

    #[test]
    fn trials_that_a_rollback_left_behind_are_passed_over() {
        let recorded = [(1, 0, 1), (2, 1, 2), (3, 2, 3), (4, 1, 2), (5, 4, 3)];
        assert_eq!(lineage(&table(5, 3), &recorded), [1, 4, 5]);
        assert_eq!(lineage(&table(3, 3), &recorded), [1, 2, 3]);
    }

    #[test]
    fn a_trial_that_was_never_recorded_does_not_hide_those_before_it() {
        let recorded = [(1, 0, 1), (2, 1, 2), (5, 4, 5)];
        assert_eq!(lineage(&table(5, 5), &recorded), [1, 2, 5]);
        assert_eq!(lineage(&table(6, 6), &recorded), [1, 2, 5]);
    }

    #[test]
    fn a_table_from_before_the_oldest_trial_that_is_kept_has_none() {
        assert!(lineage(&table(2, 2), &[(3, 2, 3), (4, 3, 4)]).is_empty());
    }
}
