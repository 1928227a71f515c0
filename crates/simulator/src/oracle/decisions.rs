//! What must hold of every decision.

use std::fmt;

use tutela_core::log::LogState;
use tutela_core::practice::Stage;
use tutela_core::wire::Status;
use tutela_core::{EntryId, Outcome, Situation, Step};
use uuid::Uuid;

use super::Oracle;
use super::failures::Failures;
use super::history::Log;
use super::lesson::LessonRecord;
use super::support::{Support, may_generalise};
use crate::edition::{ACTIONS, Actions, BUSY, FEATURES, FULL, Facts, GAP, Kind, PERSON, RED};
use crate::edition::{SENT_BUSY, TELL, WAIT, action_named, actions_of, facts_of, needless};
use crate::journal::Journal;
use crate::robot::Robot;
use crate::{Checked, require};

/// Teammates notice silence within this much more than `silent_after_ms`.
const NOTICE_MS: u64 = 500;

/// What a robot's program wrote.
pub struct Line {
    pub sensed: Facts,
    pub failed: bool,
    /// What it chose by itself, in shadow mode.
    pub did: Option<usize>,
    pub ends_trial: bool,
}

/// A step, in the oracle's words.
pub struct Decision {
    pub situation: Situation,
    pub facts: Facts,
    pub outcome: Outcome,
    head: EntryId,
    barred: Actions,
    action: usize,
    /// What the policy was sure of. In shadow mode the robot may do something else.
    chosen: Option<usize>,
    /// The lessons that the product shows behind that choice.
    behind: Vec<Uuid>,
}

impl Decision {
    pub fn new(Step { situation, action, outcome }: Step, log_state: &LogState) -> Self {
        let role = log_state.task().role(situation.policy.role);
        let number = |action| action_named(&role.action(action).name);
        let chosen = match outcome {
            Outcome::Shadow { sure, .. } => sure,
            _ => Some(action).filter(|_| outcome.status() == Status::Acting),
        };
        let behind =
            chosen.map(|_| log_state.policy(&situation.policy).behind(role, &situation, 64));
        Self {
            facts: facts_of(role, &situation.state),
            outcome,
            head: log_state.head(),
            barred: actions_of(role, &situation.barred),
            action: number(action),
            chosen: chosen.map(number),
            behind: behind.iter().flatten().map(|lesson| lesson.id).collect(),
            situation,
        }
    }

    fn acts(&self) -> bool {
        self.outcome.status() == Status::Acting
    }

    /// What it may not do, for any reason.
    fn forbidden(&self) -> Actions {
        self.barred | needless(&self.facts)
    }

    pub fn record(&self, journal: &mut Journal) {
        let facts = self.facts.map(|fact| fact.unwrap_or(f64::INFINITY).to_bits());
        journal.record((facts, self.head.revision.0, self.barred, self.action, self.chosen));
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { outcome, barred, .. } = self;
        let action = ACTIONS[self.action];
        write!(f, "{action} at {}, {outcome:?}, barred {barred:b},", self.head.revision)?;
        let mut known = FEATURES.iter().zip(self.facts).filter_map(|(name, at)| Some((name, at?)));
        known.try_for_each(|(name, value)| write!(f, " {name}={value}"))
    }
}

impl Oracle {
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

        let checked = check_allowed(robot, line, &decision, log, &account.failures)
            .and_then(|()| self.check_state(robot, line, &decision, now))
            .and_then(|()| self.check_support(robot, &decision));
        let counted_as = checked.map_err(|(promise, detail)| {
            (promise, format!("{} on {} {detail}: {decision}", robot.name, robot.agent))
        })?;

        if decision.action == TELL {
            self.teams.tell(robot, decision.facts[BUSY], now);
        }
        if decision.action == TELL || decision.facts[BUSY] == decision.facts[SENT_BUSY] {
            self.teams.confirm(robot);
        }
        if matches!(decision.outcome, Outcome::Ends { .. }) {
            self.practice.end_trial();
        } else if robot.kind == Kind::Player && decision.acts() && log.stage == Stage::Practise {
            self.practice.step();
        }
        let account = &mut self.robots[robot.number];
        if decision.acts() && line.did.is_none() {
            account.failures.attempt(decision.action);
        }
        account.last = Some(decision);
        Ok(counted_as)
    }

    /// The state must be what the robot sensed, has sent, and has lately been told.
    fn check_state(&self, robot: &Robot, line: &Line, decision: &Decision, now: u64) -> Checked {
        let facts = &decision.facts;
        let edition = self.history.at(decision.head).edition;
        let mut observed = [RED, FULL, PERSON, GAP, BUSY].into_iter().filter(|&at| edition.has(at));
        // A stuck robot's question keeps one reading, so that noise does not make many of it.
        let is_stuck = decision.barred & self.robots[robot.number].failures.ever_failed != 0;
        let is_noise = |(kept, sensed): (f64, f64)| (kept - sensed).abs() <= 0.01 + 0.06 * sensed;
        let is_steadied = is_stuck && facts[GAP].zip(line.sensed[GAP]).is_some_and(is_noise);
        let is_sensed = observed.all(|at| facts[at] == line.sensed[at] || at == GAP && is_steadied);
        require!(Support, is_sensed, "sensed {:?}", line.sensed);
        let sent = self.teams.told(robot).filter(|_| robot.kind == Kind::Carrier);
        require!(Support, facts[SENT_BUSY] == sent, "has sent {sent:?}");

        let Some(heard) = robot.kind.heard().and_then(|at| facts[at]) else { return Ok(()) };
        let lag_ms = self.agents[robot.agent].lags.worst(now);
        let fresh_from = now.saturating_sub(edition.silent_after_ms + NOTICE_MS + lag_ms);
        self.teams.check_heard(robot, heard, fresh_from, &self.reported)
    }

    fn check_support(&self, robot: &Robot, decision: &Decision) -> Checked<&'static str> {
        let agent = &self.agents[robot.agent];
        let is_paused = agent.pauses.holds(&robot.name);
        require!(Pause, !(decision.acts() && is_paused), "acted while paused");
        let log = self.history.at(decision.head);
        let edition = log.edition;
        let policy = (robot.kind, edition.has_own_policy(robot.kind).then_some(&*robot.name));
        let lessons = Vec::from_iter(log.live().filter(|lesson| lesson.policy() == policy));
        let support = Support::of_lessons(&lessons, &decision.facts, decision.forbidden(), edition)
            .unwrap_or(Support::OPEN);
        let Some(chosen) = decision.chosen else { return check_wait(decision.outcome, support) };
        require!(TakenBack, agent.knowledge.is_at_a_head(), "acted on a log that no hub announced");
        if robot.kind == Kind::Player {
            require!(Support, log.stage != Stage::Imitate, "acted with no guide");
            return Ok("decisions by a q role");
        }
        let taken_back = decision.behind.iter().find(|id| self.is_taken_back(**id, robot.agent));
        require!(TakenBack, taken_back.is_none(), "acted on {taken_back:?}");
        let is_guess = matches!(decision.outcome, Outcome::Guessed { .. });
        if is_guess {
            self.check_guess(robot, decision)?;
            if support.undecided >> chosen & 1 == 1 {
                return Ok("guesses");
            }
        } else if support.told >> chosen & 1 == 1 {
            let is_shadow = matches!(decision.outcome, Outcome::Shadow { .. });
            return Ok(if is_shadow { "matches in shadow mode" } else { "decisions by a lesson" });
        }
        require!(Support, edition.is_fitted(robot.kind) && support.is_open, "acted on {support:?}");
        require!(
            Support,
            may_generalise(&lessons, &decision.facts, chosen, edition),
            "went too far"
        );
        for id in &decision.behind {
            let is_live = lessons.iter().any(|lesson| lesson.id == *id);
            require!(Support, is_live, "acted on {id}, which is not live");
        }
        let overtaken = self.overtaken(robot, log);
        require!(Resume, overtaken.is_none(), "was resumed before it had learned {overtaken:?}");
        Ok(if is_guess { "guesses" } else { "decisions by a fitted policy" })
    }

    fn check_guess(&self, robot: &Robot, decision: &Decision) -> Checked {
        let log = self.history.at(decision.head);
        require!(Guess, log.guesses(robot.kind), "guessed while close calls are off");
        let is_off = self.warned_of(robot.agent).is_some_and(|hubs| !hubs.guesses(robot.kind));
        require!(Guess, !is_off, "guessed once the hub could have told it to stop");
        let mut features = log.edition.features_of(robot.kind);
        require!(Guess, features.all(|at| decision.facts[at].is_some()), "guessed at an unknown");
        Ok(())
    }

    /// A longer log than the agent's, whose hub could have told it what has ceased to hold.
    fn warned_of(&self, agent: usize) -> Option<Log<'_>> {
        let warned = self.agents[agent].knowledge.warned.filter(|sent| sent.step > self.last_loss);
        warned.map(|sent| self.history.log(sent.head))
    }

    /// Whether the hub has taken a lesson back, and an agent could have known.
    fn is_taken_back(&self, lesson: Uuid, agent: usize) -> bool {
        let knowledge = &self.agents[agent].knowledge;
        let warned = self.warned_of(agent);
        let is_gone = |hubs: Log| hubs.live().all(|live| live.id != lesson);
        let is_undone = knowledge.undone.contains(&lesson) && !self.discarded.is_chosen;
        is_undone || knowledge.taken_back.contains(&lesson) || warned.is_some_and(is_gone)
    }

    /// A lesson that was taught before a robot's last resume, and is in no fit that its agent has
    /// finished.
    fn overtaken<'a>(&self, robot: &Robot, log: Log<'a>) -> Option<&'a LessonRecord> {
        let agent = &self.agents[robot.agent];
        let resume = agent.pauses.last_resume(&robot.name).filter(|&at| log.has_entry(at))?;
        let fitted = agent.knowledge.fitted?;
        let between = log.live_entries().filter(|node| (fitted + 1..resume).contains(&node.number));
        between.filter_map(|node| node.lesson()).find(|lesson| lesson.kind == robot.kind)
    }
}

fn check_allowed(
    robot: &Robot,
    line: &Line,
    decision: &Decision,
    log: Log,
    failures: &Failures,
) -> Checked {
    let Decision { barred, action, .. } = *decision;
    require!(Allowed, barred & robot.masked == robot.masked, "ignored its mask");
    let groundless = barred & !robot.masked & !failures.ever_failed;
    require!(Stuck, groundless == 0, "gave up what has never failed");
    if !decision.acts() {
        require!(Allowed, action == WAIT, "moved while it waits");
        return Ok(());
    }
    require!(Allowed, decision.forbidden() >> action & 1 == 0, "did what is barred");
    if let Some(did) = line.did {
        require!(Allowed, action == did || action == TELL, "was overruled in shadow mode");
        return Ok(());
    }
    // The waiting action is never the last to be barred, since a question needs an answer.
    let is_forced = log.edition.actions(robot.kind) & !decision.forbidden() == 1 << WAIT;
    // Round zero, with no tolerance to go by, a few noisy readings may look like slow progress.
    let has_scale = log.edition.tolerance > 0.0 || robot.truth[GAP] != Some(0.0);
    let is_futile = if has_scale || robot.noise == 0.0 {
        failures.exhausted >> action & 1 == 1
    } else {
        failures.in_a_row(action) >= 4 * log.edition.ask_after_failures
    };
    require!(Stuck, !is_futile || is_forced, "did what keeps failing");
    Ok(())
}

/// Checks a decision in which the policy chose nothing, and says what it counts as.
fn check_wait(outcome: Outcome, support: Support) -> Checked<&'static str> {
    Ok(match outcome {
        Outcome::Paused => "decisions while paused",
        Outcome::Ends { .. } => "trials ended",
        Outcome::Shadow { .. } => "doubts in shadow mode",
        Outcome::Asks(_) if support.is_disputed => "decisions that are disputed",
        Outcome::Asks(_) => {
            require!(Support, support.is_open, "asked, and has {support:?}");
            "decisions to ask"
        }
        _ => "decisions that await a fit, a team or a guide",
    })
}
