//! What a policy says about a situation.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::ActionId;

/// Why a robot asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Nothing like it was taught.
    New,
    /// Similar lessons point different ways.
    Unsure,
    /// A feature is null, and no lesson covers that.
    Missing,
    /// Lessons for this very state disagree.
    Disputed,
    /// What was taught is not allowed now.
    NotAllowed,
    /// What was taught keeps failing.
    Failed,
    /// The robot did not wait; it wants to know whether it was right.
    Check,
    /// No robot waits; a lesson for this state deserves a second look.
    Confirm,
    /// It is to imitate and no teacher guides it, or its drive was cut off. This is no question.
    Unguided,
    /// Its trial needs the tracker, which is silent. This is no question.
    Untracked,
}

impl Reason {
    /// Whether a question with this reason stops no robot.
    pub fn is_optional(self) -> bool {
        matches!(self, Self::Check | Self::Confirm)
    }
}

/// A policy's best allowed action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    /// The action.
    pub action: ActionId,
    /// The share of lessons or trees that agree, from 0 to 1.
    pub confidence: f32,
}

/// Whether to act, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Act.
    Sure(Guess),
    /// Ask.
    Unsure(Reason, Option<Guess>),
    /// Wait, without asking, for the fit or the catch-up that is under way.
    Refitting,
}

impl Verdict {
    /// The best allowed action, if the verdict came with one.
    pub fn guess(self) -> Option<Guess> {
        match self {
            Self::Sure(guess) => Some(guess),
            Self::Unsure(_, guess) => guess,
            Self::Refitting => None,
        }
    }
}
