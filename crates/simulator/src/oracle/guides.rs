//! The guides that the hub was given, and the steps that robots took by them.

use tutela_core::Name;

use super::lesson::LessonRecord;
use crate::robot::Robot;
use crate::task::{Edition, Facts, Kind};

/// A guide lapses within this long of reaching the hub.
const LAPSE_MS: u64 = 500;

#[derive(Default)]
pub struct Guides {
    /// Each with its robot, its action and when the hub was given it, oldest first.
    given: Vec<(Name, usize, u64)>,
    steps: Vec<(Kind, Facts, usize)>,
}

impl Guides {
    pub fn give(&mut self, robot: &Name, action: usize, now: u64) {
        self.given.push((robot.clone(), action, now));
    }

    /// Whether a guide to `action` may still hold.
    pub fn allows(&self, robot: &Robot, action: usize, now: u64) -> bool {
        let mut fresh = self.given.iter().rev().take_while(|(.., at)| now - at <= LAPSE_MS);
        fresh.any(|(name, given, _)| *name == robot.name && *given == action)
    }

    pub fn follow(&mut self, robot: &Robot, facts: Facts, action: usize) {
        self.steps.push((robot.kind, facts, action));
    }

    /// Whether a robot was guided to do what `lesson` says.
    pub fn has_shown(&self, lesson: &LessonRecord, edition: Edition) -> bool {
        self.steps.iter().any(|(kind, facts, action)| {
            *kind == lesson.kind
                && lesson.actions == 1 << action
                && lesson.matches(facts, edition, 0.0)
        })
    }
}
