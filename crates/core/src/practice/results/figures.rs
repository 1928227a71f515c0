//! Sums over trials, and the means that they give.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg};

use serde::Serialize;
use utoipa::ToSchema;

use super::{Goals, TrialResult};

/// Rewards are summed as whole numbers, so that undoing an absurd one leaves no rounding behind.
const UNITS_PER_REWARD: f64 = 1e9;
/// A larger reward counts as this, so that no sum overflows.
const MAX_REWARD: f64 = 1e15;

/// How some trials went.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Figures {
    /// How many they are.
    pub trials: i64,
    /// How many of them reached a goal. Null if the role has no goals.
    pub goals: Option<i64>,
    /// Their mean number of steps.
    pub steps: f64,
    /// Their mean reward.
    pub reward: f64,
}

/// The negative of a trial's sums takes that trial out again.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sums {
    pub trials: i64,
    goals: i64,
    steps: i64,
    reward: i128,
}

impl Sums {
    pub fn of(result: &TrialResult) -> Self {
        let reward = result.reward.clamp(-MAX_REWARD, MAX_REWARD) * UNITS_PER_REWARD;
        Self {
            trials: 1,
            goals: result.is_goal.into(),
            steps: result.steps.into(),
            reward: reward.round() as i128,
        }
    }

    /// There are none without a trial.
    pub fn figures(self, goals: Goals) -> Option<Figures> {
        let trials = self.trials as f64;
        (self.trials > 0).then(|| Figures {
            trials: self.trials,
            goals: (goals != Goals::None).then_some(self.goals),
            steps: self.steps as f64 / trials,
            reward: self.reward as f64 / trials / UNITS_PER_REWARD,
        })
    }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            trials: self.trials + other.trials,
            goals: self.goals + other.goals,
            steps: self.steps + other.steps,
            reward: self.reward + other.reward,
        }
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Sums {
    type Output = Self;

    fn neg(self) -> Self {
        Self { trials: -self.trials, goals: -self.goals, steps: -self.steps, reward: -self.reward }
    }
}

impl Sum for Sums {
    fn sum<I: Iterator<Item = Self>>(sums: I) -> Self {
        sums.fold(Self::default(), Add::add)
    }
}
