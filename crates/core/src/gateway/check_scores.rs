//! How the robots have done in blind checks.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;
use utoipa::ToSchema;

use crate::Taught;
use crate::log::LogState;
use crate::task::RoleId;

/// How many of a role's latest checks estimate its error.
const RECENT: usize = 200;
/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// Some blind checks, and what they say of the error rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Score {
    /// How many were answered.
    pub answered: u64,
    /// In how many the teacher chose otherwise than the robot.
    pub wrong: u64,
    /// The low end of Wilson's 95% interval.
    pub low: f64,
    /// Its high end.
    pub high: f64,
}

impl Score {
    fn new(answered: u64, wrong: u64) -> Self {
        let n = answered as f64;
        let k = wrong as f64;
        let variance = if answered == 0 { 0.0 } else { k * (n - k) / n };
        let centre = (k + Z * Z / 2.0) / (n + Z * Z);
        let reach = Z * (variance + Z * Z / 4.0).sqrt() / (n + Z * Z);
        let low = if wrong == 0 { 0.0 } else { centre - reach };
        let high = if wrong == answered { 1.0 } else { centre + reach };
        Self { answered, wrong, low, high }
    }
}

/// The scores follow from the live lessons alone, so they survive a restart and heed an undo.
#[derive(Default)]
pub(super) struct CheckScores {
    /// Whether each was wrong, newest first.
    recent: BTreeMap<RoleId, VecDeque<bool>>,
    answered: u64,
    wrong: u64,
    is_outdated: bool,
}

impl CheckScores {
    pub fn add(&mut self, lesson: &Taught) {
        self.is_outdated |= !lesson.replaces.is_empty();
        let Some(chose) = lesson.chose else { return };
        let recent = self.recent.entry(lesson.situation.policy.role).or_default();
        recent.truncate(RECENT - 1);
        recent.push_front(!lesson.accepts(chose));
        self.answered += 1;
        self.wrong += u64::from(!lesson.accepts(chose));
    }

    /// Notes an undo. Most lessons answered no check and replaced none, and need no recount.
    pub fn remove(&mut self, lesson: &Taught) {
        self.is_outdated |= lesson.chose.is_some() || !lesson.replaces.is_empty();
    }

    pub fn outdate(&mut self) {
        self.is_outdated = true;
    }

    pub fn settle(&mut self, log_state: &LogState) {
        if self.is_outdated {
            *self = Self::default();
            log_state.live().for_each(|lesson| self.add(lesson));
            self.is_outdated = false;
        }
    }

    pub fn total(&self) -> Score {
        Score::new(self.answered, self.wrong)
    }

    pub fn recent(&self, role: RoleId) -> Score {
        let recent = || self.recent.get(&role).into_iter().flatten();
        Score::new(recent().count() as u64, recent().filter(|wrong| **wrong).count() as u64)
    }
}
