//! Where things went during a trial, for a replay.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::TrackingState;
use super::monitor::targets;
use crate::task::Role;
use crate::{ActionId, Name};

/// A longer trial keeps every second point, then every fourth, and so on.
const MOST_POINTS: usize = 2048;
/// The robot comes first, then what it is paid to approach, then the rest.
const MOST_THINGS: usize = 8;

/// A pose in little room: x and y in metres, and any heading in radians.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompactPose(pub f32, pub f32, pub Option<f32>);

/// A step's number, its action unless the trial had ended, and a pose for each tracked name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point(pub u32, pub Option<ActionId>, pub SmallVec<[Option<CompactPose>; 2]>);

/// A trial's trajectories: the latest tracked poses at each step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trajectory {
    /// The tracked things.
    pub names: Vec<Name>,
    /// The role's actions at the time.
    pub actions: Vec<String>,
    /// Oldest first.
    pub points: Vec<Point>,
    /// How often the points were halved.
    pub halvings: u32,
}

impl Trajectory {
    /// Adds a step, or with no `action` the trial's end.
    pub(super) fn add(
        &mut self,
        step: u32,
        action: Option<ActionId>,
        tracking_state: &TrackingState,
        robot: &Name,
        role: &Role,
    ) {
        if self.points.is_empty() {
            self.actions = role.actions.iter().map(|action| action.name.clone()).collect();
        }
        if self.names.len() < tracking_state.things.len().min(MOST_THINGS) {
            self.name_more(tracking_state, robot, role);
        }
        if self.points.len() >= MOST_POINTS {
            self.halvings += 1;
            self.points.retain(|point| point.0.trailing_zeros() >= self.halvings);
        }
        if action.is_none() || step.trailing_zeros() >= self.halvings {
            let compact = |name| {
                let pose = tracking_state.things.get(name)?.pose;
                Some(CompactPose(
                    pose.x as f32,
                    pose.y as f32,
                    pose.heading.map(|angle| angle as f32),
                ))
            };
            self.points.push(Point(step, action, self.names.iter().map(compact).collect()));
        }
    }

    fn name_more(&mut self, tracking_state: &TrackingState, robot: &Name, role: &Role) {
        let tracked = tracking_state.things.keys().map(|name| &**name);
        let wanted = [&**robot].into_iter().chain(targets(role)).chain(tracked);
        for (name, _) in wanted.filter_map(|name| tracking_state.things.get_key_value(name)) {
            if self.names.len() < MOST_THINGS && !self.names.contains(name) {
                self.names.push(name.clone());
            }
        }
    }

    pub(super) fn weight(&self) -> usize {
        let names =
            self.names.iter().map(|name| name.len()).chain(self.actions.iter().map(String::len));
        names.map(|bytes| bytes + 3).sum::<usize>()
            + self.points.iter().map(|point| 12 + 16 * point.2.len()).sum::<usize>()
    }
}
