//! What some entries hold, in the owner's words.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::log::{Change, Entry};
use crate::practice::PracticeChange;

/// What the entries that a hub lacks hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[schema(as = MissingCounts)]
pub struct EntryCounts {
    /// Entries of every kind.
    pub entries: u64,
    /// Lessons, including those that were undone or replaced later.
    pub lessons: u64,
    /// Those of them that replace others.
    pub replacements: u64,
    /// Second looks that confirmed a lesson.
    pub confirmations: u64,
    /// Rules that were taught or moved.
    pub rules: u64,
    /// Lessons, confirmations, rules and trials that were undone, or brought back after that.
    pub undos: u64,
    /// Guided trials.
    pub trials: u64,
    /// Pauses of the fleet or of a robot.
    pub pauses: u64,
    /// Tokens that were revoked.
    pub revocations: u64,
}

impl EntryCounts {
    /// Whether a robot that lacks these entries may do what a teacher has ruled out.
    pub(super) fn restrains_robots(&self) -> bool {
        self.undos > 0 || self.rules > 0 || self.replacements > 0 || self.pauses > 0
    }

    pub(super) fn add(&mut self, entry: &Entry) {
        self.entries += 1;
        match &entry.change {
            Change::Teach(lesson) => {
                self.lessons += 1;
                self.replacements += u64::from(!lesson.replaces.is_empty());
            }
            Change::Confirm(_) => self.confirmations += 1,
            Change::Rule(_) => self.rules += 1,
            Change::Undo(ids) | Change::Redo(ids) => self.undos += ids.len() as u64,
            Change::CloseCalls { guess: false, .. } => self.undos += 1,
            Change::Pause { paused: true, .. } => self.pauses += 1,
            Change::Revoke(_) => self.revocations += 1,
            Change::Practice(change) => match **change {
                PracticeChange::Guided(_) => self.trials += 1,
                PracticeChange::Undo(_) | PracticeChange::Share { is_out: true, .. } => {
                    self.undos += 1
                }
                PracticeChange::Stage { .. }
                | PracticeChange::Redo(_)
                | PracticeChange::Share { is_out: false, .. }
                | PracticeChange::Restore { .. } => {}
            },
            Change::Task(_)
            | Change::Pause { .. }
            | Change::CloseCalls { .. }
            | Change::Show(_)
            | Change::Settle(_) => {}
        }
    }
}

impl fmt::Display for EntryCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            (self.lessons, "lesson"),
            (self.replacements, "replacement"),
            (self.confirmations, "confirmation"),
            (self.rules, "rule"),
            (self.undos, "undo"),
            (self.trials, "guided trial"),
            (self.pauses, "pause"),
            (self.revocations, "revocation"),
        ];
        let counted =
            |(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let parts: Vec<_> =
            kinds.into_iter().filter(|(count, _)| *count > 0).map(counted).collect();
        write!(f, "{} {}", self.entries, if self.entries == 1 { "entry" } else { "entries" })?;
        if parts.is_empty() { Ok(()) } else { write!(f, " ({})", parts.join(", ")) }
    }
}
