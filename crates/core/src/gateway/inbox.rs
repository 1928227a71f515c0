//! All that reaches the gateway and is no part of the log: hosts' messages, requests and ticks.

use std::collections::BTreeMap;

use super::connections::HostId;
use super::{Gateway, Output, Question, QuestionId, RegistryChange, Review, Reviewed, Tab};
use crate::log::Choice;
use crate::recovery::{Fetched, RecoveryError};
use crate::routing::{ConnectionId, Peer};
use crate::shadow::{Comparison, Sighting};
use crate::task::RoleId;
use crate::wire::{Down, HEARTBEAT_MS, Query, Report, Up};
use crate::{Moment, Name};

impl Gateway {
    /// Takes a new connection. An agent with a robot token goes by the token's name.
    pub fn open(&mut self, peer: Peer, now: Moment) -> ConnectionId {
        let token = peer.token().cloned();
        let id = self.connections.add(peer, now);
        if let Some((connection, token)) = self.connections.get_mut(id).zip(token) {
            self.fleet.greet(connection, token);
        }
        let heartbeat = self.log_after(self.log_state.head());
        self.connections.send(id, heartbeat);
        id
    }

    /// Forgets a connection that has ended. Its host is lost until it reports again.
    pub fn close(&mut self, id: ConnectionId) {
        self.missing.close(id);
        let host = self.connections.remove(id).and_then(|connection| connection.host);
        if let Some(host) = host.filter(|host| self.fleet.hosts().connection(host) == Some(id)) {
            self.lose(&host);
        }
    }

    /// Takes a message from a host.
    pub fn receive(&mut self, from: ConnectionId, message: Up, now: Moment) {
        let Some(connection) = self.connections.get_mut(from) else { return };
        connection.heard = now;
        let peer = connection.peer.clone();
        let log = &self.log_state;
        match message {
            Up::Fetch(last) => {
                self.connections.send(from, self.log_cache.after(last, log, self.missing.loss()))
            }
            Up::Recovery(message) => {
                if let Some(reply) = self.missing.receive(from, peer, message, log, now) {
                    self.connections.send(from, Down::Recovery(reply));
                }
            }
            Up::Report(report) if self.missing.admits(from, &report, log.task_version()) => {
                self.take_report(from, &HostId { peer, run: report.head.run }, *report, now);
            }
            Up::TeamUpdates(updates) if updates.task_version == log.task_version() => {
                self.fleet.relay(from, updates, log.task(), now, &mut self.connections);
            }
            Up::Report(_) | Up::TeamUpdates(_) => {}
            Up::Teams(queries) => {
                let lists = self.fleet.list_teams(&peer, queries, log, now);
                self.connections.send(from, Down::Teams(lists));
            }
            Up::Hello(name) => self.fleet.greet(connection, name),
            Up::Reply(number, reply) => {
                self.queries.reply(number, from, reply, log, &mut self.connections);
            }
            Up::Monitor(message) => self.connections.output(Output::Monitor(from, peer, message)),
            Up::Bye(run) => {
                let host = HostId { peer, run };
                self.lose(&host);
                self.fleet.finish(&host, self.connections.agent(from), now);
            }
        }
    }

    fn take_report(&mut self, from: ConnectionId, host: &HostId, mut report: Report, now: Moment) {
        if !self.fleet.hosts().is_news(host, &report.head) {
            return;
        }
        match self.fleet.hosts().connection(host) {
            Some(newer) if newer > from => return self.hang_up(from),
            // Not `hang_up`, because the host is not lost, and its pictures are to stay.
            Some(older) if older < from && self.connections.remove(older).is_some() => {
                self.missing.close(older);
                self.connections.output(Output::HangUp(older));
            }
            _ => {}
        }
        let earlier =
            self.connections.get_mut(from).and_then(|open| open.host.replace(host.clone()));
        if let Some(earlier) = earlier.filter(|earlier| earlier != host) {
            self.lose(&earlier);
        }
        let at_work = self.fleet.hosts().at_work_with(host, &report.tallies);
        self.questions.report(host, &mut report, &at_work, &self.log_state, now);
        let activity = std::mem::take(&mut report.activity);
        self.activity.add(activity, report.head.revision, self.log_state.rules(), now);
        self.shadow.report(std::mem::take(&mut report.sightings), &host.peer, &self.log_state);
        self.fleet.report(from, host, report, self.log_state.task(), now, &mut self.connections);
    }

    fn lose(&mut self, host: &HostId) {
        self.questions.withdraw(host);
        self.fleet.lose(host);
    }

    fn hang_up(&mut self, id: ConnectionId) {
        self.close(id);
        self.connections.output(Output::HangUp(id));
    }

    /// Lets time pass. Call it several times in each [`HEARTBEAT_MS`].
    pub fn tick(&mut self, now: Moment) {
        for host in self.fleet.hosts().silent(self.mode, self.log_state.task(), now) {
            self.lose(&host);
        }
        self.questions.tick(&self.log_state, now);
        self.fleet.tick(&self.log_state, now);
        self.queries.give_up(now, &mut self.connections);
        self.missing.request(now, &mut self.connections);
        // Early rather than late, so that no gap is longer than a heartbeat.
        if now.since(self.last_heartbeat) >= HEARTBEAT_MS * 3 / 4 {
            self.last_heartbeat = now;
            self.heartbeats += 1;
            let heartbeat = self.log_after(self.log_state.head());
            self.connections.send_to_all(&heartbeat);
            self.fleet.send_refusals(self.heartbeats, &mut self.connections);
            for dead in self.connections.find(|open| open.is_dead(now)) {
                self.hang_up(dead);
            }
        }
    }

    /// What the shell is to do, in order.
    pub fn take_outputs(&mut self) -> Vec<Output> {
        self.connections.take_outputs()
    }

    /// Holds for `tab` the best question that is not in `skip`, and that no other tab holds.
    pub fn hold_next(&mut self, tab: &Tab, skip: &[QuestionId], now: Moment) -> Option<Question> {
        let id = self.questions.next(tab, skip, &self.log_state, now)?;
        self.hold(tab, id, now)
    }

    /// Renews the hold of `tab` on a question, if that is still open.
    pub fn hold(&mut self, tab: &Tab, id: QuestionId, now: Moment) -> Option<Question> {
        self.question(id, now)?;
        self.questions.hold(tab, id, now);
        self.question(id, now)
    }

    /// The next search for lessons that their neighbours speak against, if a policy has changed.
    pub fn next_review(&mut self) -> Option<Review> {
        self.questions.second_looks.next_review(&self.log_state)
    }

    /// Takes the result of a review.
    pub fn take_review(&mut self, reviewed: Reviewed) {
        self.questions.second_looks.take_review(reviewed, &self.log_state);
    }

    /// Takes back the stored sightings of shadow mode, once the whole log is appended.
    pub fn restore_sightings(&mut self, stored: Vec<Sighting>) {
        self.shadow.restore(stored);
    }

    /// Takes what each role's policies make of its [`sightings`](Self::sightings).
    pub fn take_comparisons(&mut self, comparisons: &BTreeMap<RoleId, Comparison>) {
        self.shadow.take_comparisons(comparisons);
    }

    /// Starts the score of shadow mode afresh.
    pub fn clear_shadow(&mut self) {
        self.shadow.clear();
    }

    /// Looks for robots. The result comes as an [`Output::Found`] with the number returned.
    pub fn query(&mut self, query: Query, now: Moment) -> u64 {
        let (known, mut awaited) = self.fleet.hosts().search(&query);
        if let Query::Frees(_) = query {
            let hosts = self.questions.hosts_with_unsent();
            awaited.extend(hosts.filter_map(|host| self.fleet.hosts().connection(host)));
        }
        self.queries.start(query, known, awaited, now, &mut self.connections)
    }

    /// Takes a robot out of the fleet and its team, until it is heard again. Returns false if
    /// neither the hub nor a connected agent knows the name.
    pub fn retire(&mut self, name: &Name, now: Moment) -> bool {
        self.fleet.retire(name, now, &mut self.connections)
    }

    /// Hangs up on a robot token that has been revoked, and frees its share of the fleet.
    pub fn revoke_token(&mut self, token: &Name, now: Moment) {
        for id in self.connections.find(|open| open.peer.token() == Some(token)) {
            self.hang_up(id);
        }
        self.missing.forget(token);
        self.fleet.revoke(token, now);
    }

    /// Takes back the stored registry, once the whole log is appended and before any host connects.
    /// Each change comes with how many milliseconds ago it was made.
    pub fn restore_registry(
        &mut self,
        stored: impl IntoIterator<Item = (RegistryChange, u64)>,
        now: Moment,
    ) {
        for (change, age_ms) in stored {
            self.fleet.restore(change, now.ago(age_ms));
        }
        self.fleet.retask(self.log_state.task(), now);
    }

    /// What the shell is to store, in order. Nothing waits for that but a retirement's reply.
    pub fn take_registry_changes(&mut self) -> Vec<RegistryChange> {
        self.fleet.take_registry_changes()
    }

    /// Starts to fetch the entries of a gap, and returns a number for the transfer.
    pub fn fetch_missing(
        &mut self,
        gap: &str,
        choice: Choice,
        now: Moment,
    ) -> Result<u64, RecoveryError> {
        let transfer = self.missing.fetch(gap, choice, now)?;
        self.missing.request(now, &mut self.connections);
        Ok(transfer)
    }

    /// The result of a transfer, once it is over. [`Fetched::plan`] makes a write of it.
    pub fn take_fetched(&mut self, transfer: u64) -> Option<Result<Fetched, RecoveryError>> {
        self.missing.take_fetched(transfer)
    }
}
