//! How the fleet and the teaching are going.

use super::{Dispute, Gateway, Point, Score, Unreached};
use crate::practice::Stage;
use crate::task::{Feature, Learner};
use crate::wire::{RobotView, Tally};
use crate::{Moment, Revision};

/// How one role is doing.
#[derive(Clone, Debug, PartialEq)]
pub struct RoleSummary {
    /// Its live lessons.
    pub lessons: usize,
    /// Its robots now, and all that they have done.
    pub tally: Tally,
    /// The share of its recent decisions made alone.
    pub autonomy: Option<f64>,
    /// The time since it last had a new question.
    pub since_new_ms: Option<u64>,
    /// Its recent blind checks.
    pub checks: Score,
    /// How many of its states are disputed.
    pub disputes: usize,
    /// Those of them whose live lessons still contradict each other.
    pub unsettled: usize,
    /// Its stage, if it has the `q` learner.
    pub stage: Option<Stage>,
}

impl Gateway {
    /// How each role is doing, in the task's order.
    pub fn roles(&self, now: Moment) -> Vec<RoleSummary> {
        let roles = self.log_state.task().roles.iter().zip(self.soft.fleet.tallies());
        let summaries = roles.map(|(role, tally)| RoleSummary {
            lessons: self.log_state.count(role.id),
            tally,
            autonomy: self.soft.autonomy.of(role.id),
            since_new_ms: self.soft.queue.last_new(role.id).map(|at| now.since(at)),
            checks: self.record.recent(role.id),
            disputes: self.disputes.count(role.id),
            unsettled: self.disputes.unsettled(role.id),
            stage: (role.learner == Learner::Q)
                .then(|| self.log_state.practice_log().stage(role).0),
        });
        summaries.collect()
    }

    /// All blind checks whose answers are live.
    pub fn checks(&self) -> Score {
        self.record.total()
    }

    /// The median time of recent answers.
    pub fn ms_per_answer(&self) -> Option<u64> {
        self.soft.holds.ms_per_answer()
    }

    /// The robots that a pause is not known to have reached.
    pub fn unreached(&self) -> Unreached {
        let agents = self.unpaused_agents();
        self.soft.fleet.unreached(
            self.log_state.pauses(),
            &self.registry,
            &self.recovery.index,
            agents,
        )
    }

    /// Up to `limit` robots, offline ones first.
    pub fn robots(&self, limit: usize) -> Vec<RobotView> {
        self.soft.fleet.sample(limit)
    }

    /// Autonomy against lessons.
    pub fn curve(&self) -> &[Point] {
        &self.soft.autonomy.curve
    }

    /// How many robots each of the latest lessons freed, once a host has reported on it.
    pub fn freed(&self) -> Vec<(Revision, u64)> {
        self.soft.freed.counts()
    }

    /// The latest answers that freed nobody because a reading drifted, each with that feature.
    pub fn drift(&self, now: Moment) -> Vec<(Revision, &Feature)> {
        self.soft.freed.drift(&self.soft.queue, self.log_state.task(), now)
    }

    /// The `limit` most contested states.
    pub fn disputes(&self, limit: usize) -> Vec<Dispute> {
        self.disputes.list(limit, &self.log_state)
    }
}
