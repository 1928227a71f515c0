//! The agents' robots by name, and which host has the right to each.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::registry::{MOST_ROBOTS, Registration};
use crate::gateway::connections::HostId;
use crate::routing::Peer;
use crate::share::TOKEN_SHARE;
use crate::task::Role;
use crate::wire::{RobotSearch, RobotView, Run, Status};
use crate::{Moment, Name, Revision};

/// Claims closer in age than this, which the link blurs, stay in the order they came.
pub(super) const AGE_BLUR_MS: u64 = 1000;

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

    fn status(&self) -> Status {
        if self.is_lost { Status::Offline } else { self.view.status }
    }

    pub fn view(&self) -> RobotView {
        RobotView { status: self.status(), ..self.view.clone() }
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
    /// Rivals whose hosts are lost. Such a robot may have moved there without a word, and be at
    /// work, until the holder turns out to be another robot.
    lost_rivals: BTreeMap<Name, Claim>,
}

impl NameClaims {
    /// Notes that `host` is alive, and has these robots. It reports one that has gone without a
    /// word as active for up to `notice_ms`.
    pub fn report(&mut self, host: &HostId, views: Vec<RobotView>, notice_ms: u64, now: Moment) {
        let mut rivals_of_peer = 0;
        for ((name, claimant), rival) in &mut self.rivals {
            rivals_of_peer += usize::from(claimant.peer == host.peer);
            rival.is_refused |= self.holders.get(name).is_some_and(|holder| holder.host == *host);
        }
        let may_rival = rivals_of_peer < TOKEN_SHARE;
        for view in views {
            let is_over = |rival: &Claim| {
                rival.host == *host
                    || view.status != Status::Offline && now.since(rival.since) > notice_ms
            };
            if self.lost_rivals.get(&view.name).is_some_and(is_over) {
                self.lost_rivals.remove(&view.name);
            }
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
                quiet_ms: 0,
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
            let is_displaced = holder.host != claim.host && holder.since > claim.since;
            let former = std::mem::replace(holder, claim);
            self.rivals.remove(&key);
            if is_displaced {
                self.demote(former);
            }
        } else if may_rival && self.rivals.len() < MOST_ROBOTS || self.rivals.contains_key(&key) {
            let is_refused = self.rivals.get(&key).is_some_and(|rival| rival.is_refused);
            self.rivals.insert(key, Rival { claim, is_refused });
        }
    }

    /// Keeps a claim that has no right to its name, since its robot may be at work all the same.
    fn demote(&mut self, claim: Claim) {
        let name = claim.view.name.clone();
        if claim.is_active() && self.rivals.len() < MOST_ROBOTS {
            self.rivals.insert((name, claim.host.clone()), Rival { claim, is_refused: false });
        } else if claim.is_lost && claim.view.status != Status::Offline {
            self.lost_rivals.insert(name, claim);
        }
    }

    /// Forgets a robot that has left `host`.
    pub fn leave(&mut self, name: &Name, host: &HostId) {
        self.rivals.remove(&(name.clone(), host.clone()));
        if self.lost_rivals.get(name).is_some_and(|rival| rival.host == *host) {
            self.lost_rivals.remove(name);
        }
        if self.holders.get(name).is_some_and(|holder| holder.host == *host) {
            self.holders.remove(name);
            self.promote_rivals();
        }
    }

    /// Marks the robots of `host` as offline, or as back again.
    pub fn set_lost(&mut self, host: &HostId, is_lost: bool) {
        let held = self.holders.values_mut().filter(|holder| holder.host == *host);
        held.for_each(|holder| holder.is_lost = is_lost);
        for (_, rival) in Vec::from_iter(self.rivals.extract_if(.., |(_, by), _| by == host)) {
            self.demote(Claim { is_lost: true, ..rival.claim });
        }
        self.promote_rivals();
    }

    /// Forgets all the robots of `host`.
    pub fn forget(&mut self, host: &HostId) {
        self.holders.retain(|_, holder| holder.host != *host);
        self.lost_rivals.retain(|_, rival| rival.host != *host);
        self.promote_rivals();
    }

    /// Takes a name off the list.
    pub fn remove(&mut self, name: &Name) {
        self.holders.remove(name);
        self.lost_rivals.remove(name);
    }

    fn promote_rivals(&mut self) {
        for (key, rival) in std::mem::take(&mut self.rivals) {
            if self.holders.get(&key.0).is_none_or(|holder| holder.is_lost) {
                self.holders.insert(key.0, rival.claim);
            } else {
                self.rivals.insert(key, rival);
            }
        }
        let unheld = self.lost_rivals.extract_if(.., |name, _| !self.holders.contains_key(name));
        let unheld = Vec::from_iter(unheld);
        self.holders.extend(unheld);
    }

    fn rivals_for<'a>(&'a self, name: &'a Name) -> impl Iterator<Item = &'a Rival> {
        let first = (name.clone(), HostId { peer: Peer::Local, run: Run(0) });
        let rivals = self.rivals.range(first..).take_while(move |((other, _), _)| other == name);
        rivals.map(|(_, rival)| rival)
    }

    /// The claims to a name by which a robot may be at work.
    pub fn at_work<'a>(&'a self, name: &'a Name) -> impl Iterator<Item = &'a Claim> {
        let rivals = self.rivals_for(name).map(|rival| &rival.claim);
        let claims = rivals.chain(self.holders.get(name));
        claims.filter(|claim| claim.is_active()).chain(self.lost_rivals.get(name))
    }

    /// The claim to show for a name: a rival's, as long as its holder may be dead.
    pub fn shown<'a>(&'a self, holder: &'a Claim) -> &'a Claim {
        let mut rivals = self.rivals_for(&holder.view.name);
        rivals.find(|rival| !rival.is_refused).map_or(holder, |rival| &rival.claim)
    }

    /// A page of robots, and how many match in all.
    pub fn search(&self, search: &RobotSearch) -> (Vec<RobotView>, u64) {
        if search.is_plain() {
            let page = self.after(search.after.as_ref()).take(search.limit);
            return (page.map(Claim::view).collect(), self.holders.len() as u64);
        }
        let matching = self.after(None).filter(|claim| {
            let RobotView { name, team, role, .. } = &claim.view;
            search.matches(name, team.as_deref(), *role, claim.status())
        });
        let (page, matches) = search.page(matching, |claim| &claim.view.name);
        (page.into_iter().map(Claim::view).collect(), matches)
    }

    pub fn after(&self, name: Option<&Name>) -> impl Iterator<Item = &Claim> {
        let from = name.map_or(Bound::Unbounded, |name| Bound::Excluded(name.clone()));
        self.holders.range((from, Bound::Unbounded)).map(|(_, holder)| self.shown(holder))
    }
}
