//! What the log is made of.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::practice::PracticeChange;
use crate::recovery::{Revocation, Settlement};
use crate::{Lesson, Name};

/// An entry's place in the log. Revision 0 is the first task.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
)]
pub struct Revision(pub u64);

impl Revision {
    /// The revision after this one.
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names one entry of one log. A restored backup reuses revisions, but never their stamps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryId {
    /// The entry's place.
    pub revision: Revision,
    /// A random number, drawn when the entry was written.
    pub stamp: i64,
}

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
    /// Takes lessons back.
    Undo(Vec<Uuid>),
    /// Pauses or resumes.
    Pause {
        /// One robot, or else the fleet.
        robot: Option<Name>,
        /// Whether it is to wait.
        paused: bool,
    },
    /// Sets a stage, teaches or undoes a trial, or puts a Q table back.
    Practice(Box<PracticeChange>),
    /// Records that a token was revoked.
    Revoke(Revocation),
    /// Records the owner's choice about entries that this log lacked.
    Settle(Box<Settlement>),
}
