//! Who is in one team, heard or not.

use std::collections::BTreeMap;

use crate::task::RoleId;
use crate::{Moment, Name};

/// For this long after a robot has left, a list that still has it is taken to be out of date.
const STALE_LIST_MS: u64 = 1000;

/// How an agent knows who is in a team.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::host) enum Knowledge {
    /// It has never had the hub's list.
    #[default]
    None,
    /// It had the list before it last restarted, or last had a robot in the team.
    Remembered,
    /// It has had the list since.
    Listed,
}

#[derive(Default)]
pub(in crate::host) struct Members {
    pub knowledge: Knowledge,
    /// Where the hub's list is to go on, if it comes in parts.
    pub cursor: Option<Name>,
    roles: BTreeMap<Name, RoleId>,
    /// Those that are neither on this host nor heard from, each with when it was known to be one.
    unheard: BTreeMap<Name, Moment>,
    /// Those that have just left, and when.
    left: BTreeMap<Name, Moment>,
}

impl Members {
    pub fn roles(&self) -> &BTreeMap<Name, RoleId> {
        &self.roles
    }

    pub fn unheard(&self) -> impl Iterator<Item = (&Name, RoleId)> {
        self.unheard.keys().map(|name| (name, self.roles[name]))
    }

    /// When a member was known to be one, if it is unheard.
    pub fn unheard_since(&self, name: &str) -> Option<Moment> {
        self.unheard.get(name).copied()
    }

    /// Notes a member that is on this host or heard from. Says whether that changes anything.
    pub fn hear(&mut self, name: &Name, role: RoleId) -> bool {
        self.unheard.remove(name);
        self.roles.insert(name.clone(), role) != Some(role)
    }

    /// Notes a member by the word of the hub or the disk. Says whether that changes anything.
    pub fn expect(&mut self, name: &Name, role: RoleId, now: Moment) -> bool {
        let has_just_left = self.left.get(name).is_some_and(|at| now.since(*at) < STALE_LIST_MS);
        if has_just_left || self.roles.contains_key(name) && !self.unheard.contains_key(name) {
            return false;
        }
        self.unheard.insert(name.clone(), now);
        self.roles.insert(name.clone(), role) != Some(role)
    }

    /// Notes that a member is not heard from any more, though it has not left.
    pub fn miss(&mut self, name: &Name, since: Moment) {
        if self.roles.contains_key(name) {
            self.unheard.insert(name.clone(), since);
        }
    }

    /// Notes that the agent has no robot in the team any more, and so hears nothing of it.
    pub fn miss_all(&mut self, now: Moment) {
        for name in self.roles.keys() {
            self.unheard.entry(name.clone()).or_insert(now);
        }
        self.cursor = None;
        if self.knowledge == Knowledge::Listed {
            self.knowledge = Knowledge::Remembered;
        }
    }

    /// Says whether it was a member.
    pub fn remove(&mut self, name: &Name) -> bool {
        self.unheard.remove(name);
        self.roles.remove(name).is_some()
    }

    pub fn note_left(&mut self, name: &Name, now: Moment) {
        self.left.insert(name.clone(), now);
    }

    pub fn forget_old_leavers(&mut self, now: Moment) {
        self.left.retain(|_, at| now.since(*at) < STALE_LIST_MS);
    }

    /// Puts the roles in a new task's terms, and returns the members whose role has gone.
    pub fn retask(&mut self, namesake: impl Fn(RoleId) -> Option<RoleId>) -> Vec<Name> {
        let lacks_role =
            |_: &Name, role: &mut RoleId| namesake(*role).map(|new| *role = new).is_none();
        let dropped = Vec::from_iter(self.roles.extract_if(.., lacks_role).map(|(name, _)| name));
        self.unheard.retain(|name, _| self.roles.contains_key(name));
        dropped
    }
}
