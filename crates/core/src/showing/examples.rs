//! A host's examples, on their way to the hub.
//!
//! They go in rounds. Each round takes a few that are spread over the queue, and the next waits
//! until the policy is fitted to those. Most of the rest then teach nothing, and are dropped.

use std::collections::{BTreeMap, VecDeque};

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;
use uuid::Uuid;

use super::plan::{in_force, replaced_by};
use crate::log::LogState;
use crate::policy::Verdict;
use crate::wire::{Example, ExampleBatch, MOST_EXAMPLES, Run};
use crate::{Moment, Name, Revision};

/// A round takes one in this many of a robot's examples.
const STRIDE: usize = 8;
/// The room of one robot's queue. Past it, new examples are missed.
const MOST_OF_ROBOT: usize = 4096;
/// The room of all queues, in values. An example takes [`OVERHEAD`] more than its state has.
const MOST_VALUES: usize = 1 << 21;
const OVERHEAD: usize = 32;
/// A round takes no more once it has this many values.
const VALUES_PER_BATCH: usize = 1 << 14;
/// When a demonstration has been ending for this long, its rounds stop waiting for fits.
const HURRY_MS: u64 = 3000;
/// If the log has not closed it after this long, the hub has failed to, and it goes on.
const ENDING_MS: u64 = 10_000;

/// A demonstration that a teacher is switching off.
struct Ending {
    since: Moment,
    is_hurried: bool,
}

pub(crate) struct Examples {
    queues: BTreeMap<Name, VecDeque<Example>>,
    values: usize,
    /// The round that is sent again until the hub has taken it.
    sent: Option<ExampleBatch>,
    rounds: u64,
    /// The revision that holds all earlier rounds.
    taught: Revision,
    endings: BTreeMap<Uuid, Ending>,
    /// Whether a round may have become possible.
    is_due: bool,
    missed: u64,
    /// Draws the lessons' ids.
    rng: Xoshiro128PlusPlus,
}

impl Examples {
    pub fn new(run: Run) -> Self {
        Self {
            queues: BTreeMap::new(),
            values: 0,
            sent: None,
            rounds: 0,
            taught: Revision(0),
            endings: BTreeMap::new(),
            is_due: false,
            missed: 0,
            rng: Xoshiro128PlusPlus::seed_from_u64(run.0),
        }
    }

    /// Queues an example. `is_correction` says that it overrules earlier ones of its situation.
    pub fn add(&mut self, example: Example, is_correction: bool, log: &LogState) {
        // While lessons are on their way, what the policy says now may not last.
        let is_idle = self.unsent(&example.robot) == 0 && log.head().revision >= self.taught;
        let is_wanted = example.fits(log.task()) && !self.endings.contains_key(&example.showing);
        if !is_wanted || is_idle && !teaches(&example, log) {
            return;
        }
        let queue = self.queues.entry(example.robot.clone()).or_default();
        let is_here = |other: &Example| {
            other.showing == example.showing && is_same_place(other, &example, log)
        };
        if queue.back().is_some_and(|last| last.action == example.action && is_here(last)) {
            return;
        }
        if is_correction {
            queue.retain(|earlier| {
                let is_overruled = is_here(earlier);
                self.values -= if is_overruled { weight(earlier) } else { 0 };
                !is_overruled
            });
        }
        if queue.len() >= MOST_OF_ROBOT || self.values + weight(&example) > MOST_VALUES {
            self.missed += 1;
        } else {
            self.values += weight(&example);
            queue.push_back(example);
        }
        self.wake();
    }

    /// How many of a robot's examples the hub has yet to take.
    pub fn unsent(&self, robot: &str) -> usize {
        let sent = self.sent.iter().flat_map(|batch| &batch.examples);
        let own = sent.filter(|(_, example)| *example.robot == *robot);
        own.count() + self.queues.get(robot).map_or(0, VecDeque::len)
    }

    pub fn has_unsent(&self) -> bool {
        self.sent.is_some() || !self.queues.is_empty()
    }

    /// How many examples found no room, or were overtaken by a change of task.
    pub fn missed(&self) -> u64 {
        self.missed
    }

    /// Notes that the log or a policy has changed.
    pub fn wake(&mut self) {
        self.is_due = self.sent.is_none() && !self.queues.is_empty();
    }

    pub fn is_due(&self) -> bool {
        self.is_due
    }

    /// Takes no more examples of a demonstration, so that its queue comes to an end.
    pub fn end(&mut self, showing: Uuid, now: Moment) {
        self.endings.entry(showing).or_insert(Ending { since: now, is_hurried: false });
    }

    pub fn tick(&mut self, now: Moment) {
        self.endings.retain(|_, ending| {
            ending.is_hurried = now.since(ending.since) >= HURRY_MS;
            now.since(ending.since) < ENDING_MS
        });
    }

    /// Drops all, since their positions are those of another task.
    pub fn retask(&mut self) {
        self.missed += self.queues.values().map(|queue| queue.len() as u64).sum::<u64>();
        self.queues.clear();
        self.values = 0;
        self.sent = None;
    }

    /// Takes up another log, whose revisions mean something else.
    pub fn change_log(&mut self) {
        self.taught = Revision(0);
    }

    /// Takes the hub's word that a round is in the log by `revision`.
    pub fn acknowledge(&mut self, round: u64, revision: Revision) {
        if self.sent.take_if(|sent| sent.round == round).is_some() {
            self.taught = revision;
            self.wake();
        }
    }

    /// The round to send now, if any.
    pub fn take_due(&mut self, log: &LogState, is_heartbeat: bool) -> Option<ExampleBatch> {
        let is_due = std::mem::take(&mut self.is_due);
        if self.sent.is_some() {
            return self.sent.clone().filter(|_| is_heartbeat);
        }
        if !(is_due || is_heartbeat) || log.head().revision < self.taught {
            return None;
        }
        let mut chosen = Vec::new();
        let mut robots = Vec::from_iter(self.queues.keys().cloned());
        // In turn, since a round may have no room for all.
        let first = (self.rounds as usize * MOST_EXAMPLES).checked_rem(robots.len())?;
        robots.rotate_left(first);
        for robot in robots {
            self.choose(&robot, &mut chosen, log);
        }
        self.queues.retain(|_, queue| !queue.is_empty());
        if chosen.is_empty() {
            return None;
        }
        self.rounds += 1;
        let mut new_id = || uuid::Builder::from_random_bytes(self.rng.random()).into_uuid();
        let examples = chosen.into_iter().map(|example| (new_id(), example)).collect();
        let task_version = log.task_version();
        self.sent = Some(ExampleBatch { round: self.rounds, task_version, examples });
        self.sent.clone()
    }

    /// Moves some of a robot's examples to `chosen`, and drops those that it finds needless.
    fn choose(&mut self, robot: &Name, chosen: &mut Vec<Example>, log: &LogState) {
        let Some(queue) = self.queues.get_mut(robot) else { return };
        let mut values: usize = chosen.iter().map(weight).sum();
        let mut next = 0;
        while chosen.len() < MOST_EXAMPLES
            && values < VALUES_PER_BATCH
            && let Some(example) = queue.get(next)
        {
            let is_hurried = self.endings.get(&example.showing).is_some_and(|end| end.is_hurried);
            if !is_hurried && log.fitted_to(&example.situation.policy) < self.taught {
                return;
            }
            if chosen.iter().any(|other| is_same_place(other, example, log)) {
                next += 1;
                continue;
            }
            let Some(example) = queue.remove(next) else { return };
            self.values -= weight(&example);
            if teaches(&example, log) {
                values += weight(&example);
                chosen.push(example);
                next += if is_hurried { 0 } else { STRIDE - 1 };
            }
        }
    }
}

fn weight(example: &Example) -> usize {
    example.situation.state.len() + OVERHEAD
}

fn is_same_place(one: &Example, other: &Example, log: &LogState) -> bool {
    let role = log.task().role(one.situation.policy.role);
    one.situation.policy == other.situation.policy
        && one.situation.barred == other.situation.barred
        && role.same_situation(&one.situation.state, &other.situation.state)
}

/// Whether the policy is unsure there or would do otherwise, and a lesson could change that.
fn teaches(example: &Example, log: &LogState) -> bool {
    let Example { situation, action, .. } = example;
    let role = log.task().role(situation.policy.role);
    let is_known = match log.judge(situation) {
        // A message goes out first, so the action belongs to the state that follows it.
        Verdict::Sure(best) if role.action(best.action).is_message() => {
            best.action == *action || !role.action(*action).is_message()
        }
        Verdict::Sure(best) => best.action == *action,
        Verdict::Unsure(..) | Verdict::Refitting => false,
    };
    let mut lessons = in_force(example, log).peekable();
    let is_fine = lessons.peek().is_some() && lessons.all(|lesson| lesson.accepts(*action));
    // Whoever drives through a sensor's dropout can still see, and the robot cannot.
    let moves_blind = *action != role.while_waiting && role.is_blind(&situation.state);
    !is_known
        && !moves_blind
        && !is_fine
        && !log.showings().is_closed(example.showing)
        && replaced_by(example, log).is_some()
}
