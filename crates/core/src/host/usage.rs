//! Which lessons drive a host's decisions.
//!
//! A decision pays for two counters. Only a bounded sample is traced to its lessons, at each report.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::RobotId;
use crate::log::LogState;
use crate::wire::{MOST_USES, Use};
use crate::{ActionId, Moment, Revision, Situation, Taught};

const MOST_SAMPLES: usize = MOST_USES / 2;
const MOST_REPEATED: usize = MOST_USES - MOST_SAMPLES;
/// A robot that keeps doing one action is first looked at after this many times, and then each
/// time that the number has doubled.
const FIRST_LOOK: u8 = 4;
/// Asking a learner for its reasons may read all its lessons, while no robot can decide. So about
/// this many are read in a second, and the lessons of a larger policy are not traced.
const READ_PER_SECOND: u64 = 16_384;
/// About so many are read for one report.
const READ_PER_REPORT: usize = 4096;
/// How many of a learner's weightiest lessons are searched for the action that it chose.
const MOST_REASONS: usize = 4;

/// A robot's latest decisions, for as long as they have had one action.
#[derive(Clone, Copy, Default)]
struct Streak {
    action: u16,
    length: u8,
    /// The low bits of the revision of the lesson that matched when it was last looked at.
    lesson: u32,
}

/// The decisions since the last report.
pub(super) struct Usage {
    rng: Xoshiro128PlusPlus,
    decisions: u64,
    samples: Vec<(Situation, ActionId)>,
    /// One decision in about this many is sampled.
    stride: u64,
    next_sample: u64,
    /// By robot.
    streaks: Vec<Streak>,
    repeated: Vec<Revision>,
    /// The decisions of learners that no lesson has been credited with yet.
    untraced: f64,
    /// When a learner may next be asked for its reasons.
    next_trace: Option<Moment>,
}

impl Default for Usage {
    fn default() -> Self {
        Self {
            rng: Xoshiro128PlusPlus::seed_from_u64(0),
            decisions: 0,
            samples: Vec::new(),
            stride: 1,
            next_sample: 0,
            streaks: Vec::new(),
            repeated: Vec::new(),
            untraced: 0.0,
            next_trace: None,
        }
    }
}

impl Usage {
    /// Notes that a robot acts on its policy.
    pub fn note(
        &mut self,
        robot: RobotId,
        situation: &Situation,
        action: ActionId,
        log_state: &LogState,
    ) {
        self.decisions += 1;
        if self.decisions >= self.next_sample {
            self.sample(situation, action);
        }
        if self.streaks.len() <= robot.index() {
            self.streaks.resize(robot.index() + 1, Streak::default());
        }
        let streak = &mut self.streaks[robot.index()];
        if streak.action != action.0 {
            *streak = Streak { action: action.0, ..Streak::default() };
        }
        // It goes round, so that a robot that stays for good is reported again.
        streak.length = streak.length.wrapping_add(1);
        if streak.length >= FIRST_LOOK && streak.length.is_power_of_two() {
            self.look_at(robot, situation, action, log_state);
        }
    }

    fn sample(&mut self, situation: &Situation, action: ActionId) {
        if self.samples.len() == MOST_SAMPLES {
            self.samples.retain(|_| self.rng.random());
            self.samples.truncate(MOST_SAMPLES - 1);
            self.stride = self.stride.saturating_mul(2);
        }
        self.samples.push((situation.clone(), action));
        // Robots decide in turn, so equal gaps would keep meeting the same ones.
        let gap = self.rng.random_range(1..self.stride.saturating_mul(2));
        self.next_sample = self.decisions.saturating_add(gap);
    }

    /// Notes the lesson that matches, if it also did at the last look in this streak.
    fn look_at(
        &mut self,
        robot: RobotId,
        situation: &Situation,
        action: ActionId,
        log_state: &LogState,
    ) {
        if self.repeated.len() == MOST_REPEATED {
            return;
        }
        let Some(lesson) = matching(situation, action, log_state) else { return };
        let earlier = &mut self.streaks[robot.index()].lesson;
        let is_repeated = *earlier == lesson.revision.0 as u32;
        *earlier = lesson.revision.0 as u32;
        if is_repeated && !lesson.is_confirmed && !self.repeated.contains(&lesson.revision) {
            self.repeated.push(lesson.revision);
        }
    }

    /// Traces the samples to their lessons, and starts again.
    pub fn take(&mut self, log_state: &LogState, now: Moment) -> Vec<Use> {
        let decisions = std::mem::take(&mut self.decisions);
        let each = decisions as f64 / self.samples.len().max(1) as f64;
        let mut uses = BTreeMap::new();
        for (lesson, decisions) in self.credit(each, log_state, now) {
            let used = uses.entry(lesson).or_insert(Use::none(lesson));
            used.samples += 1;
            used.decisions += decisions.round() as u64;
        }
        for lesson in self.repeated.drain(..) {
            uses.entry(lesson).or_insert(Use::none(lesson)).is_repeated = true;
        }
        self.samples.clear();
        self.stride = 1;
        self.next_sample = 0;
        uses.into_values().collect()
    }

    /// The lessons behind the samples, each with the decisions that it stands for. A sample stands
    /// for `each`, and also for those of its kind that there was no time to trace.
    fn credit(&mut self, each: f64, log_state: &LogState, now: Moment) -> Vec<(Revision, f64)> {
        let mut credited = Vec::new();
        let mut unmatched = Vec::new();
        for (situation, action) in &self.samples {
            let policy = log_state.policy(&situation.policy);
            let role = log_state.task().role(situation.policy.role);
            match matching(situation, *action, log_state) {
                Some(lesson) => credited.push((lesson.revision, each)),
                None if role.learner.is_fitted() && policy.count() as u64 <= READ_PER_SECOND => {
                    unmatched.push((policy, role, situation, *action));
                }
                None => {}
            }
        }
        self.untraced += each * unmatched.len() as f64;
        if unmatched.is_empty() || self.next_trace.is_some_and(|next| now < next) {
            return credited;
        }
        let read: usize = unmatched.iter().map(|(policy, ..)| policy.count()).sum();
        let step = read.div_ceil(READ_PER_REPORT).max(1);
        let decisions = std::mem::take(&mut self.untraced) / unmatched.len().div_ceil(step) as f64;
        let mut read = 0;
        for (policy, role, situation, action) in unmatched.into_iter().step_by(step) {
            let reasons = policy.behind(role, situation, MOST_REASONS);
            let lesson = reasons.iter().find(|lesson| lesson.accepts(action));
            credited.extend(lesson.map(|lesson| (lesson.revision, decisions)));
            read += policy.count() as u64;
        }
        self.next_trace = Some(now + read * 1000 / READ_PER_SECOND);
        credited
    }
}

fn matching<'a>(
    situation: &'a Situation,
    action: ActionId,
    log_state: &'a LogState,
) -> Option<&'a Taught> {
    let role = log_state.task().role(situation.policy.role);
    Some(log_state.policy(&situation.policy).deciding(role, situation, action)?)
}
