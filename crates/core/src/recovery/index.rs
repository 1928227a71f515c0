//! What a hub looks up in its own log to answer a host that has another.

use std::collections::{BTreeMap, BTreeSet};

use super::messages::{STRETCH, task_hash};
use super::{FromHub, Scope, Settlement};
use crate::limits::MAX_PAUSED_ROBOTS;
use crate::log::{Change, Entry, LogState};
use crate::{EntryId, Revision};

#[derive(Default)]
pub(crate) struct Index {
    /// The stamp of each entry, by revision.
    stamps: Vec<i64>,
    /// Each with the entry that holds it.
    settlements: Vec<(EntryId, Settlement)>,
    /// The last resume of each scope.
    resumes: BTreeMap<Scope, Revision>,
    revoked: BTreeSet<[u8; 32]>,
    task: u64,
}

impl Index {
    /// Follows the next entry of the hub's log.
    pub fn add(&mut self, entry: &Entry) {
        self.stamps.push(entry.mark.stamp);
        match &entry.change {
            Change::Task(source) => self.task = task_hash(source),
            Change::Settle(settled) => self.settlements.push((entry.mark, (**settled).clone())),
            Change::Revoke(revocation) => drop(self.revoked.insert(revocation.hash)),
            Change::Pause { robot, paused: false } => {
                self.resumes.insert(robot.clone(), entry.mark.revision);
            }
            _ => {}
        }
    }

    pub fn revoked(&self) -> &BTreeSet<[u8; 32]> {
        &self.revoked
    }

    pub fn count_settlements(&self) -> usize {
        self.settlements.len()
    }

    /// Whether a host's pause of `scope`, which holds `as_of` an entry, outlasts every resume in
    /// the log. If not, the host is about to lift it, or has done so since it last reported.
    pub fn pause_lasts(&self, scope: &Scope, as_of: Option<Revision>) -> bool {
        as_of.is_some() && as_of >= self.resumes.get(scope).copied()
    }

    /// The hash of the current task.
    pub fn task(&self) -> u64 {
        self.task
    }

    fn has(&self, mark: EntryId) -> bool {
        usize::try_from(mark.revision.0).ok().and_then(|at| self.stamps.get(at))
            == Some(&mark.stamp)
    }

    fn settled_by(&self, mark: EntryId) -> Option<EntryId> {
        let found = self.settlements.iter().find(|(_, settlement)| settlement.covers(mark));
        found.map(|(entry, _)| *entry).filter(|_| !self.has(mark))
    }

    /// Whether the log has this entry, or has settled it.
    pub fn knows(&self, mark: EntryId) -> bool {
        self.has(mark) || self.settled_by(mark).is_some()
    }

    pub fn answer_probe(&self, marks: &[EntryId]) -> Option<FromHub> {
        let last = *marks.last().filter(|_| marks.len() <= STRETCH)?;
        let newest = marks.iter().rfind(|mark| self.knows(**mark));
        let settled_by = newest.and_then(|mark| self.settled_by(*mark));
        Some(FromHub::Known { last, newest: newest.map(|mark| mark.revision), settled_by })
    }

    /// What has become of the foreign pauses of a host whose newest entry is `kept`, if anything.
    pub fn answer_holding(
        &self,
        kept: EntryId,
        pauses: Vec<(Scope, EntryId)>,
        log_state: &LogState,
    ) -> Option<FromHub> {
        // A resume never overtakes lessons that are on their way to the host.
        let has_reached = |resume: Revision| match self.has(kept) {
            true => kept.revision >= resume,
            false => self.settled_by(kept).is_none(),
        };
        let paused: BTreeSet<_> = log_state.pauses().scopes().collect();
        let is_lifted = |(scope, since): &(Scope, EntryId)| {
            let resume = self.resumes.get(scope).filter(|resume| **resume > since.revision);
            resume.is_some_and(|resume| has_reached(*resume)) && !paused.contains(scope)
        };
        let pauses = pauses.into_iter().take(2 * MAX_PAUSED_ROBOTS + 1);
        let (mut lifted, unknown): (Vec<_>, Vec<_>) = pauses.partition(|(_, at)| self.has(*at));
        lifted.retain(is_lifted);
        let is_news = !lifted.is_empty() || !unknown.is_empty();
        is_news.then(|| FromHub::Pauses { lifted, unknown, head: log_state.head() })
    }
}
