//! Robots coming, going and falling silent.

use smallvec::SmallVec;

use super::history::History;
use super::teams::TeamId;
use super::viewing::usual_depth;
use super::{HostState, RobotId};
use crate::task::RoleId;
use crate::wire::Status;
use crate::{Moment, Name, Value};

/// How long the hub's word that a name is taken holds. The hub repeats it.
const TAKEN_MS: u64 = 3000;

/// What a host knows of one robot.
pub(super) struct Seat {
    pub name: Name,
    pub role: RoleId,
    pub team: Option<TeamId>,
    /// The values of its role's spoken features.
    pub said: SmallVec<[Value; 2]>,
    /// Whether a shared feature has changed since its last decision.
    pub just_shared: bool,
    pub status: Status,
    /// When it took on that status.
    pub since: Moment,
    pub joined: Moment,
    /// When its program last spoke.
    pub seen: Moment,
    pub history: History,
}

impl HostState {
    /// Adds a robot, whose name no other of the host has.
    pub fn join(&mut self, name: Name, role: RoleId, team: Option<&str>, now: Moment) -> RobotId {
        let robot = RobotId(self.seats.vacant_key() as u32);
        let status = if self.pauses.holds(&name) { Status::Paused } else { Status::Waiting };
        self.counts.shift(role, None, Some(status), now);
        self.by_name.insert(name.clone(), robot);
        self.outbox.forget_left(&name);
        self.speaking.welcome(&name, team);
        let team = team.map(|team| self.teams.join(team, robot, &name));
        if let Some(team) = team.filter(|_| !self.mode.is_simulated()) {
            self.membership.join(
                &self.teams.get(team).name,
                &name,
                self.log_state.task().role(role),
            );
        }
        self.seats.insert(Seat {
            team,
            name,
            role,
            said: self.log_state.task().role(role).unspoken().into_iter().collect(),
            just_shared: false,
            status,
            since: now,
            joined: now,
            seen: now,
            history: History::new(usual_depth(robot)),
        });
        self.speak_soon(robot);
        self.records.has_new_team |= team.is_some() && !self.mode.is_simulated();
        robot
    }

    /// Takes a robot out of the host and its team.
    pub fn leave(&mut self, robot: RobotId, now: Moment) {
        let was_refused = self.is_taken(robot, now);
        self.say_tombstone(robot, now);
        let seat = self.seats.remove(robot.index());
        self.waiting.withdraw(robot);
        self.counts.shift(seat.role, Some(seat.status), None, now);
        if let Some(team) = seat.team {
            let name = &self.teams.get(team).name;
            if was_refused {
                // The robot that holds the name may be in the team.
                self.membership.miss(name, &seat.name, seat.joined);
            } else {
                self.membership.leave(name, &seat.name, now, now);
            }
            if let Some(vacated) = self.teams.leave(team, robot) {
                self.membership.vacate(&vacated, now);
            }
        }
        self.by_name.remove(&seat.name);
        self.watched.remove(&robot);
        self.coaching.notes.remove(&robot);
        self.outbox.note_left(seat.name);
    }

    /// Notes that a robot's program is alive, and shares what it has `observed` with its team.
    ///
    /// A world calls this for a whole team before any of it decides, so that all hear the present.
    pub fn listen(&mut self, robot: RobotId, observed: Option<&[Value]>, now: Moment) {
        let seat = &mut self.seats[robot.index()];
        seat.seen = now;
        let spoken = &self.log_state.task().role(seat.role).spoken;
        let mut changed = false;
        for (feature, said) in spoken.iter().zip(&mut seat.said) {
            // Sent features lie past the observed ones, and so are left alone.
            if let Some(value) = observed.and_then(|observed| observed.get(feature.index())) {
                changed |= std::mem::replace(said, *value) != *value;
            }
        }
        let is_back = seat.status == Status::Offline;
        if changed && seat.team.is_some() {
            seat.just_shared = true;
            self.counts.message(seat.role);
        }
        if changed || is_back {
            self.speak_soon(robot);
        }
        if is_back {
            self.coaching.notes.entry(robot).and_modify(|notes| notes.since.has_lapsed = true);
            let status = if self.is_paused(robot) { Status::Paused } else { Status::Acting };
            self.set_status(robot, status, now);
        }
    }

    /// Follows the hub's word that another host had a robot of this name first.
    pub fn yield_name(&mut self, name: &str, now: Moment) {
        if let Some(robot) = self.robot(name) {
            self.taken.insert(robot, now + TAKEN_MS);
            self.waiting.withdraw(robot);
        }
    }

    /// Whether another host holds a robot's name, so that it must not decide.
    pub fn is_taken(&self, robot: RobotId, now: Moment) -> bool {
        self.taken.get(&robot).is_some_and(|until| now < *until)
    }

    pub(super) fn is_silent(&self, seat: &Seat, now: Moment) -> bool {
        !self.mode.is_simulated() && now.since(seat.seen) > self.log_state.task().silent_after_ms
    }

    /// Shows the robots whose programs have gone quiet as offline.
    pub(super) fn notice_silence(&mut self, now: Moment) {
        if !self.mode.is_simulated() {
            self.restate(now, |host, seat| host.is_silent(seat, now).then_some(Status::Offline));
        }
    }

    /// Gives each robot the status that `new` names for it, if any.
    pub(super) fn restate(&mut self, now: Moment, new: impl Fn(&Self, &Seat) -> Option<Status>) {
        let change = |(index, seat): (usize, &Seat)| {
            Some((RobotId(index as u32), new(self, seat).filter(|new| *new != seat.status)?))
        };
        let changes: Vec<_> = self.seats.iter().filter_map(change).collect();
        for (robot, status) in changes {
            self.set_status(robot, status, now);
        }
    }

    /// A robot that stops waiting loses its question.
    pub(super) fn set_status(&mut self, robot: RobotId, status: Status, now: Moment) {
        let seat = &mut self.seats[robot.index()];
        if seat.status != status {
            self.waiting.withdraw(robot);
            self.counts.shift(seat.role, Some(seat.status), Some(status), now);
            (seat.status, seat.since) = (status, now);
            self.outbox.is_urgent = true;
        }
    }
}
