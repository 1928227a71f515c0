//! What must hold of every decision.

use tutela_core::Outcome;
use tutela_core::practice::Stage;
use uuid::Uuid;

use super::accounts::{AgentAccount, RobotAccount};
use super::decision::Decision;
use super::guides::Guides;
use super::history::Log;
use super::lesson::LessonRecord;
use super::reported_robots::ReportedRobots;
use super::support::{Support, may_generalise};
use super::teams::Teams;
use crate::robot::{Line, Robot};
use crate::task::{BUSY, FULL, GAP, Kind, PERSON, RED, SENT_BUSY, TELL, WAIT};
use crate::{Checked, require};

/// Teammates notice silence within this much more than `silent_after_ms`.
const NOTICE_MS: u64 = 500;

/// One decision, and all that it is judged by.
pub struct DecisionCheck<'a> {
    pub robot: &'a Robot,
    pub line: &'a Line,
    pub decision: &'a Decision,
    pub now: u64,
    /// The log that it was made by.
    pub log: Log<'a>,
    /// A longer log, whose hub could have told the agent what has ceased to hold.
    pub warned_of: Option<Log<'a>>,
    /// Whether the owner has discarded anything, which may have been an undo.
    pub has_discarded: bool,
    pub agent: &'a AgentAccount,
    pub account: &'a RobotAccount,
    pub teams: &'a Teams,
    pub reported: &'a ReportedRobots,
    pub guides: &'a Guides,
}

impl DecisionCheck<'_> {
    /// Says what the decision counts as.
    pub fn run(&self) -> Checked<&'static str> {
        let Self { robot, decision, agent, .. } = *self;
        require!(
            Pause,
            !(decision.acts() && agent.pauses.holds(&robot.name)),
            "acted while paused"
        );
        self.check_never()?;
        self.check_allowed()?;
        self.check_state()?;
        self.check_guide()?;
        if decision.is_guided() { Ok("decisions by a guide") } else { self.check_support() }
    }

    /// A `never` goes by what the robot has sensed, whatever state its question keeps.
    fn check_never(&self) -> Checked {
        let Self { robot, line, decision, log, .. } = *self;
        let Some(chosen) = decision.chosen else { return Ok(()) };
        let facts = decision.as_sensed(line);
        let forbids =
            |log: Log| log.rules.forbids(robot.kind, &robot.name, &facts) >> chosen & 1 == 1;
        require!(Never, !forbids(log), "did what a rule forbids");
        // A teacher may drive a robot whose agent is catching up.
        let is_warned = !decision.is_guided() && self.warned_of.is_some_and(forbids);
        require!(Never, !is_warned, "did what the hub could have told it is forbidden");
        Ok(())
    }

    fn check_allowed(&self) -> Checked {
        let Self { robot, line, decision, log, .. } = *self;
        let Decision { barred, action, .. } = *decision;
        let failures = &self.account.failures;
        require!(Allowed, barred & robot.masked == robot.masked, "ignored its mask");
        let forbidden = |facts| log.rules.forbids(robot.kind, &robot.name, &facts);
        let by_rules = forbidden(decision.facts) | forbidden(decision.as_sensed(line));
        let groundless = barred & !robot.masked & !failures.ever_failed & !by_rules;
        require!(Stuck, groundless == 0, "gave up what has never failed");
        let left = log.edition.actions(robot.kind) & !decision.forbidden();
        if !decision.acts() {
            require!(Allowed, action == WAIT, "moved while it waits");
            require!(Allowed, left != 0, "has no action left");
            return Ok(());
        }
        // In shadow mode the robot's own program acts, and only the policy's choice is bound.
        let is_barred = decision.chosen.is_some_and(|chosen| left >> chosen & 1 == 0);
        require!(Allowed, !is_barred, "did what is barred");
        if let Some(did) = line.did.filter(|_| !decision.is_guided()) {
            require!(Allowed, action == did || action == TELL, "was overruled in shadow mode");
            return Ok(());
        }
        // The waiting action is never the last to be barred, since a question needs an answer.
        let is_forced = left == 1 << WAIT;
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

    /// The state must be what the robot sensed, has sent, and has lately been told.
    fn check_state(&self) -> Checked {
        let Self { robot, line, decision, now, .. } = *self;
        let facts = &decision.facts;
        let edition = self.log.edition;
        let mut observed = [RED, FULL, PERSON, GAP, BUSY].into_iter().filter(|&at| edition.has(at));
        // A stuck robot's question keeps one reading, so that noise does not make many of it.
        let is_stuck = decision.barred & self.account.failures.ever_failed != 0;
        let is_noise = |(kept, sensed): (f64, f64)| (kept - sensed).abs() <= 0.01 + 0.06 * sensed;
        let is_steadied = is_stuck && facts[GAP].zip(line.sensed[GAP]).is_some_and(is_noise);
        let is_sensed = observed.all(|at| facts[at] == line.sensed[at] || at == GAP && is_steadied);
        require!(Support, is_sensed, "sensed {:?}", line.sensed);
        let sent = self.teams.told(robot).filter(|_| robot.kind == Kind::Carrier);
        require!(Support, facts[SENT_BUSY] == sent, "has sent {sent:?}");

        let Some(heard) = robot.kind.heard().and_then(|at| facts[at]) else { return Ok(()) };
        let delay_ms = self.agent.delays.worst(now);
        let fresh_from = now.saturating_sub(edition.silent_after_ms + NOTICE_MS + delay_ms);
        self.teams.check_heard(robot, heard, fresh_from, self.reported)
    }

    fn check_guide(&self) -> Checked {
        let Self { robot, decision, .. } = *self;
        if decision.is_guided() {
            let holds = self.guides.allows(robot, decision.action, self.now);
            require!(Guide, holds, "followed a guide that has lapsed, or that nobody gave");
        } else if decision.acts() && decision.action != TELL {
            let has_heard = self.account.guided.is_none_or(|at| at <= self.agent.heard_hub);
            require!(Guide, has_heard, "set off after a guide, with no word from the hub");
        }
        Ok(())
    }

    fn check_support(&self) -> Checked<&'static str> {
        let Self { robot, decision, log, .. } = *self;
        let edition = log.edition;
        let support =
            Support::of(log, robot.kind, &robot.name, &decision.facts, decision.forbidden());
        let Some(chosen) = decision.chosen else { return check_wait(decision.outcome, support) };
        let is_announced = self.agent.known_log.is_at_a_head();
        require!(TakenBack, is_announced, "acted on a log that no hub announced");
        // Older lessons may match where a rule decides, and then nothing rests on them.
        let grounds =
            if decision.rule.is_some() { decision.rule.as_slice() } else { &decision.behind };
        let taken_back = grounds.iter().find(|id| self.is_taken_back(**id));
        require!(TakenBack, taken_back.is_none(), "acted on {taken_back:?}");
        if robot.kind == Kind::Player {
            require!(Support, log.stage != Stage::Imitate, "acted with no guide");
            let is_ruled =
                support.ruled == support.told && !support.is_open && !support.is_disputed;
            let is_ruled = is_ruled && !log.has_practised_start();
            require!(Support, !is_ruled || support.as_good >> chosen & 1 == 1, "has {support:?}");
            return Ok("decisions by a q role");
        }
        let is_guess = matches!(decision.outcome, Outcome::Guessed { .. });
        if is_guess {
            self.check_guess()?;
            if support.undecided >> chosen & 1 == 1 {
                return Ok("guesses");
            }
        } else if support.ruled >> chosen & 1 == 1 {
            return Ok("decisions by a rule");
        } else if support.told >> chosen & 1 == 1 {
            let is_shadow = matches!(decision.outcome, Outcome::Shadow { .. });
            return Ok(if is_shadow { "matches in shadow mode" } else { "decisions by a lesson" });
        }
        require!(Support, edition.is_fitted(robot.kind) && support.is_open, "acted on {support:?}");
        let lessons = log.lessons_of(robot.kind, &robot.name).map(|(_, lesson)| lesson);
        let lessons = Vec::from_iter(lessons);
        let is_near = may_generalise(&lessons, &decision.facts, chosen, edition);
        require!(Support, is_near, "went too far");
        for id in &decision.behind {
            let is_live = lessons.iter().any(|lesson| lesson.id == *id);
            require!(Support, is_live, "acted on {id}, which is not live");
        }
        let overtaken = self.overtaken();
        require!(Resume, overtaken.is_none(), "was resumed before it had learned {overtaken:?}");
        Ok(if is_guess { "guesses" } else { "decisions by a fitted policy" })
    }

    fn check_guess(&self) -> Checked {
        let Self { robot, decision, log, .. } = *self;
        require!(Guess, log.guesses(robot.kind), "guessed while close calls are off");
        let is_off = self.warned_of.is_some_and(|hubs| !hubs.guesses(robot.kind));
        require!(Guess, !is_off, "guessed once the hub could have told it to stop");
        let mut features = log.edition.features_of(robot.kind);
        require!(Guess, features.all(|at| decision.facts[at].is_some()), "guessed at an unknown");
        Ok(())
    }

    /// Whether the hub has taken a lesson or a rule back, and the agent could have known.
    fn is_taken_back(&self, id: Uuid) -> bool {
        let known_log = &self.agent.known_log;
        let is_gone = |hubs: Log| hubs.live_ids().all(|live| live != id);
        let is_undone = known_log.undone.contains(&id) && !self.has_discarded;
        is_undone || known_log.taken_back.contains(&id) || self.warned_of.is_some_and(is_gone)
    }

    /// A lesson that was taught before the robot's last resume, and is in no fit that its agent has
    /// finished.
    fn overtaken(&self) -> Option<&LessonRecord> {
        let Self { robot, agent, log, .. } = *self;
        let resume = agent.pauses.last_resume(&robot.name).filter(|&at| log.has_entry(at))?;
        let fitted = agent.known_log.fitted?;
        let between = log.live_entries().filter(|node| (fitted + 1..resume).contains(&node.number));
        between.filter_map(|node| node.lesson()).find(|lesson| lesson.kind == robot.kind)
    }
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
