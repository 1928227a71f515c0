//! The practice trials that a table has come through.

use foldhash::HashSet;
use uuid::Uuid;

use super::undos::Drift;
use super::{PracticeLog, QSnapshot, Trial};
use crate::task::Role;

/// The recorded practice trials that a table has come through, undone or not. It needs neither
/// their rows nor their experience.
#[derive(Default)]
pub struct Lineage {
    trials: Vec<Trial>,
    /// All of the robot's recorded practice.
    recorded: HashSet<Uuid>,
}

/// A table from which relearning can start.
#[derive(Debug, PartialEq)]
pub enum Start<'a> {
    /// The one that this trial left.
    Recorded(Uuid),
    /// The one that was last relearned, or that a rollback put back.
    Known(&'a QSnapshot),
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
        Self { trials, recorded: ids }
    }

    /// Oldest first.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// Their ids.
    pub fn ids(&self) -> impl Iterator<Item = Uuid> {
        self.trials.iter().map(|trial| trial.id)
    }

    /// Those of `trials` that are undone and no longer recorded. Any table may have come through them.
    pub(super) fn deleted(
        &self,
        practice_log: &PracticeLog,
        trials: impl Iterator<Item = Uuid>,
    ) -> impl Iterator<Item = Uuid> {
        trials.filter(|id| !self.recorded.contains(id) && practice_log.undone_at(*id).is_some())
    }

    /// The tables on the way to `wanted` that no undo or redo has outdated, latest first, each with
    /// the trials after it. `relearned` is the robot's table that was last relearned.
    pub fn starts<'a>(
        &'a self,
        practice_log: &'a PracticeLog,
        role: &'a Role,
        robot: &'a str,
        wanted: &'a QSnapshot,
        relearned: Option<&'a QSnapshot>,
    ) -> impl Iterator<Item = (Start<'a>, &'a [Trial])> {
        // Each with how many of the recorded trials a table needs to have come through it.
        let deleted = self.deleted(practice_log, practice_log.revised(robot)).map(|id| (0, id));
        let recorded = (1..).zip(self.ids()).filter(|(_, id)| practice_log.was_ever_undone(*id));
        let revised = Vec::from_iter(deleted.chain(recorded));
        (0..=self.trials.len()).rev().flat_map(move |count| {
            let (before, after) = self.trials.split_at(count);
            let holds = |table: &QSnapshot| {
                let practice = revised.iter().filter(|(at, _)| *at <= count).map(|(_, id)| *id);
                !table.is_provisional
                    && table.upto <= wanted.upto
                    && practice_log.drift(role, robot, table, practice) == Drift::None
            };
            // The second differs from the first where a trial is not recorded.
            let lasts = [
                before.last().map(|trial| trial.id),
                after.first().map_or(wanted.last, |next| next.follows),
            ];
            let is_here = |table: &QSnapshot| {
                table.last.is_some()
                    && lasts.contains(&table.last)
                    && (&table.role, &table.lacks) == (&wanted.role, &wanted.lacks)
            };
            let mut known = relearned.into_iter().chain(practice_log.restored(robot));
            let known = known.find(|table| is_here(table) && holds(table)).map(Start::Known);
            let recorded = before.last().filter(|trial| holds(&trial.table));
            let recorded = recorded.map(|trial| Start::Recorded(trial.id));
            known.into_iter().chain(recorded).map(move |start| (start, after))
        })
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
