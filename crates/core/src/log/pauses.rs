//! Who is paused.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Change, Entry, EntryId, ForeignPauses, Revision, Scope};
use crate::Name;
use crate::limits::MAX_AWAITED_ENTRIES;

/// The pause of the fleet and those of single robots, each with the revision it holds from.
///
/// Only a later entry lifts a pause. So a pause can be taken ahead of the log, or without it when
/// the disk is full, and no old or replayed resume undoes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pauses {
    /// The pause of the whole fleet.
    pub fleet: Option<PauseStart>,
    /// The pauses of single robots.
    pub robots: BTreeMap<Name, PauseStart>,
    /// Heads at which a hub said that it had taken back something that the host uses. Only a hub
    /// that has such an entry, or its owner, can end the wait. Only a host has these and the next
    /// two fields, which are here because they are stored and obeyed as a pause is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub awaited: Vec<EntryId>,
    /// Heads at which a hub said that it had taken back something that the host has yet to use.
    /// They are awaited if the host goes on with a log that lacks them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub announced: Vec<EntryId>,
    /// Whether the log in use is known to lack entries that robots must not go on without.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_incomplete: bool,
    /// Only a host has these.
    #[serde(default, skip_serializing_if = "ForeignPauses::is_empty")]
    pub foreign: ForeignPauses,
    /// Whether a host has failed to store these, and so would forget them in a restart.
    #[serde(skip)]
    pub is_unstored: bool,
}

/// When a pause began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PauseStart {
    /// Only an entry after this one lifts it.
    pub revision: Revision,
    /// Whether the pause is from another log. The hub may yet go back to that log, whose old
    /// resumes must not lift it.
    pub is_carried: bool,
    /// The stamp of the entry at `revision`, if the host took the pause ahead of its log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<i64>,
}

impl Pauses {
    /// Whether the whole fleet is paused.
    pub fn fleet(&self) -> bool {
        self.fleet.is_some() || self.foreign.has(None)
    }

    /// The robots that are paused by name. Resuming the fleet leaves them paused.
    pub fn robots(&self) -> impl ExactSizeIterator<Item = &Name> {
        self.robots.keys()
    }

    /// Whether `robot` is to wait.
    pub fn holds(&self, robot: &str) -> bool {
        self.fleet() || self.robots.contains_key(robot) || self.foreign.has(Some(robot))
    }

    /// The entry as of which the pause of exactly `robot`, or else of the fleet, holds. Only a later
    /// resume lifts it. A pause that a restart would lift does not count.
    pub fn stored_as_of(&self, robot: Option<&str>) -> Option<Revision> {
        let own = robot.map_or(self.fleet.as_ref(), |robot| self.robots.get(robot));
        let foreign = self.foreign.since(robot).map(|mark| mark.revision);
        own.map(|since| since.revision).max(foreign).filter(|_| !self.is_unstored)
    }

    /// Whom this log's pauses are for.
    pub fn scopes(&self) -> impl Iterator<Item = Scope> {
        self.fleet.map(|_| None).into_iter().chain(self.robots().cloned().map(Some))
    }

    /// Whether the host's log may hold something that was taken back. Its robots then wait.
    pub fn is_outdated(&self) -> bool {
        self.is_incomplete || !self.awaited.is_empty()
    }

    /// Makes robots wait until a hub that has `entry` lets them go on.
    pub(crate) fn await_entry(&mut self, entry: EntryId) {
        remember(&mut self.awaited, entry);
    }

    /// Notes a head that takes back something which the host has yet to use.
    pub(super) fn announce(&mut self, head: EntryId) {
        remember(&mut self.announced, head);
    }

    /// Stops waiting for an entry, which the host has or need not have.
    pub(crate) fn account_for(&mut self, entry: EntryId) {
        self.awaited.retain(|awaited| *awaited != entry);
        self.announced.retain(|announced| *announced != entry);
    }

    /// Pauses `robot`, or else the fleet, until an entry after `revision` resumes it.
    pub fn pause(&mut self, robot: Option<Name>, revision: Revision) {
        let since = self.start_of(robot);
        if revision > since.revision {
            *since = PauseStart { revision, stamp: None, ..*since };
        }
    }

    /// Takes a hub's word that `scope` is paused as of its `head`.
    pub(crate) fn adopt(&mut self, scope: Scope, head: EntryId) {
        let since = self.start_of(scope);
        if head.revision >= since.revision {
            *since = PauseStart { revision: head.revision, stamp: Some(head.stamp), ..*since };
        }
    }

    fn start_of(&mut self, scope: Scope) -> &mut PauseStart {
        match scope {
            Some(robot) => self.robots.entry(robot).or_default(),
            None => self.fleet.get_or_insert_default(),
        }
    }

    /// Meets a hub at `head`. Pauses that its log cannot have, or else `all`, are carried: only a
    /// resume that is written from now on lifts them.
    pub(super) fn carry(&mut self, head: Revision, all: bool) {
        self.carry_if(head, |since| all || since.is_carried || since.revision > head);
    }

    /// Carries the pauses that consecutive `entries` show to be of another log. Their hub was met
    /// at `head`.
    pub(super) fn carry_over(&mut self, entries: &[Arc<Entry>], head: Revision) {
        self.carry_if(head, |since| {
            let found = entries.binary_search_by_key(&since.revision, |entry| entry.mark.revision);
            found.is_ok_and(|at| since.stamp.is_some_and(|stamp| stamp != entries[at].mark.stamp))
        });
    }

    fn carry_if(&mut self, head: Revision, is_foreign: impl Fn(&PauseStart) -> bool) {
        for since in self.fleet.iter_mut().chain(self.robots.values_mut()) {
            if is_foreign(since) {
                *since = PauseStart { revision: head, is_carried: true, stamp: None };
            }
        }
    }

    /// Lifts the pause of `scope`, unless it holds from after `revision`.
    pub(crate) fn lift_up_to(&mut self, scope: &Scope, revision: Revision) {
        match scope {
            None => self.fleet = self.fleet.filter(|since| since.revision > revision),
            Some(robot) => {
                self.robots.retain(|name, since| name != robot || since.revision > revision);
            }
        }
    }

    /// Follows an entry of the log.
    pub fn apply(&mut self, entry: &Entry) {
        let revision = entry.mark.revision;
        self.account_for(entry.mark);
        match &entry.change {
            Change::Pause { robot, paused: true } => self.pause(robot.clone(), revision),
            Change::Pause { robot: None, .. } => {
                self.fleet = self.fleet.filter(|since| since.revision >= revision);
            }
            Change::Pause { robot: Some(robot), .. } => {
                self.robots.retain(|name, since| name != robot || since.revision >= revision);
            }
            _ => {}
        }
    }
}

fn remember(entries: &mut Vec<EntryId>, entry: EntryId) {
    if !entries.contains(&entry) {
        entries.truncate(MAX_AWAITED_ENTRIES - 1);
        entries.push(entry);
    }
}
