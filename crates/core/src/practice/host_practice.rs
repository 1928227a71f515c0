//! Practice on one host: it begins its robots' trials, pays them, and ends them.

use std::mem::take;
use std::sync::Arc;

use foldhash::HashMap;
use uuid::Uuid;

use super::host_pools::HostPools;
use super::outbox::{TrialOutbox, carried};
use super::pooled_table::PooledTable;
use super::robot::{PracticeRobot, Tracker, TrialProgress};
use super::{
    ActiveGuide, ActiveTrial, Ending, Feedback, PracticeLog, RobotContext, Stage, TrialResult,
    TrialView,
};
use crate::log::LogState;
use crate::robot_id::RobotId;
use crate::wire::{Guide, Run, Status};
use crate::{Moment, Outcome, State, Step};

/// Where a robot's decider keeps its trial.
type TrialSlot = Option<Box<ActiveTrial>>;

/// What an observation finds of a robot's last trial.
enum Settled {
    /// It goes on, or the next one starts afresh.
    Running,
    /// It was interrupted, and its play goes on.
    MidPlay,
    /// It has ended.
    Ended { is_unannounced: bool, result: Option<TrialResult> },
}

#[derive(Default)]
pub(crate) struct HostPractice {
    pub outbox: TrialOutbox,
    pub pools: HostPools,
    robots: HashMap<RobotId, PracticeRobot>,
    /// Grows whenever a robot's stage or table may have changed.
    epoch: u64,
    /// The epoch since which the host has followed this log, and no other.
    log_epoch: u64,
    /// The earlier logs that this one has taken back, oldest first, each with its first epoch.
    taken_back: Vec<(u64, PracticeLog)>,
    /// The two halves of the last trial's id: the host's run, and a count.
    last_id: (u64, u64),
}

impl HostPractice {
    pub fn new(run: Run) -> Self {
        Self { last_id: (run.0, 0), ..Self::default() }
    }

    /// The robots that may have a trial under way.
    pub fn robots(&self) -> impl Iterator<Item = RobotId> {
        self.robots.keys().copied()
    }

    pub fn remove(&mut self, robot: RobotId) {
        self.robots.remove(&robot);
    }

    pub fn remove_all(&mut self) {
        self.robots.clear();
    }

    fn entry(&mut self, robot: &RobotContext) -> &mut PracticeRobot {
        self.robots.entry(robot.id).or_insert_with(|| PracticeRobot::new(robot))
    }

    pub fn progress(&self, robot: RobotId) -> TrialProgress {
        self.robots.get(&robot).map(|held| held.progress).unwrap_or_default()
    }

    pub fn guide(&self, robot: RobotId, now: Moment) -> Option<ActiveGuide> {
        self.robots.get(&robot)?.guide.filter(|guide| now < guide.until)
    }

    /// Takes a teacher's guide. One without an id only prolongs the guide that holds. None is taken
    /// while frames are lacking, since its trial would teach that the task pays nothing.
    pub fn set_guide(&mut self, robot: &RobotContext, guide: &Guide, now: Moment) {
        let Ok(action) = robot.role.action_named(&guide.action) else { return };
        if robot.tracker(now).lacks_frames() {
            self.entry(robot).guide = None;
            return;
        }
        let held = self.guide(robot.id, now).filter(|held| held.action == action);
        let trial_id = guide.permit.or(held.map(|held| held.trial_id));
        if let Some(trial_id) = trial_id.filter(|_| robot.role.learns_from_rewards()) {
            let until = now + guide.for_ms;
            self.entry(robot).guide = Some(ActiveGuide { action, trial_id, until });
        }
    }

    pub fn reward(&mut self, robot: RobotId, reward: f64) {
        self.robots.entry(robot).and_modify(|held| held.pending.earn(reward));
    }

    /// Notes that a robot's program is back after a silence.
    pub fn note_lapse(&mut self, robot: RobotId) {
        self.robots.entry(robot).and_modify(|held| held.pending.has_lapsed = true);
    }

    /// Pays a robot, which joined `age_ms` ago, for its team's latest frames.
    pub fn pay(&mut self, robot: &RobotContext, age_ms: u64, is_paused: bool) {
        self.robots.entry(robot.id).and_modify(|held| held.pay(robot, age_ms, is_paused));
    }

    /// Has each trial checked against its stage and table. A guide does not outlast its stage.
    pub fn next_epoch(&mut self, is_restaged: impl Fn(RobotId) -> bool) {
        self.epoch += 1;
        let restaged = self.robots.iter_mut().filter(|(robot, _)| is_restaged(**robot));
        restaged.for_each(|(_, held)| held.clear_trial());
    }

    /// Takes up another log. Practice goes on only if that has `taken_back` the old one.
    pub fn change_log(&mut self, taken_back: Option<PracticeLog>, log: &LogState) {
        if let Some(old) = taken_back {
            self.outbox.carry_over(&old, log);
            self.taken_back.push((self.log_epoch, old));
        } else {
            self.outbox.set_aside();
            self.taken_back.clear();
        }
        self.pools = HostPools::default();
        self.log_epoch = self.epoch + 1;
    }

    /// Books the rewards since the last observation, and then ends the trial or sees that there is
    /// one.
    pub fn before_decision(
        &mut self,
        robot: &RobotContext,
        slot: &mut TrialSlot,
        state: &State,
        feedback: Feedback,
        is_connected: bool,
        now: Moment,
    ) -> TrialView {
        let tracker = robot.tracker(now);
        if tracker.lacks_frames() {
            self.entry(robot).guide = None;
        }
        let began_mid_play = match self.settle(robot, slot, state, feedback, tracker) {
            Settled::Ended { is_unannounced, result } => {
                self.entry(robot).clear_trial();
                return TrialView::Ended { is_unannounced, result };
            }
            // A world sets up another play. A guide that has come meanwhile is for that one.
            Settled::MidPlay if robot.is_simulated => {
                return TrialView::Ended { is_unannounced: true, result: None };
            }
            Settled::MidPlay => true,
            Settled::Running => false,
        };
        if slot.is_none() {
            self.outbox.check_table(robot);
            let (table, history) = self.outbox.table(robot);
            let trial = slot.insert(Box::new(ActiveTrial::new(robot, table, history, self.epoch)));
            trial.began_mid_play = began_mid_play;
        }
        if let Some(trial) = slot.as_mut().filter(|_| robot.role.q.pooled) {
            self.follow_pool(robot, trial);
        }
        let awaits_table = is_connected
            && (self.outbox.awaits_table(robot) || self.pools.awaits(robot.role, robot.log));
        TrialView::Running { awaits_table, tracker }
    }

    /// Gives a pooled robot's trial the table to choose from. That is the one that its last trial
    /// left, until there is cause to make another.
    fn follow_pool(&mut self, robot: &RobotContext, trial: &mut ActiveTrial) {
        let version = self.pools.version(&robot.role.name, robot.log);
        if !trial.needs_pooled(version) {
            return;
        }
        let epoch = trial.epoch;
        let last = self.entry(robot).pooled.take().filter(|last| last.is_of(version, epoch));
        trial.fleet_trials = self.pools.trials(&robot.role.name, robot.log);
        trial.set_pooled(|own| {
            last.unwrap_or_else(|| {
                let fleet = version.zip(self.pools.table(robot.role, robot.log));
                PooledTable::new(robot.role, own, fleet, self.outbox.unsent_practice(robot), epoch)
            })
        });
    }

    /// Counts a decision towards its trial.
    pub fn after_decision(&mut self, robot: &RobotContext, trial: &mut ActiveTrial, step: &Step) {
        let held = self.entry(robot);
        if step.outcome == Outcome::Guided {
            trial.guided_id = trial.guided_id.or(held.guide.map(|guide| guide.trial_id));
        }
        match step.outcome {
            Outcome::Shadow { .. } => {}
            Outcome::Asks(_) => trial.asked = trial.asked.saturating_add(1),
            outcome if outcome.status() == Status::Acting => {
                trial.step(&step.situation.state, step.action, robot.poses());
            }
            _ => {}
        }
        held.progress =
            TrialProgress { steps: trial.steps, reward: trial.reward, best: trial.best };
    }

    /// Ends the trial of a robot that is about to leave, so that its practice is not lost.
    pub fn interrupt(&mut self, robot: &RobotContext, mut trial: ActiveTrial) {
        let pending = take(&mut self.entry(robot).pending);
        trial.earn(pending.reward);
        let ending = if pending.has_ended { Ending::Terminated } else { Ending::Interrupted };
        self.end(robot, trial, ending, &State::new());
    }

    /// Brings the trial up to date, and ends it if it is over.
    fn settle(
        &mut self,
        robot: &RobotContext,
        slot: &mut TrialSlot,
        state: &State,
        feedback: Feedback,
        tracker: Tracker,
    ) -> Settled {
        let pending = take(&mut self.entry(robot).pending);
        let Some(mut trial) = slot.take() else {
            let ended = Settled::Ended { is_unannounced: false, result: None };
            return if feedback.end.is_some() { ended } else { Settled::Running };
        };
        let is_current = self.refresh(robot, &mut trial);
        // A program that has been silent may have started again, in another episode.
        let has_crashed = pending.has_lapsed && feedback.end.is_none();
        trial.earn(pending.reward);
        trial.earn(if has_crashed { 0.0 } else { feedback.reward });

        let has_ended = pending.has_ended && trial.steps > 0;
        let is_spent = trial.steps >= trial.role().q.max_steps && !has_crashed;
        if let Some(poses) = robot.poses() {
            trial.see(poses);
        }
        // A teacher still sees what the tracker has lost, and its events still come.
        let is_lost = tracker == Tracker::Lost && trial.stage != Stage::Imitate;
        if !has_ended && (is_lost || tracker == Tracker::Stopped) {
            trial.lose_tracker();
        }
        // The play may end before the robot has taken another step in it.
        trial.began_mid_play &= has_ended || !pending.has_ended;
        let is_unwatched =
            trial.stage == Stage::Imitate && trial.steps > 0 && tracker.lacks_frames();
        let ending = match feedback.end {
            _ if has_ended => Ending::Terminated,
            _ if is_unwatched => Ending::Interrupted,
            Some(end) => end.into(),
            None if is_spent => Ending::Truncated,
            None if has_crashed || !is_current => Ending::Interrupted,
            None => {
                *slot = Some(trial);
                return Settled::Running;
            }
        };
        let is_mid_play = (trial.steps > 0 || trial.began_mid_play) && !has_crashed;
        let result = self.end(robot, *trial, ending, state);
        let is_unannounced = has_ended || is_spent;
        if is_unannounced || feedback.end.is_some() {
            return Settled::Ended { is_unannounced, result };
        }
        if is_mid_play { Settled::MidPlay } else { Settled::Running }
    }

    /// Says whether a trial can go on under the present stage and table.
    fn refresh(&self, robot: &RobotContext, trial: &mut ActiveTrial) -> bool {
        if trial.epoch == self.epoch {
            return true;
        }
        let practice_log = robot.log.practice_log();
        if trial.epoch < self.log_epoch
            || trial.steps == 0
            || !Arc::ptr_eq(&trial.task, robot.log.task())
            || (trial.stage, trial.staged_at) != practice_log.stage(robot.role)
        {
            return false;
        }
        trial.epoch = self.epoch;
        if trial.stage != Stage::Practise {
            (trial.table, trial.history) = self.outbox.table(robot);
        } else if practice_log.is_replaced(robot.role, robot.name, trial.history.upto) {
            return false;
        } else if trial.history.is_provisional
            || !practice_log.is_current(robot.role, robot.name, &trial.history)
        {
            let (table, history) = self.outbox.table(robot);
            trial.rebase(table, history);
        }
        true
    }

    /// Ends a trial, and gives its result if it has one. One that was last current under another
    /// log counts only if that log was taken back.
    fn end(
        &mut self,
        robot: &RobotContext,
        mut active: ActiveTrial,
        ending: Ending,
        state: &State,
    ) -> Option<TrialResult> {
        let is_same_task = Arc::ptr_eq(&active.task, robot.log.task());
        let ending = if is_same_task { ending } else { Ending::Interrupted };
        if !active.is_worth_keeping(ending) {
            return None;
        }
        active.add_point(None, robot.poses());
        self.last_id.1 += 1;
        let epoch = active.epoch;
        let (mut trial, pooled) =
            active.end(Uuid::from_u64_pair(self.last_id.0, self.last_id.1), ending, state);
        self.entry(robot).pooled = pooled;
        if epoch < self.log_epoch {
            let old = self.taken_back.iter().rfind(|(began, _)| epoch >= *began);
            let table = old.and_then(|(_, old)| carried(old, robot.log, robot.name, &trial.table));
            trial.table = table?;
        }
        let result = trial.result();
        self.outbox.add(trial);
        result
    }
}
