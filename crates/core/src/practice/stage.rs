//! The three stages of a role that learns from rewards.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Revision;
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

/// The stages that a role has been set to.
#[derive(Clone, Default)]
pub(super) struct StageHistory {
    /// Oldest first, each with the entry that set it.
    changes: Vec<(Stage, Revision)>,
    /// The first and the last entry that set `practise`.
    practice: Option<(Revision, Revision)>,
}

impl StageHistory {
    pub fn add(&mut self, stage: Stage, revision: Revision) {
        self.changes.push((stage, revision));
        if stage == Stage::Practise {
            self.practice.get_or_insert((revision, revision)).1 = revision;
        }
    }

    pub fn current(&self) -> (Stage, Revision) {
        self.changes.last().copied().unwrap_or_default()
    }

    /// Whether what was taught at `revision` came after practice had begun, and not in `imitate`.
    pub fn is_correction(&self, revision: Revision) -> bool {
        let before = &self.changes[..self.changes.partition_point(|(_, at)| *at < revision)];
        self.practice.is_some_and(|(first, _)| first < revision)
            && before.last().is_some_and(|(stage, _)| *stage != Stage::Imitate)
    }

    pub fn has_practised_since(&self, revision: Revision) -> bool {
        self.practice.is_some_and(|(_, last)| last > revision)
    }
}

impl std::str::FromStr for Stage {
    type Err = Misfit;

    fn from_str(word: &str) -> Result<Self, Misfit> {
        let found = Self::ALL.into_iter().find(|stage| stage.word() == word);
        found.ok_or_else(|| Misfit(unknown("stage", word, Self::ALL.map(Self::word))))
    }
}
