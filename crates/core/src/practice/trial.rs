//! A trial that has ended, and what a robot says about its course.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Experience, QSnapshot, Stage, Trajectory};
use crate::Name;

/// The largest trial that is recorded, with its table.
pub const MAX_TRIAL_BYTES: usize = 2 << 20;

/// How a robot's own program ends a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    /// Nothing follows the last state.
    Terminated,
    /// It was cut off, so the last state still has a value.
    Truncated,
}

/// What an observation tells the `q` learner.
#[derive(Clone, Copy, Debug, Default)]
pub struct Feedback {
    /// The robot's own reward since its last observation. It is finite.
    pub reward: f64,
    /// Whether this observation is the trial's last.
    pub end: Option<End>,
    /// Whether `allowed` left out `while_waiting`. That is never barred, but nor is it explored.
    pub shuns_waiting: bool,
}

/// How a trial ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// By an event such as a goal, or by the robot's own word.
    Terminated,
    /// It ran out of steps or time.
    Truncated,
    /// The robot fell silent or left, or its stage, task or table changed. It is no result.
    Interrupted,
}

impl From<End> for Ending {
    fn from(end: End) -> Self {
        match end {
            End::Terminated => Self::Terminated,
            End::Truncated => Self::Truncated,
        }
    }
}

/// What a world is told of a trial that was not interrupted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrialResult {
    /// In which stage it was.
    pub stage: Stage,
    /// The robot's actions.
    pub steps: u32,
    /// The sum of its rewards. It is narrow, since every decision has room for it.
    pub reward: f32,
}

/// One run from a start to an end, as a host gives it to the monitor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// Makes sending it again harmless. A guided trial's is the id that came with its first guide.
    pub id: Uuid,
    /// Who.
    pub robot: Name,
    /// In which stage.
    pub stage: Stage,
    /// How it ended.
    pub ending: Ending,
    /// The robot's actions.
    pub steps: u32,
    /// The observations that it met with a question instead.
    pub asked: u32,
    /// The sum of its rewards.
    pub reward: f64,
    /// The practice trial that came before it in the robot's table.
    pub follows: Option<Uuid>,
    /// The robot's table afterwards. The monitor adds a guided trial to it.
    pub table: QSnapshot,
    /// What was learned from.
    pub experience: Experience,
    /// Where things went, if they were tracked.
    pub trail: Trajectory,
}

impl Trial {
    pub(super) fn result(&self) -> Option<TrialResult> {
        let Self { stage, steps, reward, ending, .. } = *self;
        (ending != Ending::Interrupted).then_some(TrialResult {
            stage,
            steps,
            reward: reward as f32,
        })
    }

    /// At least its size on the wire, in bytes.
    pub fn weight(&self) -> usize {
        self.table.weight() + self.experience.weight() + self.trail.weight() + 512
    }

    /// Whether one that came from another machine can be stored, and read again.
    pub fn is_sound(&self) -> bool {
        self.reward.is_finite()
            && self.table.is_sound()
            && self.experience.is_sound()
            && self.weight() <= MAX_TRIAL_BYTES
    }
}

#[cfg(test)]
impl Trial {
    /// A practice trial of `r1` that left this table.
    pub(super) fn practice(id: u128, table: QSnapshot) -> Self {
        Self {
            id: Uuid::from_u128(id),
            robot: "r1".into(),
            stage: Stage::Practise,
            ending: Ending::Terminated,
            steps: 1,
            asked: 0,
            reward: 0.0,
            follows: None,
            table,
            experience: Experience::default(),
            trail: Trajectory::default(),
        }
    }
}
