//! What a host hears from teammates, the monitor and the hub, and what it tells them.

use super::HostState;
use crate::Moment;
use crate::host::robots::LONG_HISTORY;
use crate::host::teams::{Hearing, into_messages};
use crate::host::{Reach, RobotId, TeamChange};
use crate::log::LogState;
use crate::rules::Preview;
use crate::showing::Driven;
use crate::task::Role;
use crate::wire::{
    FromMonitor, Head, HostTime, Progress, Query, Reply, Report, RobotSearch, RobotView,
    ShowingProgress, Status, TeamLists, TeamUpdates, ToMonitor, Up,
};

const QUESTIONS_PER_REPORT: usize = 32;
const ROBOTS_PER_REPORT: usize = 64;
const ROBOTS_PER_REPLY: usize = 1024;
/// Of each kind, the sightings that one report takes.
const SIGHTINGS_PER_REPORT: usize = 32;
const TEAMS_PER_WATCH: usize = 4096;

impl HostState {
    // Teammates speak.

    /// Takes what robots on other hosts say to this host's teams.
    pub fn hear(&mut self, updates: TeamUpdates, now: Moment) {
        if updates.task_version != self.log.task_version() {
            return;
        }
        for update in updates.updates {
            if update.run != self.run && update.fits(self.log.task()) {
                self.teams.hear(&self.robots, update, now);
            }
        }
    }

    /// Takes the hub's word on who is in this host's teams.
    pub fn take_team_lists(&mut self, lists: TeamLists, now: Moment) {
        if lists.task_version == self.log.task_version() {
            lists.lists.iter().for_each(|list| self.teams.take_list(&self.robots, list, now));
        }
    }

    /// Takes back the changes that an agent has stored, before any robot joins.
    pub fn restore_teams(&mut self, stored: Vec<TeamChange>, now: Moment) {
        self.teams.membership.restore(stored, self.log.task(), now);
    }

    /// What an agent is to store of its teams, in order.
    pub fn take_team_changes(&mut self) -> Vec<TeamChange> {
        self.teams.membership.take_changes()
    }

    // The host speaks to the monitor.

    /// Takes what the monitor says.
    pub fn hear_monitor(&mut self, message: FromMonitor, now: Moment) {
        match message {
            FromMonitor::TrackingStates(states) => {
                for state in states {
                    if let Some(team) = self.teams.named(&state.team)
                        && state.task_version == self.log.task_version()
                        && self.teams[team].take_tracking(state, now)
                    {
                        self.pay(team, now);
                    }
                }
            }
            FromMonitor::Recorded(id) => self.practice.outbox.acknowledge(id),
            FromMonitor::Pool { role, table } => {
                if let Some(table) = table.filter(|it| self.practice.pools.take(it, &self.log)) {
                    self.practice.outbox.keep_pool(table);
                }
                self.practice.pools.note_reply(&role, &self.log);
            }
            FromMonitor::Taught { round, revision } => self.examples.acknowledge(round, revision),
            FromMonitor::Pong => self.drives.note_contact(now),
            FromMonitor::Tables { after, tables, more } => {
                if self.practice.outbox.recall(after, tables, more) {
                    self.practice.next_epoch(|_| false);
                    self.check_tables();
                    self.withdraw_practising();
                }
            }
            FromMonitor::Relearned(robot, table) => {
                if self.practice.outbox.take_relearned(robot, &table, &self.log) {
                    self.practice.next_epoch(|_| false);
                    self.withdraw_practising();
                }
            }
        }
    }

    /// What is due to go to the monitor.
    pub fn tell_monitor(&mut self, is_heartbeat: bool) -> Vec<ToMonitor> {
        let mut messages = Vec::new();
        let has_new_team = std::mem::take(&mut self.practice.outbox.has_new_team);
        if !self.is_connected() {
            return messages;
        }
        if self.robots.are_real() && (is_heartbeat || has_new_team) {
            let teams = self.teams.take_unwatched(is_heartbeat);
            messages
                .extend(teams.chunks(TEAMS_PER_WATCH).map(|part| ToMonitor::Watch(part.into())));
        }
        self.practice.outbox.take_due(&self.log, is_heartbeat, &mut messages);
        messages.extend(self.practice.pools.take_due(&self.log, is_heartbeat));
        messages.extend(self.examples.take_due(&self.log, is_heartbeat).map(ToMonitor::Examples));
        messages
    }

    // The host speaks to the hub.

    /// Whether the host reaches the hub whose log it follows.
    pub fn is_connected(&self) -> bool {
        self.reach == Reach::Hub
    }

    /// Notes that a connection has opened or closed. On a new one, everything is said again.
    pub fn set_reach(&mut self, reach: Reach, now: Moment) {
        self.reach = reach;
        self.reports.beat_at(now);
        self.practice.outbox.reconnect();
        self.want_pools();
        self.repeat_pictures();
    }

    /// Sends the questions' pictures again, as after a report that was lost.
    pub fn repeat_pictures(&mut self) {
        self.questions.repeat_pictures();
    }

    /// Whether it is still telling the hub or teammates of a robot that has left.
    pub fn has_tombstones(&self) -> bool {
        self.is_connected() && self.reports.has_fresh_leavers()
            || self.reach != Reach::Nobody && self.team_outbox.has_tombstones()
    }

    /// When there is next something to [`tell`](Self::tell).
    pub fn due(&self) -> Moment {
        let is_urgent = self.team_outbox.is_urgent()
            || self.teams.membership.is_urgent()
            || self.is_connected() && self.practice.outbox.is_urgent(&self.log)
            || self.is_connected() && self.practice.pools.is_urgent()
            || self.is_connected() && self.examples.is_due();
        let due =
            if is_urgent { self.reports.last_due() } else { self.reports.next_due(self.count()) };
        self.drives.due().map_or(due, |lapse| lapse.min(due))
    }

    /// What is due to go to the hub.
    pub fn tell(&mut self, now: Moment) -> Vec<Up> {
        let is_heartbeat = self.reports.take_heartbeat(now);
        if is_heartbeat {
            self.robots.stop_watching(now);
            self.practice.pools.beat(self.log.task());
        }
        if is_heartbeat && self.robots.are_real() {
            self.set_statuses(now, |host, id| {
                host.robots.is_silent(id, now).then_some(Status::Offline)
            });
        }
        let mut messages = Vec::new();
        if self.reports.take_due(is_heartbeat, self.count(), now) {
            let report = match self.reach {
                Reach::Hub => Some(self.report(now)),
                Reach::HubBehind => Some(self.report(now).without_questions()),
                Reach::Teammates | Reach::Nobody => None,
            };
            messages.extend(report.map(|report| Up::Report(Box::new(report))));
        }
        if is_heartbeat && self.robots.are_real() {
            self.teams.forget_departed(now);
        }
        let can_arrive = self.reach != Reach::Nobody;
        let updates =
            self.team_outbox.take_due(&self.robots, &self.teams, can_arrive, is_heartbeat, now);
        messages.extend(into_messages(&updates, &self.log));
        let teams = self.teams.membership.due(is_heartbeat, now);
        if self.is_connected() && !teams.is_empty() {
            let turn = self.reports.sequence() as usize;
            messages.push(Up::Teams(self.teams.queries(teams, self.robots.task(), turn, now)));
        }
        if self.drives.take_ping(is_heartbeat, now) && self.is_connected() {
            messages.push(Up::Monitor(ToMonitor::Ping));
        }
        self.examples.tick(now);
        messages.extend(self.tell_monitor(is_heartbeat).into_iter().map(Up::Monitor));
        messages
    }

    /// How the robots are doing now.
    pub fn report(&mut self, now: Moment) -> Report {
        let is_connected = self.is_connected();
        let hearing = Hearing { robots: &self.robots, teams: &self.teams, is_connected, now };
        let shown =
            self.reports.take_robots(&self.robots, fewer_if_wide(ROBOTS_PER_REPORT, &self.log));
        let limit = fewer_if_wide(QUESTIONS_PER_REPORT, &self.log);
        let (questions, crowds) = self.questions.for_report(limit, &self.log, &hearing);
        Report {
            head: Head {
                run: self.run,
                sequence: self.reports.next_sequence(),
                clock_ms: now.0,
                task_version: self.log.task_version(),
                revision: self.log.head().revision,
                paused: self.pauses.stored_as_of(None),
                simulated: !self.robots.are_real(),
            },
            tallies: self.tallies(now),
            questions,
            question_count: (self.questions.count() + self.questions.kept_count()) as u64,
            kept_count: self.questions.kept_count() as u64,
            crowds,
            checks: self.reports.take_checks(),
            robots: shown.into_iter().map(|robot| self.describe(robot, now)).collect(),
            left: self.reports.take_left(now),
            freed: self.reports.freed(),
            uses: self.usage.take(&self.log, now),
            activity: self.activity.take(),
            sightings: self.sightings.take(fewer_if_wide(SIGHTINGS_PER_REPORT, &self.log).max(1)),
            outcomes: self.outcomes.clone(),
        }
    }

    /// The reply to the hub's query, but for a world's scene.
    pub fn reply(&mut self, query: &Query, now: Moment) -> Reply {
        let mut reply = Reply {
            task_version: self.log.task_version(),
            robots: Vec::new(),
            matches: 0,
            timeline: Vec::new(),
            scene: None,
            progress: Progress::default(),
            frees: 0,
        };
        match query {
            Query::Frees(rule) => {
                // A host that lacks a rule which this one replaces cannot tell.
                let preview = Preview::new(self.log.rules(), rule);
                reply.frees = preview.map_or(0, |rule| rule.count_freed(self.questions.waiting()));
            }
            Query::Robots(search) => {
                let limit = fewer_if_wide(ROBOTS_PER_REPLY, &self.log).min(search.limit);
                let (page, matches) = self.search(&RobotSearch { limit, ..search.clone() });
                reply.robots = page.into_iter().map(|robot| self.describe(robot, now)).collect();
                reply.matches = matches;
            }
            Query::Robot(name)
            | Query::Guide(name, _)
            | Query::Drive(name, _)
            | Query::EndDemonstration(name) => {
                let Some(robot) = self.robot(name) else { return reply };
                self.obey(robot, query, now);
                self.robots.watch(robot, now);
                reply.progress = self.progress(robot, now);
                reply.robots.push(self.describe(robot, now));
                reply.timeline = self.robots[robot].history.timeline(self.role(robot), now);
                let room = fewer_if_wide(LONG_HISTORY.into(), &self.log);
                reply.timeline.drain(..reply.timeline.len().saturating_sub(room));
            }
        }
        reply
    }

    /// A page of robots, and how many match in all.
    fn search(&self, search: &RobotSearch) -> (Vec<RobotId>, u64) {
        if search.is_plain() {
            let page = self.robots.after(search.after.as_deref()).take(search.limit);
            return (page.collect(), self.count() as u64);
        }
        let matching = self.robots.ids().map(|id| (id, &self.robots[id])).filter(|(id, robot)| {
            let team = self.team(*id).map(|team| &**team);
            search.matches(&robot.name, team, robot.role, robot.status)
        });
        let (page, matches) = search.page(matching, |(_, robot)| &robot.name);
        (page.into_iter().map(|(id, _)| id).collect(), matches)
    }

    /// Does what a query asks of its robot.
    fn obey(&mut self, robot: RobotId, query: &Query, now: Moment) {
        match query {
            Query::Guide(_, guide) if self.role(robot).learns_from_rewards() => {
                self.drives.remove(robot);
                let (practice, context) = self.practice_of(robot);
                practice.set_guide(&context, guide, now);
            }
            Query::Drive(_, drive) if drive.given.run == self.run => {
                self.drives.set(robot, self.robots.role(robot), drive, now);
                self.drives.note_contact(now);
            }
            Query::EndDemonstration(name) => {
                let demonstration = self.log.showings().demonstration(name);
                demonstration.inspect(|record| self.examples.end(record.showing.id, now));
            }
            _ => {}
        }
    }

    fn showing_progress(&self, robot: RobotId, now: Moment) -> ShowingProgress {
        let name = self.name(robot);
        ShowingProgress {
            now: Some(HostTime { run: self.run, ms: now.0 }),
            drive: match self.drives.get(robot, now) {
                Some(Driven::To { showing, .. }) => showing,
                _ => None,
            },
            demonstration: self.log.showings().demonstration(name).map(|record| record.showing.id),
            unsent: self.examples.unsent(name) as u64,
            missed: self.examples.missed(),
        }
    }

    fn progress(&mut self, robot: RobotId, now: Moment) -> Progress {
        let trial = self.practice.progress(robot);
        let guide = self.guided_to(robot, now);
        Progress {
            steps: trial.steps,
            reward: trial.reward,
            guide: guide.map(|action| self.role(robot).action(action).name.clone()),
            tracking: self.tracking(robot, now).map(Box::new),
            lacks_frames: self.practice_of(robot).1.tracker(now).lacks_frames(),
            showing: Box::new(self.showing_progress(robot, now)),
        }
    }

    /// A robot as the teacher sees it.
    fn describe(&self, id: RobotId, now: Moment) -> RobotView {
        let robot = &self.robots[id];
        let role = self.role(id);
        let unknown = || (role.unknown_state(), role.while_waiting);
        let last = robot.history.last(role, now);
        let (state, action) = last.map_or_else(unknown, |last| (last.state, last.action));
        RobotView {
            name: robot.name.clone(),
            role: role.id,
            team: self.team(id).cloned(),
            status: robot.status,
            paused: self.is_paused(id),
            paused_by_name: self.pauses.stored_as_of(Some(&robot.name)),
            state,
            action,
            revision: self.log.fitted_to(&self.robots.policy_key(id)),
            age_ms: now.since(robot.joined),
            quiet_ms: now.since(robot.seen),
        }
    }
}

/// How many states to send where `most` would do for narrow ones.
fn fewer_if_wide(most: usize, log: &LogState) -> usize {
    const NARROW: usize = 128;
    let widths = log.task().roles.iter().map(Role::width);
    (most * NARROW / widths.fold(NARROW, usize::max)).max(1)
}
