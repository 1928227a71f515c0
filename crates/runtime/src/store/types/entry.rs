//! An entry of the log, as stored.

use serde::{Deserialize, Serialize};
use tutela_core::log::{Change, Confirmation, Entry};
use tutela_core::practice::{Guided, PracticeChange, TrialRef};
use tutela_core::{EntryId, Name, Revision};
use uuid::Uuid;

use super::Storable;
use super::entry_id::StoredEntryId;
use super::lesson::StoredLesson;
use super::recovery::{StoredRevocation, StoredSettlement};
use super::rule::StoredRuleChange;
use super::showing::StoredShowing;
use super::table::StoredTable;
use super::trial::{StoredExperience, StoredStage};

#[derive(Serialize, Deserialize)]
pub struct StoredEntry {
    mark: StoredEntryId,
    teacher: Name,
    at: jiff::Timestamp,
    change: StoredChange,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredChange {
    Task(String),
    Teach(Box<StoredLesson>),
    Confirm { id: Uuid, lesson: Uuid },
    Rule(StoredRuleChange),
    Undo(Vec<Uuid>),
    Redo(Vec<Uuid>),
    Pause { robot: Option<Name>, paused: bool },
    CloseCalls { role: Option<String>, guess: bool },
    Practice(Box<StoredPracticeChange>),
    Show(StoredShowing),
    Revoke(StoredRevocation),
    Settle(StoredSettlement),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredPracticeChange {
    Stage { role: String, stage: StoredStage },
    Guided { id: Uuid, role: String, robot: Name, experience: StoredExperience },
    Undo(Uuid),
    UndoPractice { id: Uuid, robot: Name, left_out_at: Option<u64> },
    Redo { id: Uuid, practised_by: Option<Name> },
    Restore { robot: Name, table: StoredTable },
    Share { robot: Name, out: bool },
}

impl Storable for Entry {
    type Stored = StoredEntry;

    fn to_stored(&self) -> StoredEntry {
        let Self { mark, teacher, at, change } = self;
        StoredEntry {
            mark: mark.to_stored(),
            teacher: teacher.clone(),
            at: *at,
            change: change.to_stored(),
        }
    }

    fn from_stored(StoredEntry { mark, teacher, at, change }: StoredEntry) -> Self {
        Self { mark: EntryId::from_stored(mark), teacher, at, change: Change::from_stored(change) }
    }
}

impl Storable for Change {
    type Stored = StoredChange;

    fn to_stored(&self) -> StoredChange {
        match self {
            Self::Task(source) => StoredChange::Task(source.clone()),
            Self::Teach(lesson) => StoredChange::Teach(Box::new(lesson.to_stored())),
            Self::Confirm(Confirmation { id, lesson }) => {
                StoredChange::Confirm { id: *id, lesson: *lesson }
            }
            Self::Rule(change) => StoredChange::Rule(change.to_stored()),
            Self::Undo(ids) => StoredChange::Undo(ids.clone()),
            Self::Redo(ids) => StoredChange::Redo(ids.clone()),
            Self::Pause { robot, paused } => {
                StoredChange::Pause { robot: robot.clone(), paused: *paused }
            }
            Self::CloseCalls { role, guess } => {
                StoredChange::CloseCalls { role: role.clone(), guess: *guess }
            }
            Self::Practice(change) => StoredChange::Practice(Box::new(change.to_stored())),
            Self::Show(showing) => StoredChange::Show(showing.to_stored()),
            Self::Revoke(revocation) => StoredChange::Revoke(revocation.to_stored()),
            Self::Settle(settlement) => StoredChange::Settle(settlement.to_stored()),
        }
    }

    fn from_stored(stored: StoredChange) -> Self {
        match stored {
            StoredChange::Task(source) => Self::Task(source),
            StoredChange::Teach(lesson) => Self::Teach(Box::new(Storable::from_stored(*lesson))),
            StoredChange::Confirm { id, lesson } => Self::Confirm(Confirmation { id, lesson }),
            StoredChange::Rule(change) => Self::Rule(Storable::from_stored(change)),
            StoredChange::Undo(ids) => Self::Undo(ids),
            StoredChange::Redo(ids) => Self::Redo(ids),
            StoredChange::Pause { robot, paused } => Self::Pause { robot, paused },
            StoredChange::CloseCalls { role, guess } => Self::CloseCalls { role, guess },
            StoredChange::Show(showing) => Self::Show(Storable::from_stored(showing)),
            StoredChange::Revoke(revocation) => Self::Revoke(Storable::from_stored(revocation)),
            StoredChange::Settle(settlement) => {
                Self::Settle(Box::new(Storable::from_stored(settlement)))
            }
            StoredChange::Practice(change) => {
                Self::Practice(Box::new(Storable::from_stored(*change)))
            }
        }
    }
}

impl Storable for PracticeChange {
    type Stored = StoredPracticeChange;

    fn to_stored(&self) -> StoredPracticeChange {
        match self {
            Self::Stage { role, stage } => {
                StoredPracticeChange::Stage { role: role.clone(), stage: stage.to_stored() }
            }
            Self::Guided(Guided { id, role, robot, experience }) => StoredPracticeChange::Guided {
                id: *id,
                role: role.clone(),
                robot: robot.clone(),
                experience: experience.to_stored(),
            },
            Self::Undo(TrialRef { id, practised_by: None, .. }) => StoredPracticeChange::Undo(*id),
            Self::Undo(TrialRef { id, practised_by: Some(robot), left_out_at }) => {
                let left_out_at = left_out_at.map(|revision| revision.0);
                StoredPracticeChange::UndoPractice { id: *id, robot: robot.clone(), left_out_at }
            }
            Self::Redo(TrialRef { id, practised_by, .. }) => {
                StoredPracticeChange::Redo { id: *id, practised_by: practised_by.clone() }
            }
            Self::Restore { robot, table } => {
                StoredPracticeChange::Restore { robot: robot.clone(), table: table.to_stored() }
            }
            Self::Share { robot, is_out } => {
                StoredPracticeChange::Share { robot: robot.clone(), out: *is_out }
            }
        }
    }

    fn from_stored(stored: StoredPracticeChange) -> Self {
        match stored {
            StoredPracticeChange::Stage { role, stage } => {
                Self::Stage { role, stage: Storable::from_stored(stage) }
            }
            StoredPracticeChange::Guided { id, role, robot, experience } => {
                let experience = Storable::from_stored(experience);
                Self::Guided(Guided { id, role, robot, experience })
            }
            StoredPracticeChange::Undo(id) => {
                Self::Undo(TrialRef { id, practised_by: None, left_out_at: None })
            }
            StoredPracticeChange::UndoPractice { id, robot, left_out_at } => {
                let left_out_at = left_out_at.map(Revision);
                Self::Undo(TrialRef { id, practised_by: Some(robot), left_out_at })
            }
            StoredPracticeChange::Redo { id, practised_by } => {
                Self::Redo(TrialRef { id, practised_by, left_out_at: None })
            }
            StoredPracticeChange::Restore { robot, table } => {
                Self::Restore { robot, table: Storable::from_stored(table) }
            }
            StoredPracticeChange::Share { robot, out } => Self::Share { robot, is_out: out },
        }
    }
}
