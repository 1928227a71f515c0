//! What the log is made of.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{EntryId, Revocation, Settlement};
use crate::practice::PracticeChange;
use crate::rules::RuleChange;
use crate::showing::Showing;
use crate::{Lesson, Name};

/// One step of the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Which entry it is.
    pub mark: EntryId,
    /// Who wrote it.
    pub teacher: Name,
    /// When, for display.
    pub at: jiff::Timestamp,
    /// What it does.
    pub change: Change,
}

/// What an entry does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Sets the task, from a task file's text.
    Task(String),
    /// Adds a lesson, which has its id.
    Teach(Box<Lesson>),
    /// Records that a lesson survived a second look.
    Confirm(Confirmation),
    /// Adds or moves a rule.
    Rule(RuleChange),
    /// Takes lessons, confirmations and rules back.
    Undo(Vec<Uuid>),
    /// Brings undone lessons, confirmations and rules back, each with its id, age and place.
    Redo(Vec<Uuid>),
    /// Pauses or resumes.
    Pause {
        /// One robot, or else the fleet.
        robot: Option<Name>,
        /// Whether it is to wait.
        paused: bool,
    },
    /// Lets unsure robots act on their best guess, or stops that.
    CloseCalls {
        /// One role, or else all.
        role: Option<String>,
        /// Whether they go ahead.
        guess: bool,
    },
    /// Sets a stage, teaches or undoes a trial, or puts a Q table back.
    Practice(Box<PracticeChange>),
    /// Opens or closes a drive or a demonstration.
    Show(Showing),
    /// Records that a token was revoked.
    Revoke(Revocation),
    /// Records the owner's choice about entries that this log lacked.
    Settle(Box<Settlement>),
}

impl Change {
    /// About how many lessons' work it is to follow.
    pub fn size(&self) -> usize {
        if let Self::Undo(ids) | Self::Redo(ids) = self { ids.len() } else { 1 }
    }

    /// The lessons, confirmations and rules that it teaches or brings back.
    pub fn taught(&self) -> &[Uuid] {
        match self {
            Self::Teach(lesson) => lesson.id.as_slice(),
            Self::Confirm(confirmation) => std::slice::from_ref(&confirmation.id),
            Self::Rule(RuleChange::Add(rule)) => rule.id.as_slice(),
            Self::Redo(ids) => ids,
            _ => &[],
        }
    }

    /// The import, drive or demonstration that brought its lesson or rule.
    pub fn import(&self) -> Option<Uuid> {
        match self {
            Self::Teach(lesson) => lesson.import,
            Self::Rule(RuleChange::Add(rule)) => rule.import,
            _ => None,
        }
    }
}

/// "This lesson is right." It teaches nothing new.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confirmation {
    /// Made by the sender. No lesson has the same.
    pub id: Uuid,
    /// The lesson that it confirms.
    pub lesson: Uuid,
}
