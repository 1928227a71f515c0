//! The parts of a role that only the `q` learner uses.

use serde::Serialize;
use utoipa::ToSchema;

/// Something that the monitor pays a robot for.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Reward {
    /// Its name, unique in the role.
    pub name: String,
    /// What earns it.
    #[serde(flatten)]
    pub kind: RewardKind,
}

/// What earns a reward.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(untagged)]
pub enum RewardKind {
    /// A tracking frame names an event.
    Event {
        /// The event.
        event: String,
        /// What it pays.
        value: f64,
        /// Whether it ends the trial.
        ends_trial: bool,
    },
    /// The robot gets closer to something between tracking frames.
    Progress {
        /// The tracked thing.
        closer_to: String,
        /// What a metre of progress pays.
        per_metre: f64,
    },
}

/// The `q` learner's settings. The defaults are Gu and Hu's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct QSettings {
    /// The learning rate, β.
    pub rate: f64,
    /// The discount, γ.
    pub discount: f64,
    /// The decay of eligibility traces, λ.
    pub trace_decay: f64,
    /// The share of choices in practice that are random, ε.
    pub explore: f64,
    /// The steps after which a trial is cut off.
    pub max_steps: u32,
    /// Whether the role's robots learn from each other's practice.
    pub pooled: bool,
}

impl Default for QSettings {
    fn default() -> Self {
        Self {
            rate: 0.1,
            discount: 0.9,
            trace_decay: 0.9,
            explore: 0.01,
            max_steps: 2000,
            pooled: false,
        }
    }
}
