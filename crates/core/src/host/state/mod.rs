//! One host: each thing that happens to it, passed to the parts that must know.
//!
//! This file has its robots and its log. `decisions` has what those robots do, and `messages`
//! what it hears and tells.

mod decisions;
mod messages;

use super::questions::Questions;
use super::reports::Reports;
use super::resumes::Resumes;
use super::robots::Robots;
use super::task_change::TaskChange;
use super::teams::{TeamOutbox, Teams};
use super::usage::Usage;
use super::{Reach, RobotId};
use crate::log::{Change, Choice, Learned, LogError, LogState, Pauses};
use crate::outcomes::Outcomes;
use crate::policy::{Fit, Fitted};
use crate::practice::HostPractice;
use crate::rules::{HostActivity, RuleChange};
use crate::shadow::ShadowSample;
use crate::showing::{Drives, Examples};
use crate::task::{Role, RoleId};
use crate::wire::{Run, Status, Tally};
use crate::{EntryId, Mode, Moment, Name, PolicyKey};

/// Of each kind, the sightings that may wait for a later report.
const MOST_SIGHTINGS: usize = 1024;

/// The robots of one host.
pub struct HostState {
    run: Run,
    reach: Reach,
    log: LogState,
    /// Kept apart from the log, because a pause may come ahead of its entry or from another log.
    pauses: Pauses,
    resumes: Resumes,
    robots: Robots,
    teams: Teams,
    team_outbox: TeamOutbox,
    questions: Questions,
    reports: Reports,
    usage: Usage,
    activity: HostActivity,
    practice: HostPractice,
    drives: Drives,
    examples: Examples,
    sightings: ShadowSample,
    outcomes: Outcomes,
}

impl HostState {
    /// A host with no robots yet.
    pub fn new(run: Run, mode: Mode, log: LogState, pauses: Pauses) -> Self {
        Self {
            run,
            reach: Reach::Nobody,
            robots: Robots::new(mode, log.task().clone()),
            log,
            pauses,
            resumes: Resumes::default(),
            teams: Teams::default(),
            team_outbox: TeamOutbox::new(run),
            questions: Questions::default(),
            usage: Usage::default(),
            reports: Reports::default(),
            activity: HostActivity::default(),
            practice: HostPractice::new(run),
            drives: Drives::new(mode),
            examples: Examples::new(run),
            sightings: ShadowSample::new(MOST_SIGHTINGS),
            outcomes: Outcomes::default(),
        }
    }

    /// The host's run.
    pub fn run(&self) -> Run {
        self.run
    }

    /// The log so far.
    pub fn log(&self) -> &LogState {
        &self.log
    }

    /// Who is paused.
    pub fn pauses(&self) -> &Pauses {
        &self.pauses
    }

    /// The counts for each role.
    pub fn tallies(&self, now: Moment) -> Vec<Tally> {
        self.robots.tallies(now)
    }

    /// What its robots have achieved.
    pub fn outcomes(&mut self) -> &mut Outcomes {
        &mut self.outcomes
    }

    // Robots come, go and fall silent.

    /// How many robots it has.
    pub fn count(&self) -> usize {
        self.robots.count()
    }

    /// The robot with this name.
    pub fn robot(&self, name: &str) -> Option<RobotId> {
        self.robots.named(name)
    }

    /// A robot's name.
    pub fn name(&self, robot: RobotId) -> &Name {
        &self.robots[robot].name
    }

    /// A robot's role.
    pub fn role(&self, robot: RobotId) -> &Role {
        self.robots.role(robot)
    }

    /// A robot's team.
    pub fn team(&self, robot: RobotId) -> Option<&Name> {
        self.teams.of(&self.robots, robot).map(|team| &team.name)
    }

    /// Whether a teacher has told a robot to wait.
    pub fn is_paused(&self, robot: RobotId) -> bool {
        self.pauses.holds(self.name(robot))
    }

    /// Adds a robot, whose name no other of the host has.
    pub fn join(&mut self, name: Name, role: RoleId, team: Option<&str>, now: Moment) -> RobotId {
        let robot = self.robots.next_id();
        self.reports.forget_left(&name);
        let had_left = self.team_outbox.welcome(&name, team);
        let members = team.and_then(|team| self.teams.membership.members(team));
        let is_member = members.is_some_and(|members| members.roles().contains_key(&name));
        let team = team.map(|team| self.teams.join(team, robot, &name));
        if let Some(team) = team.filter(|_| self.robots.are_real()) {
            let team = self.teams[team].name.clone();
            self.teams.membership.join(&team, &name, self.log.task().role(role));
            self.practice.outbox.has_new_team = true;
        }
        let status = if self.pauses.holds(&name) { Status::Paused } else { Status::Waiting };
        self.robots.add(name, role, team, status, now);
        if had_left || is_member {
            self.robots.note_return(robot);
        }
        self.team_outbox.send_soon(&self.robots, robot);
        robot
    }

    /// Takes a robot out of the host, and tells its team.
    pub fn leave(&mut self, robot: RobotId, now: Moment) {
        self.team_outbox.add_tombstone(&self.robots, &self.teams, robot, now);
        self.teams.note_departure(&self.robots, robot, now);
        self.remove(robot, now);
    }

    fn remove(&mut self, id: RobotId, now: Moment) {
        let robot = self.robots.remove(id, now);
        if let Some(team) = robot.team {
            self.teams.leave(team, id, now);
        }
        self.questions.withdraw(id);
        self.practice.remove(id);
        self.drives.remove(id);
        self.reports.note_left(robot.name, robot.seen);
    }

    /// The robot that is to leave because the hub has retired its name. One that is alive stays.
    pub fn to_retire(&self, name: &str, now: Moment) -> Option<RobotId> {
        self.robot(name).filter(|&robot| self.robots.is_silent(robot, now))
    }

    /// Follows the hub's word that another host had a robot of this name first.
    pub fn yield_name(&mut self, name: &str, now: Moment) {
        if let Some(robot) = self.robot(name) {
            self.robots.yield_name(robot, now);
            self.questions.withdraw(robot);
        }
    }

    /// Whether another host holds a robot's name, so that it must not decide.
    pub fn is_taken(&self, robot: RobotId, now: Moment) -> bool {
        self.robots.is_taken(robot, now)
    }

    /// A robot that stops waiting loses its question.
    fn set_status(&mut self, robot: RobotId, status: Status, now: Moment) {
        if self.robots.set_status(robot, status, now) {
            self.questions.withdraw(robot);
            self.reports.hurry();
        }
    }

    /// Gives each robot the status that `new` names for it, if any.
    fn set_statuses(&mut self, now: Moment, new: impl Fn(&Self, RobotId) -> Option<Status>) {
        let changes = self.robots.ids().filter_map(|robot| Some((robot, new(self, robot)?)));
        for (robot, status) in Vec::from_iter(changes) {
            self.set_status(robot, status, now);
        }
    }

    // The log grows.

    /// Follows what is new in the log. Each waiting robot that it makes sure is freed.
    pub fn learn(&mut self, learned: &Learned, now: Moment) -> Result<(), LogError> {
        self.take_pauses(&learned.pauses, now);
        self.reports.hurry();
        let task_version = self.log.task_version();
        let known = self.log.head();
        let taken_back = is_taken_back(known, learned).then(|| self.log.practice_log().clone());
        let applied = self.apply(learned);
        let is_retasked = self.log.task_version() != task_version;
        if is_retasked {
            self.retask(now);
        }
        self.robots.set_task(self.log.task().clone());
        if learned.anew {
            self.resumes = Resumes::default();
            self.examples.change_log();
            self.practice.change_log(taken_back, &self.log);
        }
        self.examples.wake();
        let is_another = learned.anew || is_retasked;
        let practice_log = self.log.practice_log();
        if is_another || practice_log.changed() > known.revision {
            let staged_at = |robot| practice_log.stage(self.robots.role(robot)).1;
            self.practice.next_epoch(|robot| is_another || staged_at(robot) > known.revision);
            self.want_pools();
            self.check_tables();
            self.withdraw_practising();
        }
        self.rethink(|log, key| learned.anew || log.changed(key) > known.revision);
        applied
    }

    fn apply(&mut self, learned: &Learned) -> Result<(), LogError> {
        let entries = learned.entries.iter().map(|entry| &**entry);
        if learned.anew {
            self.log = LogState::read(entries)?;
            return Ok(());
        }
        for entry in entries {
            self.log.apply(entry)?;
            self.resumes.apply(entry);
            if matches!(entry.change, Change::Teach(_) | Change::Rule(RuleChange::Add(_))) {
                self.reports.note_lesson(entry.mark.revision);
            }
        }
        Ok(())
    }

    /// The next fit to run, if a policy lags its lessons. None is run on a log that may not be
    /// used.
    pub fn next_fit(&self) -> Option<Fit> {
        self.log.fit(self.log.unfitted().filter(|_| !self.pauses.is_outdated())?)
    }

    /// Takes the result of a fit, and frees each waiting robot that it makes sure.
    pub fn install(&mut self, fitted: Fitted) {
        let refitted = fitted.key().clone();
        self.log.install(fitted);
        self.examples.wake();
        self.rethink(|_, key| *key == refitted);
    }

    fn rethink(&mut self, has_changed: impl Fn(&LogState, &PolicyKey) -> bool) {
        let Self { log, questions, reports, .. } = self;
        let has_changed = |key: &PolicyKey| has_changed(log, key);
        questions.rethink(log, has_changed, |question| {
            let lesson = log.changed(&question.situation.policy);
            reports.note_freed(lesson, &question.robots);
        });
    }

    fn take_pauses(&mut self, pauses: &Pauses, now: Moment) {
        if self.pauses == *pauses {
            return;
        }
        self.pauses = pauses.clone();
        self.set_statuses(now, |host, robot| {
            match (host.robots[robot].status, host.is_paused(robot)) {
                (Status::Acting | Status::Waiting, true) => Some(Status::Paused),
                (Status::Paused, false) => Some(Status::Waiting),
                _ => None,
            }
        });
    }

    /// Puts everything in the new task's terms. Questions return as robots observe.
    fn retask(&mut self, now: Moment) {
        let old = self.robots.task().clone();
        let new = self.log.task().clone();
        let change = TaskChange { old: &old, new: &new };
        self.questions = Questions::default();
        self.usage = Usage::default();
        self.practice.remove_all();
        self.drives.remove_all();
        self.examples.retask();
        self.reports.take_checks();
        self.activity.take();
        self.sightings.clear();
        let lacks_role = |robot: &RobotId| change.role(self.robots[*robot].role).is_none();
        for robot in Vec::from_iter(self.robots.ids().filter(lacks_role)) {
            self.remove(robot, now);
        }
        self.robots.retask(&change, now);
        self.teams.retask(&change);
        self.team_outbox.retask(&change);
    }
}

/// Whether `learned` is a new log that has taken back the one which ends at `head`.
fn is_taken_back(head: EntryId, learned: &Learned) -> bool {
    learned.anew
        && learned.entries.iter().any(|entry| match &entry.change {
            Change::Settle(settled) => settled.choice == Choice::TakeBack && settled.covers(head),
            _ => false,
        })
}
