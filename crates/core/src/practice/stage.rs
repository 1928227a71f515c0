//! The three stages of a role that learns from rewards.

use serde::{Deserialize, Serialize};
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
    pub(super) const ALL: [Self; 3] = [Self::Imitate, Self::Practise, Self::Perform];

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
