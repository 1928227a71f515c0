//! What a host holds for a practising robot between its observations: a guide, and rewards.

use uuid::Uuid;

use super::monitor::needed;
use super::pooled_table::PooledTable;
use super::{Earned, Track, TrackingState};
use crate::log::LogState;
use crate::robot_id::RobotId;
use crate::task::Role;
use crate::{ActionId, Moment, Name};

/// A teacher's choice of action, for as long as it holds.
#[derive(Clone, Copy)]
pub struct ActiveGuide {
    /// What the robot is to do.
    pub action: ActionId,
    /// The id of the trial, if this guide begins one.
    pub trial_id: Uuid,
    /// When it lapses.
    pub until: Moment,
}

/// Whether the monitor's rewards are reaching a robot.
#[derive(Clone, Copy, PartialEq)]
pub enum Tracker {
    /// They are, or it has none to get.
    Sound,
    /// No frame has ever come.
    Unheard,
    /// Frames came, and have stopped.
    Stopped,
    /// Frames come, and have lost sight of the robot or of what it is to approach.
    Lost,
}

impl Tracker {
    /// Whether no frames come, so that a goal would go unrewarded.
    pub(crate) fn lacks_frames(self) -> bool {
        matches!(self, Self::Unheard | Self::Stopped)
    }
}

/// What practice borrows from the host to deal with one robot.
pub(crate) struct RobotContext<'a> {
    pub id: RobotId,
    pub name: &'a Name,
    pub role: &'a Role,
    pub log: &'a LogState,
    /// Its team's poses and rewards.
    pub track: Option<&'a Track>,
    pub has_team: bool,
    /// Whether it is part of a world, whose frames never stop and whose plays can be started anew.
    pub is_simulated: bool,
}

impl RobotContext<'_> {
    pub(super) fn poses(&self) -> Option<&TrackingState> {
        self.track.map(Track::last)
    }

    /// What the monitor has paid the robot in all, with the epoch of those totals.
    pub(super) fn totals(&self) -> Option<(u64, Earned)> {
        self.poses().map(|poses| (poses.epoch, poses.earned(self.role.id, self.name)))
    }

    pub fn tracker(&self, now: Moment) -> Tracker {
        if self.is_simulated || !self.has_team || self.role.rewards.is_empty() {
            return Tracker::Sound;
        }
        let Some(track) = self.track else { return Tracker::Unheard };
        let (task, age_ms) = (self.log.task(), track.age_ms(now));
        if age_ms > task.silent_after_ms {
            return Tracker::Stopped;
        }
        let is_lost = |name| track.last().has_lost(name, age_ms, task);
        if needed(self.name, self.role).any(is_lost) { Tracker::Lost } else { Tracker::Sound }
    }
}

/// What has happened to a robot since it last observed.
#[derive(Default)]
pub(super) struct Pending {
    pub reward: f64,
    /// The monitor has ended its trial.
    pub has_ended: bool,
    /// Its program went quiet, and may have crashed.
    pub has_lapsed: bool,
}

impl Pending {
    pub fn earn(&mut self, reward: f64) {
        // Only a task whose rewards are near the largest number makes one that is not finite.
        if reward.is_finite() {
            self.reward = (self.reward + reward).clamp(f64::MIN, f64::MAX);
        }
    }
}

/// How a robot's trial is going, for the teacher's eyes.
#[derive(Clone, Copy, Default)]
pub(crate) struct TrialProgress {
    pub steps: u32,
    pub reward: f64,
    /// The best action that it had tried in its last state.
    pub best: Option<ActionId>,
}

#[derive(Default)]
pub(super) struct PracticeRobot {
    pub guide: Option<ActiveGuide>,
    pub pending: Pending,
    pub progress: TrialProgress,
    /// What its last trial chose from, if its role is pooled.
    pub pooled: Option<PooledTable>,
    /// The monitor's totals as last read, with their epoch.
    totals: Option<(u64, Earned)>,
}

impl PracticeRobot {
    pub fn new(robot: &RobotContext) -> Self {
        Self { totals: robot.totals(), ..Self::default() }
    }

    /// Forgets what belongs to a trial that is over.
    pub fn clear_trial(&mut self) {
        self.guide = None;
        self.progress = TrialProgress::default();
    }

    /// Pays what the monitor's totals have grown by. The robot joined `age_ms` ago.
    pub fn pay(&mut self, robot: &RobotContext, age_ms: u64, is_paused: bool) {
        let Some((poses, (epoch, total))) = robot.poses().zip(robot.totals()) else { return };
        let before = match self.totals.replace((epoch, total)) {
            Some((same, before)) if same == epoch => before,
            Some(_) => Earned::default(),
            None if poses.sequence == 1 && poses.age_ms <= age_ms => Earned::default(),
            // What was paid before the robot came is not its own.
            None => total,
        };
        // Nor is what happens between the end of a trial and the start of the next.
        if !self.pending.has_ended {
            // A paused robot that moves may be being carried.
            self.pending.earn(if is_paused { 0.0 } else { total.progress - before.progress });
            self.pending.earn(total.events - before.events);
            self.pending.has_ended = total.ends > before.ends;
        }
    }
}
