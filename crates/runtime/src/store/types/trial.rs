//! A trial, as stored.

use serde::{Deserialize, Serialize};
use tutela_core::Name;
use tutela_core::practice::{Ending, Experience, Stage, Trial};
use tutela_learn::q::Transition;
use uuid::Uuid;

use super::Storable;
use super::lesson::StoredState;
use super::table::StoredTable;
use super::trajectory::StoredTrajectory;

#[derive(Serialize, Deserialize)]
pub struct StoredTrial {
    id: Uuid,
    robot: Name,
    stage: StoredStage,
    ending: StoredEnding,
    steps: u32,
    asked: u32,
    reward: f64,
    follows: Option<Uuid>,
    table: StoredTable,
    experience: StoredExperience,
    trail: StoredTrajectory,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredStage {
    Imitate,
    Practise,
    Perform,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredEnding {
    Terminated,
    Truncated,
    Interrupted,
}

#[derive(Serialize, Deserialize)]
pub struct StoredExperience {
    states: Vec<StoredState>,
    actions: Vec<String>,
    stretches: Vec<Vec<StoredTransition>>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredTransition {
    state: usize,
    action: usize,
    reward: f64,
    next: Option<usize>,
}

impl Storable for Trial {
    type Stored = StoredTrial;

    fn to_stored(&self) -> StoredTrial {
        let Self {
            id,
            robot,
            stage,
            ending,
            steps,
            asked,
            reward,
            follows,
            table,
            experience,
            trail,
        } = self;
        StoredTrial {
            id: *id,
            robot: robot.clone(),
            stage: stage.to_stored(),
            ending: ending.to_stored(),
            steps: *steps,
            asked: *asked,
            reward: *reward,
            follows: *follows,
            table: table.to_stored(),
            experience: experience.to_stored(),
            trail: trail.to_stored(),
        }
    }

    fn from_stored(stored: StoredTrial) -> Self {
        Self {
            id: stored.id,
            robot: stored.robot,
            stage: Storable::from_stored(stored.stage),
            ending: Storable::from_stored(stored.ending),
            steps: stored.steps,
            asked: stored.asked,
            reward: stored.reward,
            follows: stored.follows,
            table: Storable::from_stored(stored.table),
            experience: Storable::from_stored(stored.experience),
            trail: Storable::from_stored(stored.trail),
        }
    }
}

impl Storable for Stage {
    type Stored = StoredStage;

    fn to_stored(&self) -> StoredStage {
        match self {
            Self::Imitate => StoredStage::Imitate,
            Self::Practise => StoredStage::Practise,
            Self::Perform => StoredStage::Perform,
        }
    }

    fn from_stored(stored: StoredStage) -> Self {
        match stored {
            StoredStage::Imitate => Self::Imitate,
            StoredStage::Practise => Self::Practise,
            StoredStage::Perform => Self::Perform,
        }
    }
}

impl Storable for Ending {
    type Stored = StoredEnding;

    fn to_stored(&self) -> StoredEnding {
        match self {
            Self::Terminated => StoredEnding::Terminated,
            Self::Truncated => StoredEnding::Truncated,
            Self::Interrupted => StoredEnding::Interrupted,
        }
    }

    fn from_stored(stored: StoredEnding) -> Self {
        match stored {
            StoredEnding::Terminated => Self::Terminated,
            StoredEnding::Truncated => Self::Truncated,
            StoredEnding::Interrupted => Self::Interrupted,
        }
    }
}

impl Storable for Experience {
    type Stored = StoredExperience;

    fn to_stored(&self) -> StoredExperience {
        let Self { states, actions, stretches } = self;
        StoredExperience {
            states: states.to_stored(),
            actions: actions.clone(),
            stretches: stretches.to_stored(),
        }
    }

    fn from_stored(StoredExperience { states, actions, stretches }: StoredExperience) -> Self {
        Self { states: Vec::from_stored(states), actions, stretches: Vec::from_stored(stretches) }
    }
}

impl Storable for Transition<usize> {
    type Stored = StoredTransition;

    fn to_stored(&self) -> StoredTransition {
        let Self { state, action, reward, next } = *self;
        StoredTransition { state, action, reward, next }
    }

    fn from_stored(StoredTransition { state, action, reward, next }: StoredTransition) -> Self {
        Self { state, action, reward, next }
    }
}
