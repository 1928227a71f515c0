//! One host: each thing that happens to it, passed to the parts that must know.

use std::sync::Arc;

use super::questions::Questions;
use super::reports::Reports;
use super::resumes::Resumes;
use super::robots::{LONG_HISTORY, Robot, Robots};
use super::task_change::TaskChange;
use super::teams::{Hearing, TeamId, TeamOutbox, Teams, into_messages};
use super::usage::Usage;
use super::{Reach, RobotId, TeamChange};
use crate::decide::View;
use crate::log::{Change, Choice, Learned, LogError, LogState, Pauses};
use crate::outcomes::Outcomes;
use crate::policy::{Fit, Fitted, Reason, Verdict};
use crate::practice::{
    FleetSnapshot, Frame, HostPractice, PoolVersion, QSnapshot, RobotContext, StoreOp, Tracking,
    Trial, TrialView,
};
use crate::rules::{HostActivity, Preview, RuleChange};
use crate::shadow::{ShadowSample, Sighting};
use crate::showing::{Driven, Drives, Examples};
use crate::task::{Role, RoleId};
use crate::wire::{
    Check, Example, FromMonitor, Head, HostTime, Progress, Query, Reply, Report, RobotSearch,
    RobotView, Run, ShowingProgress, Status, Tally, TeamLists, TeamUpdates, ToMonitor, Up,
};
use crate::{
    ActionId, Decider, EntryId, Mode, Moment, Name, Observation, Outcome, PolicyKey, Shown,
    Situation, Step, Value,
};

const QUESTIONS_PER_REPORT: usize = 32;
const ROBOTS_PER_REPORT: usize = 64;
const ROBOTS_PER_REPLY: usize = 1024;
/// Of each kind, the sightings that one report takes, and that may wait for a later one.
const SIGHTINGS_PER_REPORT: usize = 32;
const MOST_SIGHTINGS: usize = 1024;
const TEAMS_PER_WATCH: usize = 4096;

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

    // Robots observe and decide.

    /// Notes that a robot's program is alive, and shares what it has `observed` with its team.
    ///
    /// A world calls this for a whole team before any of it decides, so that all hear the present.
    pub fn listen(&mut self, robot: RobotId, observed: Option<&[Value]>, now: Moment) {
        let has_changed = self.robots.listen(robot, observed.unwrap_or_default(), now);
        let is_back = self.robots[robot].status == Status::Offline;
        if has_changed || is_back {
            self.team_outbox.send_soon(&self.robots, robot);
        }
        if is_back {
            self.practice.note_lapse(robot);
            let status = if self.is_paused(robot) { Status::Paused } else { Status::Acting };
            self.set_status(robot, status, now);
        }
    }

    /// Has a robot decide until it comes to something other than a message, at most `most` times.
    /// The host must have [`listen`](Self::listen)ed to the observation first.
    ///
    /// A message leaves itself nothing to tell, so none is sent twice.
    pub fn decide(
        &mut self,
        decider: &mut Decider,
        mut observation: Observation,
        now: Moment,
        most: u32,
        mut each: impl FnMut(Step),
    ) {
        for _ in 0..most {
            let step = self.next_step(decider, &observation, now);
            let is_message = self.role(decider.robot()).action(step.action).is_message();
            self.carry_out(decider.robot(), &step, &observation, now);
            if matches!(step.outcome, Outcome::Shadow { .. }) && !is_message {
                self.keep_sighting(decider.robot(), &step, &observation);
            }
            each(step);
            if !is_message {
                return;
            }
            observation.failed = false;
            observation.feedback.reward = 0.0;
        }
    }

    fn next_step(&mut self, decider: &mut Decider, observation: &Observation, now: Moment) -> Step {
        let robot = decider.robot();
        let is_connected = self.is_connected();
        let hearing = Hearing { robots: &self.robots, teams: &self.teams, is_connected, now };
        let state = hearing.state(robot, &observation.observed);
        let awaits_team = hearing.awaits_team(robot, &state);
        let trial = self.role(robot).learns_from_rewards().then(|| {
            let (practice, context) = self.practice_of(robot);
            let feedback = observation.feedback;
            practice.before_decision(
                &context,
                &mut decider.trial,
                &state,
                feedback,
                is_connected,
                now,
            )
        });
        let guide = self.practice.guide(robot, now);
        let driven = self.drives.get(robot, now);
        let view = View { awaits_team, trial, guide, driven, ..self.view(robot) };
        let barred = observation.barred.clone();
        let situation = Situation { policy: self.robots.policy_key(robot), state, barred };
        let mut step = decider.decide(&view, situation, observation);
        if !awaits_team && !view.is_outdated {
            self.keep_example(robot, &mut step, driven);
        }
        if driven.is_some() {
            // A trial holds only what the robot chose, or was guided to in that trial.
            self.practice.note_lapse(robot);
        } else if let (Some(TrialView::Running { .. }), Some(trial)) = (trial, &mut decider.trial) {
            let (practice, context) = self.practice_of(robot);
            practice.after_decision(&context, trial, &step);
        }
        step
    }

    /// Keeps what a robot's own program chose. Only its own bars go with that, since the rules of a
    /// later policy may be others.
    fn keep_sighting(&mut self, robot: RobotId, step: &Step, observation: &Observation) {
        self.sightings.add(Sighting {
            situation: Situation { barred: observation.barred.clone(), ..step.situation.clone() },
            did: step.action,
            robot: self.name(robot).clone(),
            decisions: 1,
            differs: step.differs(),
            since: self.log.head().revision,
        });
    }

    /// Keeps a step for the hub if the robot is being shown what to do. It then needs no check.
    fn keep_example(&mut self, robot: RobotId, step: &mut Step, driven: Option<Driven>) {
        let name = &self.robots[robot].name;
        let showing = match (&mut step.outcome, driven) {
            (Outcome::Guided, Some(Driven::To { showing, .. })) => showing,
            (Outcome::Shadow { check, .. }, _) => {
                let demonstration = self.log.showings().demonstration(name);
                check.take_if(|_| demonstration.is_some());
                demonstration.map(|record| record.showing.id)
            }
            _ => None,
        };
        let Some(showing) = showing else { return };
        let situation = step.situation.clone();
        let example = Example { showing, robot: name.clone(), situation, action: step.action };
        self.examples.add(example, driven.is_some(), &self.log);
    }

    /// What a robot knows, whatever its situation.
    fn view(&self, robot: RobotId) -> View<'_> {
        let Robot { name, history, .. } = &self.robots[robot];
        View {
            log: &self.log,
            role: self.role(robot),
            history,
            resumed: self.resumes.latest(name),
            is_paused: self.pauses.holds(name),
            is_outdated: self.pauses.is_outdated(),
            awaits_team: false,
            is_freed: self.questions.is_freed(robot),
            guide: None,
            driven: None,
            trial: None,
        }
    }

    /// What the rules and lessons tell `robot` to do.
    pub fn judge(&self, robot: RobotId, situation: &Situation) -> Verdict {
        self.view(robot).judge(&self.log.rules().bind(situation))
    }

    /// Remembers a step, and sends its question or check.
    fn carry_out(&mut self, robot: RobotId, step: &Step, seen: &Observation, now: Moment) {
        if self.questions.is_asking(robot) {
            self.keep_if_moved_on(robot, step, now);
        }
        self.set_status(robot, step.outcome.status(), now);
        if self.robots.record(robot, step, now) {
            self.team_outbox.send_soon(&self.robots, robot);
        }
        match step.outcome {
            Outcome::Asks(_) | Outcome::Waits(_) => self.wait(robot, step, seen),
            Outcome::Ends { .. } => self.questions.withdraw(robot),
            Outcome::Alone { .. } | Outcome::Taught => {
                let is_by_rule = self.activity.note(&step.situation, step.action, &self.log);
                if !is_by_rule {
                    self.usage.note(robot, &step.situation, step.action, &self.log);
                }
            }
            Outcome::Guessed { .. } => {
                self.keep_question(step, seen, now);
                self.activity.note(&step.situation, step.action, &self.log);
            }
            _ => {}
        }
        if let Some(rank) = step.outcome.check().filter(|&rank| self.reports.wants_check(rank)) {
            let Shown { context, picture } = seen.shown.as_deref().cloned().unwrap_or_default();
            self.reports.add_check(Check {
                situation: step.situation.clone(),
                robot: self.name(robot).clone(),
                chose: matches!(step.outcome, Outcome::Alone { .. } | Outcome::Guessed { .. })
                    .then_some(step.action),
                revision: self.log().head().revision,
                rank,
                context,
                picture,
            });
        }
    }

    /// Keeps a question about a step that a robot has taken although it was unsure.
    fn keep_question(&mut self, step: &Step, seen: &Observation, now: Moment) {
        let role = self.log.task().role(step.situation.policy.role);
        let ruled_out = self.log.rules().ruled_out(&step.situation, &seen.barred);
        let shown = seen.shown.as_deref();
        self.questions.keep(role, (&step.situation, ruled_out), Reason::Unsure, shown, now);
    }

    fn keep_if_moved_on(&mut self, robot: RobotId, step: &Step, now: Moment) {
        let role = self.robots.role(robot);
        let is_moving_on = matches!(step.outcome, Outcome::Guided)
            || !self.questions.asks_in(robot, role, &step.situation.state);
        if is_moving_on {
            self.questions.move_on(robot, role, now);
            self.reports.hurry();
        }
    }

    fn wait(&mut self, robot: RobotId, step: &Step, seen: &Observation) {
        let role = self.robots.role(robot);
        let is_untracked = step.outcome.reason() == Some(Reason::Untracked);
        if !is_untracked && self.questions.asks_about(robot, role, &step.situation) {
            return;
        }
        if self.questions.is_asking(robot) {
            self.reports.hurry();
        }
        self.questions.withdraw(robot);
        if let Outcome::Asks(reason) = step.outcome {
            let since = self.robots[robot].since;
            let question = self.questions.ask(robot, role, &step.situation, reason, since);
            question.ruled_out = self.log.rules().ruled_out(&step.situation, &seen.barred);
            if question.shown.is_none() {
                question.shown = seen.shown.clone();
            }
            self.reports.hurry();
        }
    }

    /// Whether a robot has a question that no lesson answers yet.
    pub fn is_asking(&self, robot: RobotId) -> bool {
        self.questions.is_asking(robot)
    }

    /// Where robots have waited longest for a lesson.
    pub fn oldest_question(&self) -> Option<&Situation> {
        self.questions.oldest().map(|question| &question.situation)
    }

    /// Whether any robot waits for a lesson.
    pub fn has_questions(&self) -> bool {
        self.questions.count() > 0
    }

    /// Whether there is a question or a check for the teacher.
    pub fn needs_teacher(&self) -> bool {
        self.has_questions() || self.questions.kept_count() > 0 || self.reports.has_checks()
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

    // Robots practise.

    fn practice_of(&mut self, id: RobotId) -> (&mut HostPractice, RobotContext<'_>) {
        let team = self.teams.of(&self.robots, id);
        let context = RobotContext {
            id,
            name: &self.robots[id].name,
            role: self.robots.role(id),
            log: &self.log,
            track: team.and_then(|team| team.track.as_deref()),
            has_team: team.is_some(),
            is_simulated: !self.robots.are_real(),
        };
        (&mut self.practice, context)
    }

    /// Goes on from the tables and trials that an agent has stored.
    pub fn restore_practice(&mut self, tables: Vec<(Name, QSnapshot)>, unsent: Vec<Trial>) {
        self.practice.outbox.load(tables, unsent, self.log.head().revision);
    }

    /// Goes on from the fleet's tables that an agent has stored.
    pub fn restore_pools(&mut self, tables: Vec<Arc<FleetSnapshot>>) {
        tables.iter().for_each(|table| _ = self.practice.pools.take(table, &self.log));
    }

    /// Has the monitor asked for the fleet's tables. A lockstep host does so only when told to.
    pub fn want_pools(&mut self) {
        self.practice.pools.want_all(self.log.task());
    }

    /// The version of the fleet's table that a pooled role's robots go by, if there is one.
    pub fn pool_version(&self, role: &str) -> Option<PoolVersion> {
        self.practice.pools.version(role, &self.log)
    }

    /// What an agent is to store of its practice, in order.
    pub fn take_store_ops(&mut self) -> Vec<StoreOp> {
        self.practice.outbox.take_store_ops()
    }

    /// Whether the monitor has yet to give the host its tables.
    pub fn lacks_tables(&self) -> bool {
        let HostPractice { outbox, pools, .. } = &self.practice;
        self.is_connected() && (outbox.lacks_tables(&self.log) || pools.is_asking())
    }

    /// Whether the monitor has yet to take a trial or an example, and can be reached.
    pub fn has_unsent(&self) -> bool {
        self.is_connected() && (self.practice.outbox.has_unsent() || self.examples.has_unsent())
    }

    /// The robots that may have a trial under way.
    pub fn practising(&self) -> impl Iterator<Item = RobotId> {
        self.practice.robots()
    }

    /// Has those of their tables relearned that need it.
    fn check_tables(&mut self) {
        for robot in Vec::from_iter(self.practice.robots()) {
            let (practice, context) = self.practice_of(robot);
            practice.outbox.check_table(&context);
        }
    }

    /// Their tables may answer their questions, which return if not.
    fn withdraw_practising(&mut self) {
        self.practice.robots().for_each(|robot| self.questions.withdraw(robot));
    }

    /// Ends the trial of a robot that is about to leave, so that its practice is not lost.
    pub fn interrupt(&mut self, decider: &mut Decider) {
        if let Some(trial) = decider.trial.take() {
            let (practice, context) = self.practice_of(decider.robot());
            practice.interrupt(&context, *trial);
        }
    }

    /// Adds a robot's own reward that comes without an observation.
    pub fn reward(&mut self, robot: RobotId, reward: f64) {
        self.practice.reward(robot, reward);
    }

    /// The best action that a practising robot had tried or been advised in its last state.
    pub fn best_tried(&self, robot: RobotId) -> Option<ActionId> {
        self.practice.progress(robot).best
    }

    /// The action that a robot is guided to.
    pub fn guided_to(&self, robot: RobotId, now: Moment) -> Option<ActionId> {
        match self.drives.get(robot, now) {
            Some(Driven::To { action, .. }) => Some(action),
            _ => self.practice.guide(robot, now).map(|guide| guide.action),
        }
    }

    /// The latest poses of a robot's team, if it is tracked. A world's are never old or lost.
    pub fn tracking(&self, robot: RobotId, now: Moment) -> Option<Tracking> {
        let track = self.teams.of(&self.robots, robot)?.track.as_ref()?;
        let task = self.log.task();
        Some(match self.robots.are_real() {
            true => {
                track.tracking_state(now).tracking(task, [(&**self.name(robot), self.role(robot))])
            }
            false => track.last().tracking(task, []),
        })
    }

    /// Takes a frame from the world of `robot`, whose monitor is on this host.
    pub fn take_frame(&mut self, robot: RobotId, frame: &Frame, now: Moment) {
        let Some(team) = self.robots[robot].team else { return };
        self.teams[team].take_frame(frame, &self.log, now);
        self.pay(team, now);
    }

    fn pay(&mut self, team: TeamId, now: Moment) {
        for robot in self.teams[team].local.clone() {
            let Robot { joined, status, .. } = self.robots[robot];
            let (practice, context) = self.practice_of(robot);
            practice.pay(&context, now.since(joined), status == Status::Paused);
        }
    }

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

/// Whether `learned` is a new log that has taken back the one which ends at `head`.
fn is_taken_back(head: EntryId, learned: &Learned) -> bool {
    learned.anew
        && learned.entries.iter().any(|entry| match &entry.change {
            Change::Settle(settled) => settled.choice == Choice::TakeBack && settled.covers(head),
            _ => false,
        })
}
