//! The hosts: which are alive, and what their robots add up to.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::name_claims::{Claim, NameClaims};
use super::outcomes::FleetOutcomes;
use super::registry::{Registration, Registry};
use crate::gateway::Found;
use crate::gateway::connections::HostId;
use crate::log::Pauses;
use crate::name::check_name;
use crate::offset::Offset;
use crate::outcomes::Outcomes;
use crate::recovery::LogIndex;
use crate::routing::{ConnectionId, Peer};
use crate::task::Task;
use crate::wire::{HEARTBEAT_MS, Head, Query, Report, RobotView, Run, Status, Tally};
use crate::{Mode, Moment, Name};

/// The most hosts that are remembered while lost.
const MOST_LOST: usize = 4096;
/// The most robots taken from one report.
const MOST_VIEWS: usize = 1024;
/// The most robots named as unreached.
const MOST_NAMED: usize = 32;

/// The robots that a pause is not known to have reached.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Unreached {
    /// How many there are.
    pub count: u64,
    /// Some of them.
    #[schema(value_type = Vec<String>)]
    pub robots: Vec<Name>,
}

impl Unreached {
    /// Counts one more, and names it if there is room.
    pub fn add(&mut self, name: Name) {
        self.count = self.count.saturating_add(1);
        if self.robots.len() < MOST_NAMED {
            self.robots.push(name);
        }
    }
}

struct Host {
    connection: ConnectionId,
    head: Head,
    heard: Moment,
    offset: Offset,
    tallies: Vec<Tally>,
    outcomes: Outcomes,
    /// A few of a simulation's robots. An agent's are in [`NameClaims`].
    sample: Vec<RobotView>,
}

pub struct Hosts {
    alive: BTreeMap<HostId, Host>,
    /// Kept so that a host that returns is not counted twice, nor its late reports taken as new.
    lost: BTreeMap<HostId, Host>,
    claims: NameClaims,
    /// For each role, all that its robots have done.
    totals: Vec<Tally>,
    /// For each role, the robots of live hosts that act or wait. It is wide enough for any claims.
    at_work: Vec<u128>,
    outcomes: FleetOutcomes,
}

impl Hosts {
    pub fn new(task: &Task) -> Self {
        let (alive, lost, claims) = Default::default();
        Self {
            alive,
            lost,
            claims,
            totals: vec![Tally::default(); task.roles.len()],
            at_work: vec![0; task.roles.len()],
            outcomes: FleetOutcomes::default(),
        }
    }

    pub fn outcomes(&self) -> &FleetOutcomes {
        &self.outcomes
    }

    fn host(&self, id: &HostId) -> Option<&Host> {
        self.alive.get(id).or_else(|| self.lost.get(id))
    }

    /// The connection that a host last reported on.
    pub fn connection(&self, id: &HostId) -> Option<ConnectionId> {
        self.host(id).map(|host| host.connection)
    }

    pub fn is_alive(&self, id: &HostId) -> bool {
        self.alive.contains_key(id)
    }

    pub fn is_news(&self, id: &HostId, head: &Head) -> bool {
        self.host(id).is_none_or(|host| head.sequence > host.head.sequence)
    }

    /// Adds to the ages in a report the time for which it was held up on the way.
    pub fn add_lateness(&mut self, id: &HostId, report: &mut Report, now: Moment) {
        let Some(host) = self.alive.get_mut(id).or_else(|| self.lost.get_mut(id)) else { return };
        let clock_ms = report.head.clock_ms;
        host.offset.note(clock_ms, now);
        host.offset.watch_for_stall(clock_ms, now);
        let late_ms = now.since(host.offset.ours(clock_ms));
        let views =
            report.robots.iter_mut().flat_map(|view| [&mut view.age_ms, &mut view.quiet_ms]);
        for ms in views.chain(report.left.iter_mut().map(|leaver| &mut leaver.quiet_ms)) {
            *ms = ms.saturating_add(late_ms);
        }
    }

    /// Takes a report, and returns what each role has done since the last.
    pub fn report(
        &mut self,
        id: &HostId,
        connection: ConnectionId,
        Report { head, mut tallies, robots, left, outcomes, .. }: Report,
        task: &Task,
        now: Moment,
    ) -> Vec<Tally> {
        let returned = self.lost.remove(id);
        if returned.is_some() {
            self.claims.set_lost(id, false);
        }
        let before = returned.or_else(|| self.remove_alive(id));
        let outcomes = outcomes.iter().map(|(name, total)| (name.clone(), total)).collect();
        self.outcomes.report(before.as_ref().map(|host| &host.outcomes), &outcomes, now);
        let (before, offset) = before.map(|host| (host.tallies, host.offset)).unzip();
        let offset = offset.unwrap_or_else(|| Offset::new(head.clock_ms, now));
        let before = before.into_iter().flatten().chain(std::iter::repeat(Tally::default()));
        tallies.resize(task.roles.len(), Tally::default());
        let growth: Vec<_> =
            tallies.iter().zip(before).map(|(now, then)| grown(&then, now)).collect();
        self.totals.iter_mut().zip(&growth).for_each(|(total, more)| *total += *more);

        for (sum, tally) in self.at_work.iter_mut().zip(&tallies) {
            *sum += at_work(tally);
        }

        let mut sample = robots;
        if !head.simulated {
            left.iter().for_each(|leaver| self.claims.leave(&leaver.robot, id));
            let notice_ms = task.silent_after_ms.saturating_add(2 * HEARTBEAT_MS);
            self.claims.report(id, std::mem::take(&mut sample), notice_ms, now);
        }
        let host = Host { connection, head, heard: now, offset, tallies, outcomes, sample };
        self.alive.insert(id.clone(), host);
        growth
    }

    fn remove_alive(&mut self, id: &HostId) -> Option<Host> {
        let host = self.alive.remove(id)?;
        for (sum, tally) in self.at_work.iter_mut().zip(&host.tallies) {
            *sum -= at_work(tally);
        }
        Some(host)
    }

    /// For each role, how many robots act or wait once a host has reported `tallies`.
    pub fn at_work_with(&self, id: &HostId, tallies: &[Tally]) -> Vec<u64> {
        let before = self.alive.get(id).map_or(&[][..], |host| &host.tallies);
        let count = |tallies: &[Tally], role: usize| tallies.get(role).map_or(0, at_work);
        let sums = self.at_work.iter().enumerate();
        let sums = sums.map(|(role, sum)| sum - count(before, role) + count(tallies, role));
        sums.map(|sum| u64::try_from(sum).unwrap_or(u64::MAX)).collect()
    }

    /// The hosts that have just gone quiet for too long.
    pub fn silent(&self, mode: Mode, task: &Task, now: Moment) -> Vec<HostId> {
        let limit = task.silent_after_ms.max(HEARTBEAT_MS).saturating_add(HEARTBEAT_MS);
        let timed =
            self.alive.iter().filter(|(id, _)| !mode.is_lockstep() || id.peer != Peer::Local);
        timed.filter(|(_, host)| now.since(host.heard) > limit).map(|(id, _)| id.clone()).collect()
    }

    pub fn lose(&mut self, id: &HostId) {
        let Some(host) = self.remove_alive(id) else { return };
        self.claims.set_lost(id, true);
        if self.lost.len() >= MOST_LOST
            && let Some((oldest, _)) = self.lost.iter().min_by_key(|(_, host)| host.heard)
        {
            let oldest = oldest.clone();
            self.lost.remove(&oldest);
        }
        self.lost.insert(id.clone(), Host { sample: Vec::new(), ..host });
    }

    /// Forgets the robots of a host that has said goodbye.
    pub fn finish(&mut self, id: &HostId) {
        self.claims.forget(id);
    }

    /// Lists a registered robot as offline, unless a host has claimed it or it is a placeholder.
    pub fn expect(&mut self, name: &Name, robot: &Registration, task: &Task, now: Moment) {
        if let Ok(role) = task.role_named(&robot.role)
            && robot.placeholder_for(name).is_none()
        {
            self.claims.expect(name, robot, role, now);
        }
    }

    /// Forgets a robot's claim on `host`.
    pub fn leave(&mut self, robot: &Name, host: &HostId) {
        self.claims.leave(robot, host);
    }

    /// Takes a robot off the lists.
    pub fn remove(&mut self, robot: &Name) {
        self.claims.remove(robot);
    }

    /// Whether `host` has the right to a robot's name, or the robot may just have moved there.
    pub fn is_shown_on(&self, robot: &Name, host: &HostId) -> bool {
        self.claims.holders.get(robot).is_some_and(|holder| self.claims.shown(holder).host == *host)
    }

    /// The run and the team of the robot that holds a name, if it is at work.
    pub fn active_holder(&self, robot: &str) -> Option<(Run, &Option<Name>)> {
        let holder = self.claims.holders.get(robot).filter(|holder| holder.is_active())?;
        Some((holder.host.run, &holder.view.team))
    }

    /// Whether a robot of this name is at work on another host, in another team.
    pub fn is_active_elsewhere(&self, robot: &RobotView, host: &HostId) -> bool {
        self.claims.holders.get(&robot.name).is_some_and(|holder| {
            holder.host != *host && holder.view.team != robot.team && holder.is_active()
        })
    }

    /// Whether a host had the fleet paused when it last reported, by a pause that still lasts.
    pub fn is_paused(&self, host: Option<&HostId>, index: &LogIndex) -> bool {
        host.and_then(|id| self.host(id))
            .is_some_and(|host| index.pause_lasts(&None, host.head.paused))
    }

    pub fn refuses(&self, robot: &Name, host: &HostId) -> bool {
        self.claims.rivals.get(&(robot.clone(), host.clone())).is_some_and(|rival| rival.is_refused)
    }

    /// Who is to be told that a name is taken.
    pub fn refusals(&self) -> impl Iterator<Item = (ConnectionId, Name)> {
        let refused = self.claims.rivals.iter().filter(|(_, rival)| rival.is_refused);
        refused.filter_map(|((name, host), _)| Some((self.connection(host)?, name.clone())))
    }

    /// For each role, its robots now and all that they have done.
    pub fn tallies(&self) -> Vec<Tally> {
        let mut tallies = self.totals.clone();
        for host in self.alive.values() {
            for (sum, tally) in tallies.iter_mut().zip(&host.tallies) {
                *sum += Tally { robots: tally.robots, ..Tally::default() };
            }
        }
        for holder in self.claims.holders.values().filter(|holder| holder.is_lost) {
            let count = &mut tallies[holder.view.role.index()].robots[Status::Offline as usize];
            *count = count.saturating_add(1);
        }
        // Two hosts count a robot that both claim.
        for ((name, _), rival) in &self.claims.rivals {
            let holder = self.claims.holders.get(name).filter(|_| !rival.is_refused);
            let hidden = &holder.unwrap_or(&rival.claim).view;
            let count = &mut tallies[hidden.role.index()].robots[hidden.status as usize];
            *count = count.saturating_sub(1);
        }
        tallies
    }

    fn simulations(&self) -> impl Iterator<Item = &Host> {
        self.alive.values().filter(|host| host.head.simulated)
    }

    /// Up to `limit` robots, offline ones first.
    pub fn sample(&self, limit: usize) -> Vec<RobotView> {
        let is_offline = |claim: &&Claim| claim.is_lost || claim.view.status == Status::Offline;
        let offline = self.claims.after(None).filter(is_offline);
        let agents = offline.chain(self.claims.after(None).filter(|claim| !is_offline(claim)));
        let mut simulated: Vec<_> = self.simulations().flat_map(|host| &host.sample).collect();
        simulated.sort_by_key(|view| &view.name);
        agents.map(Claim::view).chain(simulated.into_iter().cloned()).take(limit).collect()
    }

    /// What the hub knows in reply to `query`, and the connections that may know more.
    pub fn search(&self, query: &Query) -> (Found, Vec<ConnectionId>) {
        let simulations = self.simulations().map(|host| host.connection).collect();
        match query {
            Query::Robots(search) => {
                let (robots, matches) = self.claims.search(search);
                (Found { robots, matches, ..Found::default() }, simulations)
            }
            Query::Frees(_) => (Found::default(), Vec::new()),
            Query::Robot(name)
            | Query::Guide(name, _)
            | Query::Drive(name, _)
            | Query::EndDemonstration(name) => match self.claims.holders.get(name) {
                Some(holder) => {
                    let claim = self.claims.shown(holder);
                    let connection = self.alive.get(&claim.host).map(|host| host.connection);
                    let found = Found { robots: vec![claim.view()], ..Found::default() };
                    (found, connection.into_iter().collect())
                }
                None => (Found::default(), simulations),
            },
        }
    }

    /// Each of `unlisted` names a robot or an agent that no host reports, and counts as one.
    pub fn unreached<'a>(
        &self,
        pauses: &Pauses,
        registry: &Registry,
        index: &LogIndex,
        unlisted: impl Iterator<Item = &'a Name>,
    ) -> Unreached {
        let mut unreached = Unreached::default();
        let mut add = |count: u64, name: Option<&Name>| {
            unreached.count = unreached.count.saturating_add(count);
            let has_room = unreached.robots.len() < MOST_NAMED;
            unreached.robots.extend(name.filter(|_| has_room).cloned());
        };
        let is_unpaused = |Claim { host, view, .. }: &Claim| {
            !self.is_paused(Some(host), index)
                && !index.pause_lasts(&Some(view.name.clone()), view.paused_by_name)
        };
        let runs_on = |claim: &Claim| {
            let Claim { host, view, .. } = claim;
            // An agent goes on reporting a robot that has moved away without a word, as offline.
            let last_host = registry.robot(&view.name).map(Registration::host);
            let is_running = match last_host.filter(|last| last != host && !claim.is_active()) {
                Some(last) => !self.is_paused(Some(&last), index),
                None => is_unpaused(claim),
            };
            is_running || self.claims.at_work(&view.name).any(is_unpaused)
        };
        if pauses.fleet() {
            let running = self.claims.after(None).filter(|claim| runs_on(claim));
            running.for_each(|claim| add(1, Some(&claim.view.name)));
            let unlisted = unlisted.filter(|name| !self.claims.holders.contains_key(*name));
            unlisted.for_each(|name| add(1, Some(name)));
            for host in
                self.simulations().filter(|host| !index.pause_lasts(&None, host.head.paused))
            {
                host.tallies
                    .iter()
                    .flat_map(|tally| tally.robots)
                    .for_each(|count| add(count, None));
                host.sample.iter().for_each(|view| add(0, Some(&view.name)));
            }
        } else {
            // A name that no agent has is a simulated robot's, or one that the hub has yet to meet.
            let may_be_simulated = self.simulations().next().is_some();
            let is_running =
                |name: &&Name| self.claims.holders.get(*name).map_or(!may_be_simulated, runs_on);
            let paused = pauses.robots().filter(|name| registry.retired(name).is_none());
            paused.filter(is_running).for_each(|name| add(1, Some(name)));
        }
        unreached
    }
}

/// Takes out of a report the robots that do not fit the task, or that are not the peer's.
pub(super) fn drop_unsound_robots(report: &mut Report, peer: &Peer, task: &Task) {
    report.robots.truncate(MOST_VIEWS);
    report.robots.retain(|view| {
        let has_team = view.team.as_deref().is_none_or(|team| check_name(team).is_ok());
        has_team && view.fits(task) && peer.speaks_for(&view.name)
    });
}

fn at_work(tally: &Tally) -> u128 {
    let [acting, waiting, ..] = tally.robots;
    u128::from(acting) + u128::from(waiting)
}

fn grown(then: &Tally, now: &Tally) -> Tally {
    Tally {
        robots: [0; 4],
        decisions: now.decisions.saturating_sub(then.decisions),
        helped: now.helped.saturating_sub(then.helped),
        waits: now.waits.saturating_sub(then.waits),
        acted_ms: now.acted_ms.saturating_sub(then.acted_ms),
        messages: now.messages.saturating_sub(then.messages),
        waited_ms: now.waited_ms.saturating_sub(then.waited_ms),
    }
}
