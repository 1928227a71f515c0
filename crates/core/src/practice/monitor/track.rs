//! One team's frames, added up.

use std::collections::BTreeSet;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use utoipa::ToSchema;

use super::{Frame, MAX_THINGS, Pose};
use crate::task::{RewardKind, Role, RoleId, Task};
use crate::{EntryId, Moment, Name};

/// All that the monitor tells a team. Each outdates the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackingState {
    /// Who is tracked.
    pub team: Name,
    /// The task whose rewards these are.
    pub task_version: EntryId,
    /// A random number. Under another one, the totals have started again from 0.
    pub epoch: u64,
    /// How many frames there have been.
    pub sequence: u64,
    /// How long ago the last was.
    pub age_ms: u64,
    /// The time from the first frame to the last.
    span_ms: u64,
    /// All that has been seen.
    pub things: IndexMap<Name, TrackedObject, RandomState>,
    /// What events have paid, and how many trials they ended, for each role that has rewards.
    events: SmallVec<[(RoleId, f64, u64); 1]>,
}

/// A robot, a ball, or whatever else a tracker names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackedObject {
    /// Where it was last seen.
    pub pose: Pose,
    /// How long before the last frame that was.
    pub unseen_ms: u64,
    /// What its progress has paid, were it a robot of each role that has rewards.
    progress: SmallVec<[f64; 1]>,
}

/// A team's latest poses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Tracking {
    /// By name.
    pub poses: IndexMap<String, Pose>,
    /// How long ago the last frame was.
    pub age_ms: u64,
    /// Whether that is longer than the task's `silent_after_ms`, or something is `lost`.
    pub silent: bool,
    /// The robots and targets that rewards depend on, and that have been out of sight for as long.
    pub lost: Vec<String>,
}

/// What the monitor has paid a robot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Earned {
    /// For moving closer to things.
    pub progress: f64,
    /// For events.
    pub events: f64,
    /// How many frames have ended a trial.
    pub ends: u64,
}

impl TrackingState {
    /// A robot's totals in this epoch.
    pub fn earned(&self, role: RoleId, robot: &str) -> Earned {
        let Some(at) = self.events.iter().position(|(paid, ..)| *paid == role) else {
            return Earned::default();
        };
        let progress = self.things.get(robot).and_then(|thing| thing.progress.get(at));
        let (_, events, ends) = self.events[at];
        Earned { progress: progress.copied().unwrap_or(0.0), events, ends }
    }

    /// Whether it says at least as much as `other`.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.epoch == other.epoch && self.sequence >= other.sequence
    }

    /// Whether the frames have lost sight of something, `age_ms` after the last. What no frame has
    /// shown is out of sight since the first.
    pub(crate) fn has_lost(&self, name: &str, age_ms: u64, task: &Task) -> bool {
        let unseen_ms = self.things.get(name).map_or(self.span_ms, |thing| thing.unseen_ms);
        // Once frames have stopped, the tracker is at fault, and not each thing that it showed.
        let since_ms = if age_ms > task.silent_after_ms { 0 } else { age_ms };
        unseen_ms.saturating_add(since_ms) > task.silent_after_ms
    }

    /// The poses of all that is in sight, and what is lost of that which these robots need.
    pub fn tracking<'a>(
        &self,
        task: &Task,
        robots: impl IntoIterator<Item = (&'a str, &'a Role)>,
    ) -> Tracking {
        let is_lost = |name: &str| self.has_lost(name, self.age_ms, task);
        let held = self.things.iter().filter(|(name, _)| !is_lost(name));
        let all_needed = robots.into_iter().flat_map(|(robot, role)| needed(robot, role));
        let lost = BTreeSet::from_iter(all_needed.filter(|name| is_lost(name)));
        Tracking {
            poses: held.map(|(name, thing)| (name.to_string(), thing.pose)).collect(),
            age_ms: self.age_ms,
            silent: self.age_ms > task.silent_after_ms || !lost.is_empty(),
            lost: lost.into_iter().map(String::from).collect(),
        }
    }
}

/// One team's frames, added up.
pub struct Track {
    tracking_state: TrackingState,
    /// When the last frame came.
    at: Moment,
}

impl Track {
    /// A track with no frames yet.
    pub fn new(team: Name, task_version: EntryId, epoch: u64, now: Moment) -> Self {
        let tracking_state = TrackingState {
            team,
            task_version,
            epoch,
            sequence: 0,
            age_ms: 0,
            span_ms: 0,
            things: IndexMap::default(),
            events: SmallVec::new(),
        };
        Self { tracking_state, at: now }
    }

    /// A copy of a track that is kept elsewhere.
    pub fn of(tracking_state: TrackingState, now: Moment) -> Self {
        Self { at: now.ago(tracking_state.age_ms), tracking_state }
    }

    /// How long ago the last frame was.
    pub fn age_ms(&self, now: Moment) -> u64 {
        now.since(self.at)
    }

    /// The tracking state as of the last frame.
    pub fn last(&self) -> &TrackingState {
        &self.tracking_state
    }

    /// The tracking state as of now.
    pub fn tracking_state(&self, now: Moment) -> TrackingState {
        TrackingState { age_ms: self.age_ms(now), ..self.tracking_state.clone() }
    }

    /// Whether the totals can go on with `frame`, under the task of `task_version`.
    pub fn can_take(&self, frame: &Frame, task_version: EntryId) -> bool {
        let things = &self.tracking_state.things;
        let new = || frame.poses.iter().filter(|(name, _)| !things.contains_key(name)).count();
        self.tracking_state.task_version == task_version
            && (things.len() + frame.poses.len() <= MAX_THINGS
                || things.len() + new() <= MAX_THINGS)
    }

    /// Pays the rewards of a frame, and takes its poses.
    pub fn take(&mut self, frame: &Frame, task: &Task, now: Moment) {
        let elapsed_ms = now.since(std::mem::replace(&mut self.at, now));
        self.tracking_state.sequence += 1;
        self.tracking_state.span_ms += elapsed_ms;
        for (at, role) in task.roles.iter().filter(|role| !role.rewards.is_empty()).enumerate() {
            if at == self.tracking_state.events.len() {
                self.tracking_state.events.push((role.id, 0.0, 0));
            }
            self.pay(at, role, frame);
        }
        let TrackingState { things, events, .. } = &mut self.tracking_state;
        things.values_mut().for_each(|thing| thing.unseen_ms += elapsed_ms);
        for (name, pose) in &frame.poses {
            let progress = SmallVec::from_elem(0.0, events.len());
            let new = TrackedObject { pose: *pose, unseen_ms: 0, progress };
            let thing = things.entry(name.clone()).or_insert(new);
            thing.pose = *pose;
            thing.unseen_ms = 0;
        }
    }

    fn pay(&mut self, at: usize, role: &Role, frame: &Frame) {
        let TrackingState { things, events, .. } = &mut self.tracking_state;
        let mut ends = false;
        for reward in &role.rewards {
            match &reward.kind {
                RewardKind::Event { event, value, ends_trial } if frame.events.contains(event) => {
                    events[at].1 += value;
                    ends |= ends_trial;
                }
                RewardKind::Event { .. } => {}
                RewardKind::Progress { closer_to, per_metre } => {
                    let seen = frame.poses.iter().find(|(name, _)| **name == **closer_to);
                    let last_seen = || things.get(closer_to.as_str()).map(|thing| thing.pose);
                    let Some(target) = seen.map(|(_, pose)| *pose).or_else(last_seen) else {
                        continue;
                    };
                    // Both distances are to where the target is now, so only the robot's own move
                    // pays, and kicking the ball away costs nothing.
                    for (name, pose) in &frame.poses {
                        let Some(thing) = things.get_mut(name) else { continue };
                        let metres = thing.pose.distance(target) - pose.distance(target);
                        thing.progress[at] += per_metre * metres;
                    }
                }
            }
        }
        events[at].2 += u64::from(ends);
    }
}

/// What frames must show for a robot's progress to be paid: itself, and its targets.
pub(crate) fn needed<'a>(robot: &'a str, role: &'a Role) -> impl Iterator<Item = &'a str> {
    targets(role).flat_map(move |target| [robot, target])
}

/// What the robots of a role are paid to approach.
pub(crate) fn targets(role: &Role) -> impl Iterator<Item = &str> {
    role.rewards.iter().filter_map(|reward| match &reward.kind {
        RewardKind::Progress { closer_to, .. } => Some(closer_to.as_str()),
        RewardKind::Event { .. } => None,
    })
}
