//! The steps that the player has practised, against those that the hub has recorded.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use tutela_core::Name;
use tutela_core::practice::{QSnapshot, Stage, Trial};
use uuid::Uuid;

use crate::robot::Robot;
use crate::{Checked, require};

#[derive(Default)]
pub struct Practice {
    name: Name,
    agent: usize,
    /// All steps of practice that it was told to take. Each earns a reward of 1.
    taken: u64,
    /// Those since it last ended a trial, which a crash may cost.
    under_way: u64,
    /// Those that may be missing from the record, because a crash or a disk has cost them.
    excused: u64,
    recorded: u64,
    /// Each recorded trial, and how many trials its table had come through.
    trials: BTreeMap<Uuid, u64>,
    follows: BTreeMap<Uuid, Uuid>,
    last_trial: Option<Uuid>,
    may_have_lost_table: bool,
}

impl Practice {
    pub fn new(player: &Robot) -> Self {
        Self { name: player.name.clone(), agent: player.agent, ..Self::default() }
    }

    pub fn step(&mut self) {
        self.taken += 1;
        self.under_way += 1;
    }

    pub fn end_trial(&mut self) {
        self.under_way = 0;
    }

    pub fn leave(&mut self, robot: &str) {
        if *self.name == *robot {
            self.end_trial();
        }
    }

    pub fn crash(&mut self, agent: usize) {
        if agent == self.agent {
            self.excused += std::mem::take(&mut self.under_way);
        }
    }

    /// Notes that an agent has lost its tables, and the trials that the hub has yet to record.
    pub fn lose_file(&mut self, agent: usize) {
        if agent == self.agent {
            self.excused = self.taken - self.recorded;
            self.under_way = 0;
            self.may_have_lost_table = true;
        }
    }

    pub fn record(&mut self, trial: &Trial) -> Checked {
        let Trial { id, steps, reward, follows, .. } = *trial;
        let generation = trial.table.generation;
        // A restored hub may record a trial that another folder has too.
        if trial.stage != Stage::Practise || self.trials.insert(id, generation).is_some() {
            return Ok(());
        }
        self.follows.extend(follows.map(|earlier| (id, earlier)));
        self.recorded += u64::from(steps);
        let Self { taken, recorded, .. } = *self;
        require!(Practice, recorded <= taken, "{recorded} steps are recorded, of {taken} taken");
        require!(Practice, reward <= steps.into(), "{steps} steps were paid {reward}");
        let before = follows.map_or(Some(0), |earlier| self.trials.get(&earlier).copied());
        let is_counted_once = before.is_none_or(|before| generation == before + 1);
        require!(Practice, is_counted_once, "a table went from {before:?} trials to {generation}");
        let last = self.last_trial.replace(id);
        let goes_on = follows == last || self.may_have_lost_table;
        require!(Practice, goes_on, "{id} went on from {follows:?}, and not from {last:?}");
        Ok(())
    }

    /// A table holds each trial before it once, unless that is undone. A provisional one may hold
    /// fewer. Nothing is known of one that came through a trial which was never recorded.
    pub fn check_table(&self, trial: &Trial, undone: &BTreeSet<Uuid>) -> Checked {
        let Some(standing) = self.standing(Some(trial.id), undone) else { return Ok(()) };
        let held = trial.table.practised;
        let is_right = held == standing || held < standing && trial.table.is_provisional;
        require!(
            Practice,
            is_right,
            "the table of {} holds {held} trials, of {standing}",
            trial.id
        );
        Ok(())
    }

    /// The fleet's table counts each recorded trial once, unless that is undone.
    pub fn check_pool(&self, table: &QSnapshot, undone: &BTreeSet<Uuid>) -> Checked {
        let standing = self.standing(self.last_trial, undone).filter(|_| !self.may_have_lost_table);
        let held = table.practised;
        let is_right = standing.is_none_or(|standing| held == standing);
        require!(Practice, is_right, "the fleet's table counts {held} trials, of {standing:?}");
        Ok(())
    }

    /// How many of the trials up to `last` are not undone, if all were recorded.
    fn standing(&self, last: Option<Uuid>, undone: &BTreeSet<Uuid>) -> Option<u64> {
        let mut lineage = successors(last, |id| self.follows.get(id).copied());
        lineage.try_fold(0, |standing, id| {
            self.trials.contains_key(&id).then(|| standing + u64::from(!undone.contains(&id)))
        })
    }

    pub fn check_all_recorded(&self) -> Checked {
        let owed = self.taken.saturating_sub(self.under_way + self.excused);
        require!(Practice, self.recorded >= owed, "{} of {owed} steps are recorded", self.recorded);
        Ok(())
    }
}
