//! What a host knows of its teams' poses, and the rewards that it reads off them.

use super::{HostState, RobotId};
use crate::Moment;
use crate::monitor::{Earned, Frame, Track, TrackingState};
use crate::task::RewardKind;
use crate::wire::Status;

/// Whether the monitor's rewards are reaching a robot.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tracker {
    /// They are, or it has none to get.
    Sound,
    /// No frame has ever come.
    Unheard,
    /// Frames came, and have stopped.
    Silent,
}

impl HostState {
    pub(crate) fn track(&self, robot: RobotId) -> Option<&Track> {
        self.teams.get(self.seats[robot.index()].team?).track.as_deref()
    }

    /// The latest poses of a robot's team, if it is tracked. A world's are never old.
    pub fn tracking_state(&self, robot: RobotId, now: Moment) -> Option<TrackingState> {
        let track = self.track(robot)?;
        Some(if !self.mode.is_simulated() {
            track.tracking_state(now)
        } else {
            track.last().clone()
        })
    }

    pub(crate) fn tracker(&self, robot: RobotId, now: Moment) -> Tracker {
        let (seat, rewards) = (&self.seats[robot.index()], &self.role(robot).rewards);
        if self.mode.is_simulated() || seat.team.is_none() || rewards.is_empty() {
            return Tracker::Sound;
        }
        let Some(track) = self.track(robot) else { return Tracker::Unheard };
        // Frames that have lost the robot, or what it is to approach, pay it no progress either.
        let needed = rewards.iter().flat_map(|reward| match &reward.kind {
            RewardKind::Progress { closer_to, .. } => Some([&*seat.name, closer_to.as_str()]),
            RewardKind::Event { .. } => None,
        });
        let unseen = needed.flatten().filter_map(|name| track.last().things.get(name));
        let unseen_ms = unseen.map(|thing| thing.unseen_ms).max().unwrap_or(0);
        let age_ms = track.age_ms(now).saturating_add(unseen_ms);
        if age_ms > self.log_state.task().silent_after_ms {
            Tracker::Silent
        } else {
            Tracker::Sound
        }
    }

    /// Takes a frame from the world of `robot`, whose monitor is on this host.
    pub fn take_frame(&mut self, robot: RobotId, frame: &Frame, now: Moment) {
        let Some(id) = self.seats[robot.index()].team else { return };
        let (team, task_version) = (self.teams.get_mut(id), self.log_state.task_version());
        let held = team.track.take();
        let epoch = held.as_ref().map_or(0, |track| track.last().epoch + 1);
        let begin = || Box::new(Track::new(team.name.clone(), task_version, epoch, now));
        let mut track =
            held.filter(|track| track.can_take(frame, task_version)).unwrap_or_else(begin);
        track.take(frame, self.log_state.task(), now);
        team.track = Some(track);
        self.pay_team(robot, now);
    }

    /// Takes the hub's monitor's word, unless it is old news.
    pub(super) fn see(&mut self, tracking_state: TrackingState, now: Moment) {
        let Some(team) = self.teams.named_mut(&tracking_state.team) else { return };
        let held = team.track.as_ref().map(|track| track.last());
        let is_old = held.is_some_and(|it| {
            it.epoch == tracking_state.epoch && it.sequence >= tracking_state.sequence
        });
        if !is_old && tracking_state.task_version == self.log_state.task_version() {
            team.track = Some(Box::new(Track::of(tracking_state, now)));
            let member = team.members[0];
            self.pay_team(member, now);
        }
    }

    pub(super) fn reading(&self, robot: RobotId, tracking_state: &TrackingState) -> (u64, Earned) {
        let seat = &self.seats[robot.index()];
        (tracking_state.epoch, tracking_state.earned(seat.role, &seat.name))
    }

    /// Pays each teammate of `member` what the totals have grown by since it last read them.
    fn pay_team(&mut self, member: RobotId, now: Moment) {
        let Some(team) = self.seats[member.index()].team.map(|id| self.teams.get(id)) else {
            return;
        };
        let Some(tracking_state) = team.track.as_ref().map(|track| track.last()) else { return };
        for &robot in &team.members {
            let (seat, (epoch, total)) =
                (&self.seats[robot.index()], self.reading(robot, tracking_state));
            let Some(notes) = self.coaching.notes.get_mut(&robot) else { continue };
            let before = match notes.read.replace((epoch, total)) {
                Some((same, before)) if same == epoch => before,
                Some(_) => Earned::default(),
                None if tracking_state.sequence == 1
                    && tracking_state.age_ms <= now.since(seat.joined) =>
                {
                    Earned::default()
                }
                // What was paid before the robot came is not its own.
                None => total,
            };
            // Nor is what happens between the end of a trial and the start of the next.
            if !notes.since.has_ended {
                let may_be_carried = seat.status == Status::Paused;
                notes.since.earn(if may_be_carried {
                    0.0
                } else {
                    total.progress - before.progress
                });
                notes.since.earn(total.events - before.events);
                notes.since.has_ended = total.ends > before.ends;
            }
        }
    }
}
