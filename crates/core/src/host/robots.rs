//! A host's robots: who they are, what each tells its team, and what it last did.

use std::collections::BTreeMap;
use std::ops::{Bound, Index};
use std::sync::Arc;

use slab::Slab;
use smallvec::SmallVec;

use super::RobotId;
use super::counts::Counts;
use super::task_change::TaskChange;
use super::teams::TeamId;
use crate::decide::History;
use crate::task::{Role, RoleId, Task};
use crate::wire::{Status, Tally};
use crate::{Mode, Moment, Name, PolicyKey, State, Step, Value};

/// How long the hub's word that a name is taken holds. The hub repeats it.
const TAKEN_MS: u64 = 3000;
/// The first this many robots have a long history, and so may this many that are watched.
const MOST_LONG: usize = 64;
const SHORT_HISTORY: u16 = 8;
pub(super) const LONG_HISTORY: u16 = 256;
/// How long a robot's history stays long after someone has looked at it.
const WATCH_MS: u64 = 120_000;

/// What a host knows of one robot.
pub(super) struct Robot {
    pub name: Name,
    pub role: RoleId,
    pub team: Option<TeamId>,
    /// The values of its role's spoken features.
    pub said: SmallVec<[Value; 2]>,
    /// Whether a shared feature has changed since its last decision.
    just_shared: bool,
    pub status: Status,
    /// When it took on that status.
    pub since: Moment,
    pub joined: Moment,
    /// When its program last spoke.
    pub seen: Moment,
    pub history: History,
}

pub(super) struct Robots {
    mode: Mode,
    /// What their roles and states refer to.
    task: Arc<Task>,
    robots: Slab<Robot>,
    by_name: BTreeMap<Name, RobotId>,
    counts: Counts,
    /// Robots whose name another host holds, and until when.
    taken: BTreeMap<RobotId, Moment>,
    /// Robots with a long history for a while, and until when.
    watched: BTreeMap<RobotId, Moment>,
    /// The sent features, by name, that a returning robot has yet to bring up to date.
    unconfirmed: BTreeMap<RobotId, Vec<String>>,
    /// Spares an allocation for each entry of a history.
    scratch: Vec<u8>,
}

impl Index<RobotId> for Robots {
    type Output = Robot;

    fn index(&self, id: RobotId) -> &Robot {
        &self.robots[id.index()]
    }
}

impl Robots {
    pub fn new(mode: Mode, task: Arc<Task>) -> Self {
        Self {
            mode,
            counts: Counts::new(&task),
            task,
            robots: Slab::new(),
            by_name: BTreeMap::new(),
            taken: BTreeMap::new(),
            watched: BTreeMap::new(),
            unconfirmed: BTreeMap::new(),
            scratch: Vec::new(),
        }
    }

    pub fn task(&self) -> &Arc<Task> {
        &self.task
    }

    pub fn are_real(&self) -> bool {
        !self.mode.is_simulated()
    }

    pub fn count(&self) -> usize {
        self.robots.len()
    }

    pub fn contains(&self, id: RobotId) -> bool {
        self.robots.contains(id.index())
    }

    pub fn ids(&self) -> impl Iterator<Item = RobotId> {
        self.robots.iter().map(|(index, _)| RobotId(index as u32))
    }

    /// The robots whose names come after `name`, in that order.
    pub fn after(&self, name: Option<&str>) -> impl Iterator<Item = RobotId> {
        let from = name.map_or(Bound::Unbounded, Bound::Excluded);
        self.by_name.range::<str, _>((from, Bound::Unbounded)).map(|(_, id)| *id)
    }

    pub fn named(&self, name: &str) -> Option<RobotId> {
        self.by_name.get(name).copied()
    }

    pub fn role(&self, id: RobotId) -> &Role {
        self.task.role(self[id].role)
    }

    pub fn policy_key(&self, id: RobotId) -> PolicyKey {
        self.role(id).policy_of(&self[id].name)
    }

    pub fn tallies(&self, now: Moment) -> Vec<Tally> {
        self.counts.tallies(now)
    }

    /// The id that the next robot will get.
    pub fn next_id(&self) -> RobotId {
        RobotId(self.robots.vacant_key() as u32)
    }

    pub fn add(
        &mut self,
        name: Name,
        role: RoleId,
        team: Option<TeamId>,
        status: Status,
        now: Moment,
    ) {
        let id = self.next_id();
        self.counts.shift(role, None, Some(status), now);
        self.by_name.insert(name.clone(), id);
        self.robots.insert(Robot {
            name,
            role,
            team,
            said: self.task.role(role).unspoken().into_iter().collect(),
            just_shared: false,
            status,
            since: now,
            joined: now,
            seen: now,
            history: History::new(usual_depth(id)),
        });
    }

    pub fn remove(&mut self, id: RobotId, now: Moment) -> Robot {
        let robot = self.robots.remove(id.index());
        self.counts.shift(robot.role, Some(robot.status), None, now);
        self.by_name.remove(&robot.name);
        self.taken.remove(&id);
        self.watched.remove(&id);
        self.unconfirmed.remove(&id);
        robot
    }

    /// Notes that a robot's program has spoken, and says whether a shared feature has changed.
    pub fn listen(&mut self, id: RobotId, observed: &[Value], now: Moment) -> bool {
        let robot = &mut self.robots[id.index()];
        robot.seen = now;
        let mut has_changed = false;
        for (feature, said) in self.task.role(robot.role).spoken.iter().zip(&mut robot.said) {
            // Sent features lie past the observed ones, and so are left alone.
            if let Some(value) = observed.get(feature.index()) {
                has_changed |= std::mem::replace(said, *value) != *value;
            }
        }
        if has_changed && robot.team.is_some() {
            robot.just_shared = true;
            self.counts.message(robot.role);
        }
        has_changed
    }

    /// Says whether the status is a new one.
    pub fn set_status(&mut self, id: RobotId, status: Status, now: Moment) -> bool {
        let robot = &mut self.robots[id.index()];
        let before = std::mem::replace(&mut robot.status, status);
        if before != status {
            robot.since = now;
            self.counts.shift(robot.role, Some(before), Some(status), now);
        }
        before != status
    }

    /// Notes that a robot was in its team before, so that the start values of its sent features
    /// may contradict what it sent then. The robot itself goes by them, and so sends again.
    pub fn note_return(&mut self, id: RobotId) {
        let role = self.role(id);
        let sent = role.spoken.iter().filter(|feature| feature.index() >= role.observed);
        let names = Vec::from_iter(sent.map(|feature| role.features[feature.index()].name.clone()));
        if !names.is_empty() {
            self.unconfirmed.insert(id, names);
        }
    }

    /// What a robot's team hears of one of its spoken features.
    pub fn told(&self, id: RobotId, spoken: usize) -> Value {
        let is_unconfirmed = self.unconfirmed.get(&id).is_some_and(|names| {
            let role = self.role(id);
            names.contains(&role.features[role.spoken[spoken].index()].name)
        });
        if is_unconfirmed { Value::NULL } else { self[id].said[spoken] }
    }

    /// Confirms the sent features that are up to date in `state`, and says whether there were any.
    fn confirm(&mut self, id: RobotId, state: &[Value]) -> bool {
        let Some(names) = self.unconfirmed.get_mut(&id) else { return false };
        let robot = &self.robots[id.index()];
        let role = self.task.role(robot.role);
        let before = names.len();
        for (&feature, said) in role.spoken.iter().zip(&robot.said) {
            if *said == state[role.subject(feature).index()] {
                names.retain(|name| *name != role.features[feature.index()].name);
            }
        }
        names.len() < before
    }

    /// Counts and remembers a step, and says whether the team has something new to hear.
    pub fn record(&mut self, id: RobotId, step: &Step, now: Moment) -> bool {
        let robot = &mut self.robots[id.index()];
        let role = self.task.role(robot.role);
        let is_message = role.action(step.action).is_message();
        self.counts.step(step);
        let is_shared = std::mem::take(&mut robot.just_shared);
        robot.history.push(&mut self.scratch, role, step, is_shared, now);
        if is_message {
            let mut state = State::from_slice(&step.situation.state);
            role.send(step.action, &mut state);
            robot.said = role.spoken.iter().map(|feature| state[feature.index()]).collect();
            self.counts.message(robot.role);
        }
        self.confirm(id, &step.situation.state) || is_message
    }

    pub fn is_silent(&self, id: RobotId, now: Moment) -> bool {
        self.are_real() && now.since(self[id].seen) > self.task.silent_after_ms
    }

    pub fn yield_name(&mut self, id: RobotId, now: Moment) {
        self.taken.insert(id, now + TAKEN_MS);
    }

    pub fn is_taken(&self, id: RobotId, now: Moment) -> bool {
        self.taken.get(&id).is_some_and(|until| now < *until)
    }

    /// Whether any robot was ever told that its name is taken.
    pub fn has_yielded(&self) -> bool {
        !self.taken.is_empty()
    }

    /// Lengthens a robot's history for a while, if there is room.
    pub fn watch(&mut self, id: RobotId, now: Moment) {
        if self.watched.len() < MOST_LONG || self.watched.contains_key(&id) {
            self.watched.insert(id, now + WATCH_MS);
            let robot = &mut self.robots[id.index()];
            robot.history.resize(self.task.role(robot.role), LONG_HISTORY);
        }
    }

    pub fn stop_watching(&mut self, now: Moment) {
        for (id, _) in self.watched.extract_if(.., |_, until| *until <= now) {
            let robot = &mut self.robots[id.index()];
            robot.history.resize(self.task.role(robot.role), usual_depth(id));
        }
    }

    /// Takes a task whose roles, features and actions have the same positions.
    pub fn set_task(&mut self, task: Arc<Task>) {
        self.task = task;
    }

    /// Puts the robots in a new task's terms. It has all their roles.
    pub fn retask(&mut self, change: &TaskChange, now: Moment) {
        self.counts = Counts::new(change.new);
        self.watched.clear();
        for (index, robot) in &mut self.robots {
            let Some(role) = change.role(robot.role) else { continue };
            robot.said = change.said(robot.role, role, &robot.said).into_iter().collect();
            robot.role = role.id;
            robot.history = History::new(usual_depth(RobotId(index as u32)));
            self.counts.shift(role.id, None, Some(robot.status), now);
        }
    }
}

/// How many decisions a robot remembers while nobody watches it.
fn usual_depth(id: RobotId) -> u16 {
    if id.index() < MOST_LONG { LONG_HISTORY } else { SHORT_HISTORY }
}
