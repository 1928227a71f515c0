//! The error rate as it was before an undo, for when that undo is taken back.

use std::collections::BTreeMap;

use super::Revision;
use crate::policy::CheckRecord;
use crate::task::RoleId;

/// How many undos in a row keep the record from before them.
const MOST_SAVED: usize = 32;

struct Saved {
    record: CheckRecord,
    /// The undo that it was saved before.
    before: Revision,
    /// How many lessons and rules have been undone since, and are not back.
    missing: usize,
}

/// For each role, its records from before the undos since anything else last changed its policy.
/// A record holds again when the role has exactly the lessons and rules that it had then.
#[derive(Default)]
pub(super) struct SavedChecks(BTreeMap<RoleId, Vec<Saved>>);

impl SavedChecks {
    /// Notes that the entry at `revision` is about to undo a lesson or a rule of `role`.
    pub fn undo(&mut self, role: RoleId, record: &CheckRecord, revision: Revision) {
        let saved = self.0.entry(role).or_default();
        if saved.len() < MOST_SAVED && saved.last().is_none_or(|last| last.before < revision) {
            saved.push(Saved { record: record.clone(), before: revision, missing: 0 });
        }
        saved.iter_mut().for_each(|saved| saved.missing += 1);
    }

    /// Notes that one which was undone at `undone` is back. Returns the record that holds again.
    pub fn redo(&mut self, role: RoleId, undone: Revision) -> Option<CheckRecord> {
        let saved = self.0.get_mut(&role)?;
        saved.retain(|saved| saved.before <= undone);
        saved.iter_mut().for_each(|saved| saved.missing -= 1);
        let whole = saved.iter().position(|saved| saved.missing == 0)?;
        saved.drain(whole..).next().map(|saved| saved.record)
    }

    /// Notes any other change to what the role's robots do.
    pub fn forget(&mut self, role: RoleId) {
        self.0.remove(&role);
    }
}
