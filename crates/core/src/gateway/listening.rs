//! What the gateway does with its lines, and with each message on them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::fleet::drop_unsound_robots;
use super::line::HostId;
use super::team_router::fits;
use super::{ConnectionId, Gateway, Output, Peer, Soft};
use crate::wire::{Down, Query, Report, TeamUpdates, Up};
use crate::{EntryId, Moment};

/// More would overflow a line, so a host with many taken names hears of them in turn.
const REFUSALS_PER_BEAT: usize = 48;

impl Gateway {
    /// Takes a new connection.
    pub fn open(&mut self, peer: Peer, now: Moment) -> ConnectionId {
        let token = peer.token().cloned();
        let line = self.lines.add(peer, now);
        if let Some(token) = token {
            self.greet(line, token);
        }
        self.send_log(line, Some(self.log_state.head()));
        line
    }

    /// Forgets a connection that has ended. Its host is lost until it reports again.
    pub fn close(&mut self, line: ConnectionId) {
        self.recovery.close(line);
        let host = self.lines.open.remove(&line).and_then(|line| line.host);
        if let Some(host) = host.filter(|host| self.soft.fleet.line(host) == Some(line)) {
            self.lose(&host);
        }
    }

    /// Takes a message from a host.
    pub fn receive(&mut self, line: ConnectionId, message: Up, now: Moment) {
        let Some(from) = self.lines.open.get_mut(&line) else { return };
        from.heard = now;
        let (peer, task_version) = (from.peer.clone(), self.log_state.task_version());
        match message {
            Up::Fetch(mark) => self.send_log(line, mark),
            Up::Recovery(message) => self.take_recovery(line, peer, message, now),
            Up::Report(report) if self.recovery.admits(line, &report, task_version) => {
                self.take_report(line, HostId { peer, run: report.head.run }, *report, now);
            }
            Up::TeamUpdates(updates) if updates.task_version == task_version => {
                self.relay(line, &peer, updates, now)
            }
            Up::Report(_) | Up::TeamUpdates(_) => {}
            Up::Teams(queries) => self.list_teams(line, queries, now),
            Up::Hello(name) => self.greet(line, name),
            Up::Reply(number, reply) => {
                self.queries.reply(number, line, reply, &self.log_state, &mut self.lines);
            }
            Up::Monitor(message) => self.lines.outputs.push(Output::Monitor(line, peer, message)),
            Up::Bye(run) => {
                let host = HostId { peer, run };
                self.lose(&host);
                self.soft.fleet.finish(&host);
                self.dismiss(line, &host, now);
                self.soft
                    .team_router
                    .forget(|update| update.run == run && host.peer.speaks_for(&update.robot));
            }
        }
    }

    /// Looks for robots. The result comes as an [`Output::Found`] with the number returned.
    pub fn query(&mut self, query: Query, now: Moment) -> u64 {
        let (known, lines) = self.soft.fleet.search(&query);
        self.queries.start(query, known, lines, now, &mut self.lines)
    }

    fn take_report(&mut self, line: ConnectionId, host: HostId, mut report: Report, now: Moment) {
        if !self.soft.fleet.is_news(&host, &report.head) {
            return;
        }
        match self.soft.fleet.line(&host) {
            Some(newer) if newer > line => return self.hang_up(line),
            // Not `hang_up`, because the host is not lost, and its pictures are to stay.
            Some(older) if older < line && self.lines.open.contains_key(&older) => {
                self.lines.open.remove(&older);
                self.recovery.close(older);
                self.lines.outputs.push(Output::HangUp(older));
            }
            _ => {}
        }
        let earlier = self.lines.open.get_mut(&line).and_then(|it| it.host.replace(host.clone()));
        if let Some(earlier) = earlier.filter(|earlier| *earlier != host) {
            self.lose(&earlier);
        }

        drop_unsound_robots(&mut report, &host.peer, self.log_state.task());
        let mut robots = Vec::new();
        let mut left = Vec::new();
        if !report.head.simulated {
            self.register(line, &host, &mut report, now);
            robots = report.robots.clone();
            left = report.left.clone();
        }

        let Soft { queue, checks, fleet, autonomy, freed, .. } = &mut self.soft;
        queue.replace(&host, &mut report, &self.log_state, now);
        checks.offer(std::mem::take(&mut report.checks), &host.peer, &self.log_state, now);
        freed.report(&host, &report);
        let may_fall_silent = !self.mode.is_lockstep() || host.peer != Peer::Local;
        let task = self.log_state.task();
        let growth = fleet.report(&host, line, may_fall_silent, report, task, now);
        autonomy.add(&growth, now);
        self.reconcile(line, &host, &robots, &left, now);
    }

    fn relay(&mut self, line: ConnectionId, peer: &Peer, mut updates: TeamUpdates, now: Moment) {
        updates.updates.retain(|update| {
            let host = HostId { peer: peer.clone(), run: update.run };
            fits(update, self.log_state.task())
                && peer.speaks_for(&update.robot)
                && !self.is_retired(update, now)
                && !self.is_from_former_agent(update)
                && !self.soft.fleet.refuses(&update.robot, &host)
        });
        self.soft.team_router.relay(line, updates, now, &mut self.lines);
    }

    pub(super) fn lose(&mut self, host: &HostId) {
        self.soft.queue.withdraw(host);
        self.soft.fleet.lose(host);
    }

    pub(super) fn hang_up(&mut self, line: ConnectionId) {
        self.close(line);
        self.lines.outputs.push(Output::HangUp(line));
    }

    fn log_after(&mut self, after: Option<EntryId>) -> Down {
        let loss = self.recovery.gaps.loss();
        Down::Log(Arc::new(self.log_cache.after(after, &self.log_state, loss)))
    }

    fn send_log(&mut self, line: ConnectionId, after: Option<EntryId>) {
        let batch = self.log_after(after);
        self.lines.send(line, batch);
    }

    /// Sends every host what follows `after`. After the newest entry, that is a heartbeat.
    pub(super) fn push_log(&mut self, after: EntryId) {
        if !self.lines.open.is_empty() {
            let batch = self.log_after(Some(after));
            self.lines.send_to_all(&batch);
        }
    }

    pub(super) fn send_refusals(&mut self) {
        let mut refusals = BTreeMap::<_, Vec<_>>::new();
        for (line, robot) in self.soft.fleet.refusals() {
            refusals.entry(line).or_default().push(robot);
        }
        for (line, robots) in refusals {
            let turns = robots.chunks(REFUSALS_PER_BEAT);
            let turn = self.beats % turns.len();
            for robot in turns.skip(turn).take(1).flatten() {
                self.lines.send(line, Down::Taken(robot.clone()));
            }
        }
    }
}
