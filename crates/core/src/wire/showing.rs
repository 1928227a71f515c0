//! What hosts and the hub say about drives and demonstrations.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Run;
use crate::task::Task;
use crate::{ActionId, EntryId, Name, Situation};

/// The most examples of one batch.
pub const MOST_EXAMPLES: usize = 64;

/// A reading of a host's clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostTime {
    /// Whose clock it is.
    pub run: Run,
    /// The reading.
    pub ms: i64,
}

/// A teacher's guide to one robot, outside any trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drive {
    /// The action to run.
    pub action: String,
    /// A time on the host's clock that is no later than when the hub was given the guide.
    pub given: HostTime,
    /// For how long after that it holds.
    pub for_ms: u64,
    /// For how long the robot then waits for another, before it decides for itself again.
    pub then_wait_ms: u64,
    /// Whether it only prolongs a guide to this action that still holds.
    pub is_renewal: bool,
    /// The showing that it teaches in, if it does. A renewal leaves that as it is.
    pub showing: Option<Uuid>,
}

/// One step of a robot that was being shown what to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// The drive or demonstration.
    pub showing: Uuid,
    /// The robot.
    pub robot: Name,
    /// Where it was.
    pub situation: Situation,
    /// What it did there.
    pub action: ActionId,
}

impl Example {
    /// Whether it could be a lesson of this robot's policy in `task`.
    pub fn fits(&self, task: &Task) -> bool {
        let Situation { policy, state, barred } = &self.situation;
        self.situation.fits(task) && {
            let role = task.role(policy.role);
            policy.owner.as_ref().is_none_or(|owner| *owner == self.robot)
                && self.action.index() < role.actions.len()
                && role.allows(self.action, state, barred)
        }
    }
}

/// Examples that a host hands in together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExampleBatch {
    /// Its number in the host's run.
    pub round: u64,
    /// What the positions refer to.
    pub task_version: EntryId,
    /// Each with the id of its lesson, which makes sending it again harmless.
    pub examples: Vec<(Uuid, Example)>,
}

/// How it goes with a robot that may be being shown what to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShowingProgress {
    /// The time at which its host replied.
    pub now: Option<HostTime>,
    /// The showing that its guide teaches in.
    pub drive: Option<Uuid>,
    /// The demonstration that its host knows to be under way.
    pub demonstration: Option<Uuid>,
    /// How many of its examples the hub has yet to take.
    pub unsent: u64,
    /// How many examples its host has had to drop, for all its robots.
    pub missed: u64,
}
