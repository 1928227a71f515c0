//! A lesson and a state, as stored.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tutela_core::{Lesson, Numbers, Reading, Readings, Revision};
use uuid::Uuid;

use super::Storable;

#[derive(Serialize, Deserialize)]
pub struct StoredLesson {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Uuid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    robot: Option<String>,
    state: StoredState,
    action: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    also: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    question: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    replaces: Vec<Uuid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chose: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revision: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    teacher: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    import: Option<Uuid>,
}

/// `None` is an unknown value.
pub type StoredState = IndexMap<String, Option<StoredReading>>;

/// Numbers come first, since each variant that is tried in vain costs an error message.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredReading {
    Number(f64),
    Bool(bool),
    Text(String),
    /// Of numbers, `null`, `"inf"` and `"-inf"`.
    Array(Vec<Option<StoredReading>>),
}

impl Storable for Lesson {
    type Stored = StoredLesson;

    fn to_stored(&self) -> StoredLesson {
        let Self {
            id,
            role,
            robot,
            state,
            action,
            also,
            allowed,
            question,
            replaces,
            chose,
            revision,
            teacher,
            at,
            import,
            context: _,
            picture: _,
        } = self;
        StoredLesson {
            id: *id,
            role: role.clone(),
            robot: robot.clone(),
            state: state.to_stored(),
            action: action.clone(),
            also: also.clone(),
            allowed: allowed.clone(),
            question: question.clone(),
            replaces: replaces.clone(),
            chose: chose.clone(),
            revision: revision.map(|revision| revision.0),
            teacher: teacher.clone(),
            at: at.clone(),
            import: *import,
        }
    }

    fn from_stored(stored: StoredLesson) -> Self {
        Self {
            id: stored.id,
            role: stored.role,
            robot: stored.robot,
            state: Readings::from_stored(stored.state),
            action: stored.action,
            also: stored.also,
            allowed: stored.allowed,
            question: stored.question,
            replaces: stored.replaces,
            chose: stored.chose,
            revision: stored.revision.map(Revision),
            teacher: stored.teacher,
            at: stored.at,
            import: stored.import,
            context: None,
            picture: false,
        }
    }
}

impl Storable for Readings {
    type Stored = StoredState;

    fn to_stored(&self) -> StoredState {
        self.0.iter().map(|(feature, reading)| (feature.clone(), reading.to_stored())).collect()
    }

    fn from_stored(stored: StoredState) -> Self {
        let readings = stored.into_iter();
        Self(readings.map(|(feature, reading)| (feature, Reading::from_stored(reading))).collect())
    }
}

impl Storable for Reading {
    type Stored = Option<StoredReading>;

    fn to_stored(&self) -> Self::Stored {
        match self {
            Self::Null => None,
            Self::Bool(flag) => Some(StoredReading::Bool(*flag)),
            Self::Number(number) => Some(StoredReading::Number(*number)),
            Self::Text(text) => Some(StoredReading::Text(text.clone())),
            Self::Array(numbers) => {
                Some(StoredReading::Array(numbers.readings().map(|it| it.to_stored()).collect()))
            }
        }
    }

    fn from_stored(stored: Self::Stored) -> Self {
        match stored {
            None => Self::Null,
            Some(StoredReading::Bool(flag)) => Self::Bool(flag),
            Some(StoredReading::Number(number)) => Self::Number(number),
            Some(StoredReading::Text(text)) => Self::Text(text),
            Some(StoredReading::Array(values)) => {
                Self::Array(Numbers(values.into_iter().map(number).collect()))
            }
        }
    }
}

fn number(stored: Option<StoredReading>) -> f64 {
    match stored {
        Some(StoredReading::Number(number)) => number,
        Some(StoredReading::Text(infinity)) => infinity.parse().unwrap_or(f64::NAN),
        _ => f64::NAN,
    }
}
