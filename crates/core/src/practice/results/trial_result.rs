//! The few figures of one trial that a fleet's results are made of.

use uuid::Uuid;

use crate::Name;
use crate::practice::{Ending, Stage, Trial};
use crate::task::{RewardKind, Role, RoleId, Task};

/// Which of a role's trials reach a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goals {
    /// None, since no event both pays and ends a trial.
    None,
    /// Those that terminate, since every event that ends a trial pays.
    Terminated,
    /// Those that terminate with a positive reward. A trial does not record which event ended it.
    Rewarded,
}

impl Goals {
    /// Reads that from the role's rewards.
    pub fn of(role: &Role) -> Self {
        let endings = role.rewards.iter().filter_map(|reward| match reward.kind {
            RewardKind::Event { value, ends_trial: true, .. } => Some(value),
            _ => None,
        });
        let (paid, unpaid): (Vec<_>, Vec<_>) = endings.partition(|value| *value > 0.0);
        match (paid.is_empty(), unpaid.is_empty()) {
            (true, _) => Self::None,
            (false, true) => Self::Terminated,
            (false, false) => Self::Rewarded,
        }
    }

    /// Whether `trial` reached one.
    pub fn include(self, trial: &Trial) -> bool {
        trial.ending == Ending::Terminated
            && (self == Self::Terminated || (self == Self::Rewarded && trial.reward > 0.0))
    }
}

/// What came of one trial.
#[derive(Clone, Debug, PartialEq)]
pub struct TrialResult {
    /// The trial's id.
    pub id: Uuid,
    /// Its place among the hub's trials.
    pub number: i64,
    /// When it was recorded, in RFC 3339.
    pub at: String,
    /// Who.
    pub robot: Name,
    /// In which role.
    pub role: RoleId,
    /// In which stage.
    pub stage: Stage,
    /// Whether it reached a goal.
    pub is_goal: bool,
    /// The robot's actions.
    pub steps: u32,
    /// The sum of its rewards.
    pub reward: f64,
}

impl TrialResult {
    /// There is none for a trial that was interrupted, or whose role the task no longer has.
    pub fn new(number: i64, at: String, trial: &Trial, task: &Task) -> Option<Self> {
        let role = task.role_named(&trial.table.role).ok()?;
        (trial.ending != Ending::Interrupted).then(|| Self {
            id: trial.id,
            number,
            at,
            robot: trial.robot.clone(),
            role: role.id,
            stage: trial.stage,
            is_goal: Goals::of(role).include(trial),
            steps: trial.steps,
            reward: trial.reward,
        })
    }
}
