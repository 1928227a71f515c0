//! What a host holds for each robot of a `q` role between its observations: a guide, and rewards.

use foldhash::HashMap;
use uuid::Uuid;

use super::{HostState, RobotId};
use crate::monitor::Earned;
use crate::practice::PracticeLog;
use crate::task::Learner;
use crate::wire::{Guide, Progress};
use crate::{ActionId, Moment};

#[derive(Clone, Copy)]
pub(crate) struct Guiding {
    pub action: ActionId,
    pub ticket: Uuid,
    until: Moment,
}

/// What has happened to a robot since it last observed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Since {
    pub reward: f64,
    /// The monitor has ended its trial.
    pub has_ended: bool,
    /// Its program went quiet, and may have crashed.
    pub has_lapsed: bool,
}

#[derive(Default)]
pub(crate) struct Notes {
    pub guide: Option<Guiding>,
    pub since: Since,
    /// The monitor's totals as last read, with their epoch.
    pub(super) read: Option<(u64, Earned)>,
    /// For the teacher's eyes: its trial's steps and reward, and its best tried action.
    pub shown: (u32, f64, Option<ActionId>),
}

#[derive(Default)]
pub(super) struct PracticeRobots {
    pub notes: HashMap<RobotId, Notes>,
    /// Grows whenever a robot's stage or table may have changed.
    pub epoch: u64,
    /// The epoch since which the host has followed this log, and no other.
    pub log_epoch: u64,
    /// The earlier logs that this one has taken back, oldest first, each with its first epoch.
    pub taken_back: Vec<(u64, PracticeLog)>,
}

impl Since {
    pub fn earn(&mut self, reward: f64) {
        // Only a task whose rewards are near the largest number makes one that is not finite.
        if reward.is_finite() {
            self.reward = (self.reward + reward).clamp(f64::MIN, f64::MAX);
        }
    }
}

impl HostState {
    pub(crate) fn notes(&mut self, robot: RobotId) -> &mut Notes {
        if !self.coaching.notes.contains_key(&robot) {
            let read = self.track(robot).map(|track| self.reading(robot, track.last()));
            self.coaching.notes.insert(robot, Notes { read, ..Notes::default() });
        }
        self.coaching.notes.entry(robot).or_default()
    }

    /// A number that grows whenever a robot's stage or table may have changed, and what it was
    /// when the host took up its present log.
    pub(crate) fn coaching_epochs(&self) -> (u64, u64) {
        (self.coaching.epoch, self.coaching.log_epoch)
    }

    /// Adds a robot's own reward that comes without an observation.
    pub fn reward(&mut self, robot: RobotId, reward: f64) {
        if let Some(notes) = self.coaching.notes.get_mut(&robot) {
            notes.since.earn(reward);
        }
    }

    /// The best action that a robot of a `q` role had tried in its last state.
    pub fn best_tried(&self, robot: RobotId) -> Option<ActionId> {
        self.coaching.notes.get(&robot)?.shown.2
    }

    /// The robots that may have a trial under way.
    pub fn practising(&self) -> impl Iterator<Item = RobotId> {
        self.coaching.notes.keys().copied()
    }

    /// The action that a robot is guided to.
    pub fn guided_to(&self, robot: RobotId, now: Moment) -> Option<ActionId> {
        self.guiding(robot, now).map(|guide| guide.action)
    }

    pub(crate) fn guiding(&self, robot: RobotId, now: Moment) -> Option<Guiding> {
        self.coaching.notes.get(&robot)?.guide.filter(|guide| now < guide.until)
    }

    pub(super) fn guide(&mut self, robot: RobotId, guide: &Guide, now: Moment) {
        let role = self.role(robot);
        let action = role.action_named(&guide.action).ok().filter(|_| role.learner == Learner::Q);
        let held = self.guiding(robot, now).filter(|held| Some(held.action) == action);
        if let Some((action, ticket)) = action.zip(guide.ticket.or(held.map(|held| held.ticket))) {
            self.notes(robot).guide = Some(Guiding { action, ticket, until: now + guide.for_ms });
        }
    }

    pub(super) fn progress(&self, robot: RobotId, now: Moment) -> Progress {
        let notes = self.coaching.notes.get(&robot);
        let (steps, reward, _) = notes.map(|notes| notes.shown).unwrap_or_default();
        let guide = self.guided_to(robot, now).map(|it| self.role(robot).action(it).name.clone());
        Progress {
            steps,
            reward,
            guide,
            tracking_state: self.tracking_state(robot, now).map(Box::new),
        }
    }

    /// Has every robot of a `q` role think again. A guide does not outlast its stage.
    pub(super) fn recoach(&mut self, restaged: impl Fn(&Self, RobotId) -> bool) {
        self.coaching.epoch += 1;
        for robot in self.practising().collect::<Vec<_>>() {
            self.waiting.withdraw(robot);
            if restaged(self, robot) {
                let notes = self.notes(robot);
                (notes.guide, notes.shown) = Default::default();
            }
        }
    }
}
