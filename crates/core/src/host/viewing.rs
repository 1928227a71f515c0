//! Single robots, as the teacher sees them.

use std::ops::Bound;

use super::{HostState, RobotId};
use crate::wire::{Query, Reply, RobotView};
use crate::{Moment, State, Value};

/// The robots in a report, and those that always have a long timeline.
const FEW: usize = 64;
const MOST_LISTED: usize = 1024;
const SHORT: u16 = 8;
const LONG: u16 = 256;
/// How long a robot's timeline stays long after someone has looked at it.
const WATCH_MS: u64 = 120_000;

/// How many decisions a robot remembers while nobody watches it.
pub(super) fn usual_depth(robot: RobotId) -> u16 {
    if robot.index() < FEW { LONG } else { SHORT }
}

impl HostState {
    /// The reply to the hub's query, but for a world's scene.
    pub fn reply(&mut self, query: &Query, now: Moment) -> Reply {
        let task_version = self.log_state.task_version();
        let (robots, timeline, scene, progress) = Default::default();
        let mut reply = Reply { task_version, robots, timeline, scene, progress };
        match query {
            Query::Robots { after, limit } => {
                let limit = self.fewer_if_wide(MOST_LISTED).min(*limit);
                reply.robots = self.views_after(after.as_deref(), now).take(limit).collect();
            }
            Query::Robot(name) | Query::Guide(name, _) => {
                let Some(robot) = self.robot(name) else { return reply };
                if let Query::Guide(_, guide) = query {
                    self.guide(robot, guide, now);
                }
                reply.progress = self.progress(robot, now);
                self.watch(robot, now);
                reply.robots.push(self.view(robot, now));
                reply.timeline = self.seats[robot.index()].history.timeline(self.role(robot), now);
                let excess = reply.timeline.len().saturating_sub(self.fewer_if_wide(LONG.into()));
                reply.timeline.drain(..excess);
            }
        }
        reply
    }

    /// The robots for a report: a world's first few, or the next few of an agent.
    pub(super) fn some_views(&mut self, now: Moment) -> Vec<RobotView> {
        let limit = self.fewer_if_wide(FEW).min(self.count());
        if self.mode.is_simulated() {
            let first = self.seats.iter().take(limit);
            return first.map(|(index, _)| self.view(RobotId(index as u32), now)).collect();
        }
        let next = self.views_after(self.outbox.cursor.as_deref(), now);
        let views: Vec<_> = next.chain(self.views_after(None, now)).take(limit).collect();
        self.outbox.cursor = views.last().map(|view| view.name.clone());
        views
    }

    fn views_after(&self, after: Option<&str>, now: Moment) -> impl Iterator<Item = RobotView> {
        let from = after.map_or(Bound::Unbounded, Bound::Excluded);
        let robots = self.by_name.range::<str, _>((from, Bound::Unbounded));
        robots.map(move |(_, &robot)| self.view(robot, now))
    }

    fn view(&self, robot: RobotId, now: Moment) -> RobotView {
        let (seat, role) = (&self.seats[robot.index()], self.role(robot));
        let unknown = || (State::from_elem(Value::NULL, role.features.len()), role.while_waiting);
        let last = seat.history.last(role, now);
        let (state, action) = last.map_or_else(unknown, |last| (last.state, last.action));
        RobotView {
            name: seat.name.clone(),
            role: role.id,
            team: self.team(robot).cloned(),
            status: seat.status,
            paused: self.is_paused(robot),
            paused_by_name: self.pauses.as_of(Some(&seat.name)),
            state,
            action,
            revision: self.log_state.fitted_to(&self.policy_key(robot)),
            age_ms: now.since(seat.joined),
        }
    }

    fn watch(&mut self, robot: RobotId, now: Moment) {
        if self.watched.len() < FEW || self.watched.contains_key(&robot) {
            self.watched.insert(robot, now + WATCH_MS);
            self.resize_history(robot, LONG);
        }
    }

    pub(super) fn stop_watching(&mut self, now: Moment) {
        let lapsed: Vec<_> = self.watched.extract_if(.., |_, until| *until <= now).collect();
        for (robot, _) in lapsed {
            self.resize_history(robot, usual_depth(robot));
        }
    }

    fn resize_history(&mut self, robot: RobotId, depth: u16) {
        let seat = &mut self.seats[robot.index()];
        seat.history.resize(self.log_state.task().role(seat.role), depth);
    }
}
