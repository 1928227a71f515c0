//! Teach, then practise: the `q` learner, from Gu and Hu's "Teaching Robots to Coordinate their
//! Behaviours".
//!
//! A guided trial is an entry of the log, like a lesson, and teaches every table of its policy.
//! Practice is each robot's own: its host keeps the table, and the monitor records it.

mod attempt;
mod carrying;
mod experience;
mod practice_log;
mod table;
mod trail;
mod trial;

pub(crate) use attempt::Attempt;
pub use experience::Experience;
pub use practice_log::{Guided, PracticeChange, PracticeLog};
use serde::{Deserialize, Serialize};
pub use table::{QSnapshot, QTable, Row};
pub use trail::{Point, Spot, Trajectory};
pub use trial::{Ending, MAX_TRIAL_BYTES, Trial};
use utoipa::ToSchema;

use crate::name::unknown;
use crate::task::Misfit;

/// What the robots of a `q` role do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// What a teacher guides them to. They learn when the trial ends.
    #[default]
    Imitate,
    /// Mostly their best action, and now and then any. They learn as they go.
    Practise,
    /// The best action that they have tried. They learn nothing.
    Perform,
}

impl Stage {
    const ALL: [Self; 3] = [Self::Imitate, Self::Practise, Self::Perform];

    /// Its name in the API.
    pub fn word(self) -> &'static str {
        ["imitate", "practise", "perform"][self as usize]
    }
}

impl std::str::FromStr for Stage {
    type Err = Misfit;

    fn from_str(word: &str) -> Result<Self, Misfit> {
        let found = Self::ALL.into_iter().find(|stage| stage.word() == word);
        found.ok_or_else(|| Misfit(unknown("stage", word, Self::ALL.map(Self::word))))
    }
}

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
