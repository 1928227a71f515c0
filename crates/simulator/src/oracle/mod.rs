//! What should be so, worked out from what teachers asked for and what robots sensed.
//!
//! It shares no rule with the product: it goes by names, and adds everything up from the start.

mod decisions;
mod failures;
mod history;
mod knowledge;
mod lags;
mod lesson;
mod pauses;
mod practice;
mod recovery;
mod reported;
mod support;
mod teams;

pub use decisions::{Decision, Line};
pub use history::Intent;
pub use lesson::LessonRecord;
pub use pauses::{Scopes, scope, scopes_of};
use tutela_core::gateway::Gateway;
use tutela_core::log::{Batch, Change, Choice, Entry, LogState, Settlement};
use tutela_core::wire::Up;
use tutela_core::{EntryId, Revision};

use self::failures::Failures;
use self::history::{History, Log, Node};
use self::knowledge::Knowledge;
use self::lags::Lags;
use self::pauses::KnownPauses;
use self::practice::Practice;
use self::recovery::{Discarded, check_taken_back};
use self::reported::Reported;
use self::teams::Teams;
use crate::edition::{FULL, Kind};
use crate::journal::Journal;
use crate::robot::{PLAYER, Robot};
use crate::{Checked, require};

/// How things stood at the hub when it sent a message.
#[derive(Clone, Copy, Debug)]
pub struct Sent {
    at: u64,
    step: u64,
    /// The number of its newest entry.
    head: usize,
    paused: Scopes,
    /// The longest that team updates had lately taken to reach it.
    lag_ms: u64,
}

impl Sent {
    /// The longest that a team update in the message may have been on its way.
    pub fn lag_at(self, now: u64) -> u64 {
        now - self.at + self.lag_ms
    }
}

#[derive(Default)]
pub struct AgentAccount {
    knowledge: Knowledge,
    pauses: KnownPauses,
    pub lags: Lags,
}

/// What a robot has done since it last joined its agent.
#[derive(Default)]
struct RobotAccount {
    /// The latest decision on its latest line, unless that was refused.
    last: Option<Decision>,
    failures: Failures,
}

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
    pub hub_lags: Lags,
    pub agents: Vec<AgentAccount>,
    robots: Vec<RobotAccount>,
    pub teams: Teams,
    pub reported: Reported,
    pub practice: Practice,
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
            hub_lags: Lags::default(),
            agents: (0..agents).map(|_| AgentAccount::default()).collect(),
            robots: robots.iter().map(|_| RobotAccount::default()).collect(),
            teams: Teams::new(agents, robots),
            reported: Reported::default(),
            practice: Practice::new(&robots[PLAYER]),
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

    pub fn sent(&self, now: u64) -> Sent {
        let lag_ms = self.hub_lags.worst(now);
        Sent { at: now, step: self.step, head: self.hubs_head, paused: self.paused, lag_ms }
    }

    pub fn receive_batch(&mut self, agent: usize, batch: &Batch, sent: Sent) {
        let agent = &mut self.agents[agent];
        agent.pauses.note(sent);
        let after = batch.after.map(|mark| self.history.at(mark).number);
        if after.is_some() && after == agent.knowledge.head {
            let last = agent.knowledge.warned.replace(sent);
            if last.is_none_or(|last| last.head != sent.head) {
                let undone = self.history.log(sent.head).entries().flat_map(Node::undone);
                agent.knowledge.undone.extend(undone);
            }
        }
        agent.knowledge.offer(sent.head, sent.head);
        for entry in &batch.entries {
            agent.knowledge.offer(self.history.at(entry.mark).number, sent.head);
        }
    }

    /// Checks the log that an agent's robots decide by from now on.
    pub fn check_agent(&mut self, agent: usize, log_state: &LogState) -> Checked {
        let log = self.history.at(log_state.head());
        let knowledge = &mut self.agents[agent].knowledge;
        if let Some(before) = knowledge.head.filter(|&before| !log.has_entry(before)) {
            self.discarded.check_move(self.history.log(before), log)?;
            if self.discarded.has(before) {
                self.practice.lose_file(agent);
            }
        }
        knowledge.take_up(log, &self.history);
        self.history.check_log_state(log_state)
    }

    pub fn lift_pauses(&mut self, agent: usize) {
        let agent = &mut self.agents[agent];
        if let Some(head) = agent.knowledge.head {
            agent.pauses.lift(self.history.log(head), &self.history);
        }
    }

    pub fn finish_fit(&mut self, agent: usize, began: EntryId) {
        self.agents[agent].knowledge.fitted = Some(self.history.at(began).number);
    }

    /// After a restart, an agent cannot know what it had no room to store.
    pub fn crash_agent(&mut self, agent: usize, has_unstored: bool) {
        if has_unstored {
            self.agents[agent].pauses = KnownPauses::default();
            self.agents[agent].knowledge.warned = None;
            self.agents[agent].knowledge.undone.clear();
        }
        self.teams.crash_agent(agent);
        self.practice.crash(agent);
    }

    pub fn lose_agents_log(&mut self, agent: usize) {
        self.agents[agent].knowledge = Knowledge::default();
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

    pub fn last_decision(&self, robot: &Robot) -> Option<&Decision> {
        self.robots[robot.number].last.as_ref().filter(|_| self.teams.has_joined(robot))
    }

    /// Checks what teachers are shown of a robot that has just acted.
    pub fn check_unreached(&self, robot: &Robot, hub: &Gateway, journal: &mut Journal) -> Checked {
        if self.paused & scopes_of(&robot.name) == 0
            || self.reported.since(robot.agent, &robot.name).is_none()
        {
            return Ok(());
        }
        if self.teams.is_shared(&robot.name) {
            return Ok(());
        }
        journal.count("actions that a pause did not reach");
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

/// Checks that a report is no larger for a crowd.
pub fn check_size(message: &Up) -> Checked {
    let Up::Report(report) = message else { return Ok(()) };
    let named = report.questions.iter().map(|asked| asked.robots.len()).max().unwrap_or(0);
    let kept = report.questions.iter().filter(|asked| asked.waiting == 0).count();
    let sizes = [
        ("questions on which robots wait", report.questions.len() - kept, 32),
        ("kept questions", kept, 16),
        ("robots in a question", named, 3),
        ("checks", report.checks.len(), 4),
        ("robots", report.robots.len(), 64),
        ("lessons", report.freed.len(), 8),
    ];
    for (what, size, bound) in sizes {
        require!(Bounds, size <= bound, "a report has {size} {what}, of at most {bound}");
    }
    Ok(())
}
