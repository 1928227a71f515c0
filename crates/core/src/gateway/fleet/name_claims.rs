//! The agents' robots by name, and which host has the right to each.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::registry::{MOST_ROBOTS, Registration};
use crate::gateway::connections::HostId;
use crate::routing::Peer;
use crate::share::TOKEN_SHARE;
use crate::task::Role;
use crate::wire::{RobotView, Run, Status};
use crate::{Moment, Name, Revision};

/// Claims closer in age than this, which the link blurs, stay in the order they came.
const AGE_BLUR_MS: u64 = 1000;

/// A host's word that it has a robot.
pub struct Claim {
    pub host: HostId,
    pub view: RobotView,
    /// When the host got the robot.
    since: Moment,
    pub is_lost: bool,
}

impl Claim {
    pub fn is_active(&self) -> bool {
        !self.is_lost && self.view.status != Status::Offline
    }

    pub fn view(&self) -> RobotView {
        let status = if self.is_lost { Status::Offline } else { self.view.status };
        RobotView { status, ..self.view.clone() }
    }
}

/// A younger claim to a name that is held.
pub struct Rival {
    pub claim: Claim,
    /// Whether the holder has reported since. Until then it may be a dead agent's lingering socket.
    pub is_refused: bool,
}

#[derive(Default)]
pub struct NameClaims {
    pub holders: BTreeMap<Name, Claim>,
    pub rivals: BTreeMap<(Name, HostId), Rival>,
}

impl NameClaims {
    /// Notes that `host` is alive, and has these robots.
    pub fn report(&mut self, host: &HostId, views: Vec<RobotView>, now: Moment) {
        let mut rivals_of_peer = 0;
        for ((name, claimant), rival) in &mut self.rivals {
            rivals_of_peer += usize::from(claimant.peer == host.peer);
            rival.is_refused |= self.holders.get(name).is_some_and(|holder| holder.host == *host);
        }
        let may_rival = rivals_of_peer < TOKEN_SHARE;
        for view in views {
            let since = now.ago(view.age_ms);
            self.claim(Claim { host: host.clone(), view, since, is_lost: false }, may_rival);
        }
    }

    /// Holds a registered robot's name for it, as a lost host's claim that any other outdoes.
    pub fn expect(&mut self, name: &Name, robot: &Registration, role: &Role, now: Moment) {
        self.holders.entry(name.clone()).or_insert_with(|| {
            let view = RobotView {
                name: name.clone(),
                role: role.id,
                team: robot.team.clone(),
                status: Status::Offline,
                paused: false,
                paused_by_name: None,
                state: role.unknown_state(),
                action: role.while_waiting,
                revision: Revision::default(),
                age_ms: 0,
            };
            Claim { host: robot.host(), view, since: now, is_lost: true }
        });
    }

    fn claim(&mut self, claim: Claim, may_rival: bool) {
        let key = (claim.view.name.clone(), claim.host.clone());
        let Some(holder) = self.holders.get_mut(&key.0) else {
            self.holders.insert(key.0, claim);
            return;
        };
        let is_older = claim.since + AGE_BLUR_MS < holder.since;
        let wins = holder.is_lost || claim.is_active() && (is_older || !holder.is_active());
        if holder.host == claim.host || wins {
            *holder = claim;
            self.rivals.remove(&key);
        } else if may_rival && self.rivals.len() < MOST_ROBOTS || self.rivals.contains_key(&key) {
            let is_refused = self.rivals.get(&key).is_some_and(|rival| rival.is_refused);
            self.rivals.insert(key, Rival { claim, is_refused });
        }
    }

    /// Forgets a robot that has left `host`.
    pub fn leave(&mut self, name: &Name, host: &HostId) {
        self.rivals.remove(&(name.clone(), host.clone()));
        if self.holders.get(name).is_some_and(|holder| holder.host == *host) {
            self.holders.remove(name);
            self.promote_rivals();
        }
    }

    /// Marks the robots of `host` as offline, or as back again.
    pub fn set_lost(&mut self, host: &HostId, is_lost: bool) {
        let held = self.holders.values_mut().filter(|holder| holder.host == *host);
        held.for_each(|holder| holder.is_lost = is_lost);
        self.rivals.retain(|(_, rival), _| rival != host);
        self.promote_rivals();
    }

    /// Forgets all the robots of `host`.
    pub fn forget(&mut self, host: &HostId) {
        self.holders.retain(|_, holder| holder.host != *host);
        self.promote_rivals();
    }

    fn promote_rivals(&mut self) {
        for (key, rival) in std::mem::take(&mut self.rivals) {
            if self.holders.get(&key.0).is_none_or(|holder| holder.is_lost) {
                self.holders.insert(key.0, rival.claim);
            } else {
                self.rivals.insert(key, rival);
            }
        }
    }

    /// The claim to show for a name: a rival's, as long as its holder may be dead.
    pub fn shown<'a>(&'a self, holder: &'a Claim) -> &'a Claim {
        let name = &holder.view.name;
        let first = (name.clone(), HostId { peer: Peer::Local, run: Run(0) });
        let mut rivals = self.rivals.range(first..).take_while(|((other, _), _)| other == name);
        rivals.find(|(_, rival)| !rival.is_refused).map_or(holder, |(_, rival)| &rival.claim)
    }

    pub fn after(&self, name: Option<&Name>) -> impl Iterator<Item = &Claim> {
        let from = name.map_or(Bound::Unbounded, |name| Bound::Excluded(name.clone()));
        self.holders.range((from, Bound::Unbounded)).map(|(_, holder)| self.shown(holder))
    }
}
