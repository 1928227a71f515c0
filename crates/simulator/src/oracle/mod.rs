//! What should be so, worked out from what teachers asked for and what robots sensed.
//!
//! It shares no rule with the product: it goes by names, and adds everything up from the start.

mod accounts;
mod bounds;
mod decision;
mod decision_check;
mod delays;
mod failures;
mod guides;
mod history;
mod known_log;
mod lesson;
mod pauses;
mod practice;
mod recovery;
mod reported_robots;
mod rule;
mod scopes;
mod sent;
mod support;
mod teams;

pub use bounds::check_size;
pub use decision::Decision;
pub use history::{History, Intent};
pub use lesson::LessonRecord;
pub use rule::{Clause, RuleContent, RuleRecord, Test};
pub use scopes::{scope, scopes_of};
pub use sent::Sent;
use tutela_core::gateway::Gateway;
use tutela_core::log::{Batch, Change, Choice, Entry, LogState, Settlement};
use tutela_core::practice::{QSnapshot, Stage, Trial};
use tutela_core::rules::RuleChange;
use tutela_core::{EntryId, Outcome, Revision};
use uuid::Uuid;

use self::accounts::{AgentAccount, RobotAccount};
use self::decision_check::DecisionCheck;
use self::delays::Delays;
use self::guides::Guides;
use self::history::{Log, Node};
use self::known_log::KnownLog;
use self::pauses::KnownPauses;
use self::practice::Practice;
use self::recovery::{Discarded, check_taken_back};
use self::reported_robots::ReportedRobots;
use self::scopes::Scopes;
use self::teams::Teams;
use crate::recorder::Recorder;
use crate::robot::{Line, PLAYER, Robot};
use crate::task::{BUSY, FULL, GAP, Kind, SENT_BUSY, TELL};
use crate::{Checked, require};

pub struct Oracle {
    /// How many events there have been, which orders those of one millisecond.
    pub step: u64,
    pub history: History,
    discarded: Discarded,
    /// The step at which the hub last lost entries.
    last_loss: u64,
    /// The number of the hub's newest entry.
    hubs_head: usize,
    /// Whom teachers have paused, stored or not.
    paused: Scopes,
    pub hub_delays: Delays,
    pub agents: Vec<AgentAccount>,
    robots: Vec<RobotAccount>,
    pub teams: Teams,
    pub reported: ReportedRobots,
    pub practice: Practice,
    pub guides: Guides,
}

impl Oracle {
    pub fn new(agents: usize, robots: &[Robot]) -> Self {
        Self {
            step: 0,
            history: History::default(),
            discarded: Discarded::default(),
            last_loss: 0,
            hubs_head: 0,
            paused: 0,
            hub_delays: Delays::default(),
            agents: (0..agents).map(|_| AgentAccount::default()).collect(),
            robots: robots.iter().map(|_| RobotAccount::default()).collect(),
            teams: Teams::new(agents, robots),
            reported: ReportedRobots::default(),
            practice: Practice::new(&robots[PLAYER]),
            guides: Guides::default(),
        }
    }

    pub fn hubs_log(&self) -> Log<'_> {
        self.history.log(self.hubs_head)
    }

    pub fn start_hub(&mut self, head: EntryId) {
        let log = self.history.at(head);
        self.hubs_head = log.number;
        self.paused = log.paused;
    }

    pub fn store(&mut self, parent: Option<EntryId>, mark: EntryId, intent: Intent) {
        match &intent {
            Intent::Pause(scope, true) => self.paused |= scope,
            Intent::Pause(scope, false) => self.paused &= !scope,
            Intent::Settle(Choice::TakeBack, lost) => {
                lost.iter().for_each(|&entry| self.discarded.take_back(&self.history.log(entry)));
            }
            Intent::Settle(Choice::Discard, lost) => {
                self.discarded.is_chosen = true;
                lost.iter().for_each(|&entry| self.discarded.add(&self.history.log(entry)));
            }
            _ => {}
        }
        self.history.add(parent, mark, self.step, intent);
        self.hubs_head = self.history.at(mark).number;
    }

    pub fn pause(&mut self, scope: Scopes) {
        self.paused |= scope;
    }

    pub fn lose_hubs_folder(&mut self, head: EntryId) {
        self.start_hub(head);
        self.last_loss = self.step;
        self.reported.forget(0);
    }

    fn settled_entries(&self, settlement: &Settlement) -> Vec<&Node> {
        let marks = (settlement.from.0..).map(Revision).zip(&settlement.stamps);
        marks.map(|(revision, &stamp)| self.history.at(EntryId { revision, stamp }).head).collect()
    }

    /// What was first meant by an entry of a `write` that carries out the owner's choice.
    pub fn recovered_intent(&self, entry: &Entry, write: &[Entry]) -> Intent {
        let original = |id| {
            let lost = self.settled_entries(settlement_in(write).expect("it ends the write"));
            let original = lost.into_iter().find(|node| node.id() == id);
            original.expect("only what was lost is taken back").intent.clone()
        };
        match &entry.change {
            Change::Settle(settlement) => {
                let lost = self.settled_entries(settlement).into_iter().map(|node| node.number);
                Intent::Settle(settlement.choice, lost.collect())
            }
            Change::Undo(ids) => Intent::Undo(ids.clone()),
            Change::Teach(taken) => original(taken.id),
            Change::Rule(RuleChange::Add(taken)) => {
                let Intent::Rule(rule) = original(taken.id) else { unreachable!("ids are unique") };
                // It goes by those of its neighbours that are live in the hub's log.
                let is_live = |id: &Uuid| self.hubs_log().rules.find_live(*id).is_some();
                let before = rule.before.filter(is_live);
                Intent::Rule(RuleRecord { before, replaces: rule.replaces.filter(is_live), ..rule })
            }
            &Change::Rule(RuleChange::Move { id, before }) => Intent::MoveRule(id, before),
            Change::Confirm(taken) => original(Some(taken.id)),
            Change::CloseCalls { role, guess: false } => {
                Intent::CloseCalls(Kind::bits(role.as_deref().map(Kind::named)), false)
            }
            change => unreachable!("{change:?} is never taken back"),
        }
    }

    /// Checks a write that has been stored, if it takes entries back.
    pub fn check_settlement(&self, before: EntryId, write: &[Entry]) -> Checked {
        match settlement_in(write).filter(|settlement| settlement.choice == Choice::TakeBack) {
            Some(settlement) => {
                let lost = self.settled_entries(settlement);
                check_taken_back(self.history.at(before), &lost, self.hubs_log())
            }
            None => Ok(()),
        }
    }

    /// Checks which trials are in the fleet's table, of a hub whose log ends at `head`.
    pub fn check_pool(&self, table: &QSnapshot, head: EntryId) -> Checked {
        let log = self.history.at(head);
        if log.is_share_out() {
            require!(Practice, table.rows.is_empty(), "a share that is out has a vote");
        } else if self.last_loss == 0 {
            self.practice.check_pool(table, &log.undone_trials())?;
        }
        Ok(())
    }

    /// Checks which trials are in a recorded table, whose robot had the log up to `upto`. A hub that
    /// has lost trials cannot learn from them again.
    pub fn check_table(&self, trial: &Trial, upto: EntryId) -> Checked {
        if self.last_loss > 0 || trial.stage != Stage::Practise {
            return Ok(());
        }
        self.practice.check_table(trial, &self.history.at(upto).undone_trials())
    }

    /// Checks the lessons that examples have become since the entry `before`.
    pub fn check_examples(&self, before: EntryId) -> Checked {
        let before = self.history.at(before);
        let written = self.hubs_log().entries().take_while(|node| node.number > before.number);
        for lesson in written.filter_map(Node::lesson) {
            require!(Lessons, !before.has_id(lesson.id), "lesson {} is doubled", lesson.id);
            let is_shown = self.guides.has_shown(lesson, before.edition);
            require!(Guide, is_shown, "no robot was guided to {lesson:?}");
        }
        Ok(())
    }

    pub fn sent(&self, now: u64) -> Sent {
        let delay_ms = self.hub_delays.worst(now);
        Sent { at: now, step: self.step, head: self.hubs_head, paused: self.paused, delay_ms }
    }

    pub fn receive_batch(&mut self, agent: usize, batch: &Batch, sent: Sent) {
        let agent = &mut self.agents[agent];
        agent.pauses.note(sent);
        let after = batch.after.map(|mark| self.history.at(mark).number);
        if after.is_some() && after == agent.known_log.head {
            let last = agent.known_log.warned.replace(sent);
            if last.is_none_or(|last| last.head != sent.head) {
                let undone = self.history.log(sent.head).entries().flat_map(Node::undone);
                agent.known_log.undone.extend(undone);
            }
        }
        agent.known_log.offer(sent.head, sent.head);
        for entry in &batch.entries {
            agent.known_log.offer(self.history.at(entry.mark).number, sent.head);
        }
    }

    /// Checks the log that an agent's robots decide by from now on.
    pub fn check_agent(&mut self, agent: usize, log_state: &LogState) -> Checked {
        let log = self.history.at(log_state.head());
        let known_log = &mut self.agents[agent].known_log;
        if let Some(before) = known_log.head.filter(|&before| !log.has_entry(before)) {
            self.discarded.check_move(self.history.log(before), log)?;
            if self.discarded.has(before) {
                self.practice.lose_file(agent);
            }
        }
        known_log.take_up(log, &self.history);
        self.history.check_log_state(log_state)
    }

    pub fn lift_pauses(&mut self, agent: usize) {
        let agent = &mut self.agents[agent];
        if let Some(head) = agent.known_log.head {
            agent.pauses.lift(self.history.log(head), &self.history);
        }
    }

    pub fn finish_fit(&mut self, agent: usize, began: EntryId) {
        self.agents[agent].known_log.fitted = Some(self.history.at(began).number);
    }

    /// After a restart, an agent cannot know what it had no room to store.
    pub fn crash_agent(&mut self, agent: usize, has_unstored: bool) {
        if has_unstored {
            self.agents[agent].pauses = KnownPauses::default();
            self.agents[agent].known_log.warned = None;
            self.agents[agent].known_log.undone.clear();
        }
        self.teams.crash_agent(agent);
        self.practice.crash(agent);
    }

    pub fn lose_agents_log(&mut self, agent: usize) {
        self.agents[agent].known_log = KnownLog::default();
    }

    pub fn join(&mut self, robot: &Robot, now: u64) {
        self.robots[robot.number] = RobotAccount::default();
        self.teams.join(robot, now);
        self.reported.join(robot, now);
    }

    /// Notes that a robot is gone from an agent, whether it has said so or not.
    pub fn leave(&mut self, agent: usize, name: &str) {
        self.teams.leave(agent, name);
        self.reported.leave(name);
        self.practice.leave(name);
    }

    pub fn retire(&mut self, name: &str) {
        self.teams.end_memberships(name);
        self.reported.leave(name);
    }

    /// Notes a line, before the decisions that it leads to.
    pub fn note_line(&mut self, robot: &Robot, line: &Line, now: u64) {
        self.robots[robot.number].last = None;
        match robot.kind {
            Kind::Sorter => self.teams.tell(robot, line.sensed[FULL], now),
            _ => self.teams.vouch(robot, now),
        }
    }

    /// Checks a decision, and says what it counts as.
    pub fn check_decision(
        &mut self,
        robot: &Robot,
        line: &Line,
        decision: Decision,
        now: u64,
    ) -> Checked<&'static str> {
        let log = self.history.at(decision.head);
        let mut place = (log.task, decision.facts);
        place.1[GAP] = robot.truth[GAP];
        let account = &mut self.robots[robot.number];
        let failed = line.failed && account.last.is_none();
        account.failures.observe(place, failed, log.edition.ask_after_failures);

        let agent = &self.agents[robot.agent];
        let warned = agent.known_log.warned.filter(|sent| sent.step > self.last_loss);
        let check = DecisionCheck {
            robot,
            line,
            decision: &decision,
            now,
            log,
            warned_of: warned.map(|sent| self.history.log(sent.head)),
            has_discarded: self.discarded.is_chosen,
            agent,
            account,
            teams: &self.teams,
            reported: &self.reported,
            guides: &self.guides,
        };
        let counted_as = check.run().map_err(|(promise, detail)| {
            (promise, format!("{} on {} {detail}: {decision}", robot.name, robot.agent))
        })?;
        self.note_decision(robot, line, decision, now);
        Ok(counted_as)
    }

    fn note_decision(&mut self, robot: &Robot, line: &Line, decision: Decision, now: u64) {
        if decision.action == TELL {
            self.teams.tell(robot, decision.facts[BUSY], now);
        }
        if decision.action == TELL || decision.facts[BUSY] == decision.facts[SENT_BUSY] {
            self.teams.confirm(robot);
        }
        let stage = self.history.at(decision.head).stage;
        if matches!(decision.outcome, Outcome::Ends { .. }) {
            self.practice.end_trial();
        } else if robot.kind == Kind::Player && decision.acts() && stage == Stage::Practise {
            self.practice.step();
        }
        let account = &mut self.robots[robot.number];
        if decision.is_guided() {
            self.guides.follow(robot, decision.facts, decision.action);
            account.guided = Some(now);
        }
        if decision.is_guided() || decision.acts() && line.did.is_none() {
            account.failures.attempt(decision.action);
        }
        account.last = Some(decision);
    }

    pub fn last_decision(&self, robot: &Robot) -> Option<&Decision> {
        self.robots[robot.number].last.as_ref().filter(|_| self.teams.has_joined(robot))
    }

    /// Checks what teachers are shown of a robot that has just acted.
    pub fn check_unreached(
        &self,
        robot: &Robot,
        hub: &Gateway,
        recorder: &mut Recorder,
    ) -> Checked {
        if self.paused & scopes_of(&robot.name) == 0
            || self.reported.since(robot.agent, &robot.name).is_none()
        {
            return Ok(());
        }
        if self.teams.is_shared(&robot.name) {
            return Ok(());
        }
        recorder.count("actions that a pause did not reach");
        let unreached = hub.unreached();
        let has_more = unreached.count > unreached.robots.len() as u64;
        let is_shown = unreached.robots.contains(&robot.name) || has_more;
        require!(Unreached, is_shown, "{} acts, and the hub shows {unreached:?}", robot.name);
        Ok(())
    }
}

fn settlement_in(write: &[Entry]) -> Option<&Settlement> {
    if let Change::Settle(settlement) = &write.last()?.change { Some(settlement) } else { None }
}
