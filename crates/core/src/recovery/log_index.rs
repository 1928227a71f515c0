//! What a hub looks up in its own log to answer a host that has another.

use std::collections::{BTreeMap, BTreeSet};

use super::messages::{STRETCH, task_hash};
use super::{FromHub, Offer};
use crate::limits::MAX_PAUSED_ROBOTS;
use crate::log::{Change, Entry, LogState, Scope, Settlement};
use crate::{EntryId, Revision};

#[derive(Clone, Copy)]
struct Resume {
    revision: Revision,
    /// The last entry before it that changed what robots are taught.
    taught: Option<Revision>,
}

#[derive(Default)]
pub(crate) struct LogIndex {
    /// The stamp of each entry, by revision.
    stamps: Vec<i64>,
    /// Each with the entry that holds it.
    settlements: Vec<(EntryId, Settlement)>,
    /// The last resume of each scope.
    resumes: BTreeMap<Scope, Resume>,
    /// The last entry that changed what robots are taught.
    taught: Option<Revision>,
    revoked: BTreeSet<[u8; 32]>,
    task: u64,
}

impl LogIndex {
    /// Follows the next entry of the hub's log.
    pub fn add(&mut self, entry: &Entry) {
        self.stamps.push(entry.mark.stamp);
        match &entry.change {
            Change::Task(source) => self.task = task_hash(source),
            Change::Settle(settled) => self.settlements.push((entry.mark, (**settled).clone())),
            Change::Revoke(revocation) => drop(self.revoked.insert(revocation.hash)),
            Change::Pause { robot, paused: false } => {
                let resume = Resume { revision: entry.mark.revision, taught: self.taught };
                self.resumes.insert(robot.clone(), resume);
            }
            Change::Teach(_)
            | Change::Confirm(_)
            | Change::Rule(_)
            | Change::Undo(_)
            | Change::Redo(_)
            | Change::CloseCalls { .. }
            | Change::Practice(_) => {
                self.taught = Some(entry.mark.revision);
            }
            Change::Pause { .. } | Change::Show(_) => {}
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
        as_of.is_some() && as_of >= self.resumes.get(scope).map(|resume| resume.revision)
    }

    /// The hash of the current task.
    pub fn task(&self) -> u64 {
        self.task
    }

    fn has(&self, mark: EntryId) -> bool {
        usize::try_from(mark.revision.0).ok().and_then(|at| self.stamps.get(at))
            == Some(&mark.stamp)
    }

    /// The entry that has settled `mark`, if the log does not have that.
    pub fn settled_by(&self, mark: EntryId) -> Option<EntryId> {
        let found = self.settlements.iter().find(|(_, settlement)| settlement.covers(mark));
        found.map(|(entry, _)| *entry).filter(|_| !self.has(mark))
    }

    /// Whether the log has this entry, or has settled it.
    pub fn knows(&self, mark: EntryId) -> bool {
        self.has(mark) || self.settled_by(mark).is_some()
    }

    /// Whether robots have no more reason to wait for this entry than the log itself gives.
    pub fn accounts_for(&self, mark: EntryId) -> bool {
        let mut settlements = self.settlements.iter();
        self.knows(mark) || settlements.any(|(_, settlement)| settlement.unfetched == Some(mark))
    }

    /// The earliest revision at which another log may have parted from this one, if this one has
    /// or has settled all its entries before `first`.
    fn parted(&self, first: Revision) -> Revision {
        self.settlements.iter().rev().fold(first, |parted, (_, settled)| {
            let end = Revision(settled.from.0.saturating_add(settled.stamps.len() as u64));
            if parted <= end { parted.min(settled.from) } else { parted }
        })
    }

    pub fn answer_probe(&self, marks: &[EntryId]) -> Option<FromHub> {
        let last = *marks.last().filter(|_| marks.len() <= STRETCH)?;
        let newest = marks.iter().rfind(|mark| self.knows(**mark));
        let settled_by = newest.and_then(|mark| self.settled_by(*mark));
        let newest = newest.map(|mark| mark.revision);
        let parted = settled_by.and(newest).map(|newest| self.parted(newest.next()));
        Some(FromHub::Known { last, newest, settled_by, parted })
    }

    /// What has become of the foreign pauses of a host whose newest entry is `kept`, if anything.
    pub fn answer_holding(
        &self,
        kept: EntryId,
        offer: Option<&Offer>,
        pauses: Vec<(Scope, EntryId)>,
        log_state: &LogState,
    ) -> Option<FromHub> {
        // A resume never overtakes what was taught before it, and a host that is ahead gets none of
        // that until the owner has chosen.
        let parted = offer.map(|offer| self.parted(offer.first.revision));
        let has_reached = |resume: Resume| match self.has(kept) {
            true => kept.revision >= resume.revision,
            false => self.settled_by(kept).is_none() && resume.taught < parted,
        };
        let paused: BTreeSet<_> = log_state.pauses().scopes().collect();
        let is_lifted = |(scope, since): &(Scope, EntryId)| {
            let resume = self.resumes.get(scope).filter(|resume| resume.revision > since.revision);
            resume.is_some_and(|resume| has_reached(*resume)) && !paused.contains(scope)
        };
        let pauses = pauses.into_iter().take(2 * MAX_PAUSED_ROBOTS + 1);
        let (mut lifted, unknown): (Vec<_>, Vec<_>) = pauses.partition(|(_, at)| self.has(*at));
        lifted.retain(is_lifted);
        let is_news = !lifted.is_empty() || !unknown.is_empty();
        is_news.then(|| FromHub::Pauses { lifted, unknown, head: log_state.head() })
    }
}
