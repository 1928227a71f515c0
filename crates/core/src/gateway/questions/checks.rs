//! The pool of checks: a small uniform sample of the fleet's recent decisions.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::check_filter::{CheckFilter, is_outdated, is_surplus};
use super::question::{drop_oversized, may_ask};
use super::{Question, QuestionId};
use crate::log::LogState;
use crate::policy::Reason;
use crate::routing::Peer;
use crate::task::RoleId;
use crate::wire::Check;
use crate::{Mode, Moment, Taught};

/// The most checks on offer.
pub const POOL_SIZE: usize = 16;
/// How often a full pool takes a fresh check in place of its oldest.
const ROUND_MS: u64 = 1000;
/// How often a role that still needs checks gets one, if its share of the sample has given none.
const SPARE_ROUND_MS: u64 = 3000;
/// How many checks that have left the pool can still be answered as checks.
const REMEMBERED: usize = 256;
/// After this many answers to questions, a check goes first.
const ANSWERS_PER_CHECK: u32 = 8;

struct Drawn {
    id: QuestionId,
    check: Check,
    at: Moment,
}

pub struct Checks {
    mode: Mode,
    pool: Vec<Drawn>,
    /// The lowest ranks of this round, while checks come faster than they are answered. Giving a
    /// free place to whoever reports next would favour small hosts.
    candidates: Vec<Drawn>,
    is_crowded: bool,
    round: Moment,
    evicted: VecDeque<Drawn>,
    passed_over: u32,
    filter: CheckFilter,
    /// For each role, the surplus check with the lowest rank of this round.
    spares: BTreeMap<RoleId, Drawn>,
    spare_round: Moment,
}

impl Checks {
    pub fn new(mode: Mode) -> Self {
        let (pool, candidates, round, evicted) = Default::default();
        Self {
            mode,
            pool,
            candidates,
            is_crowded: false,
            round,
            evicted,
            passed_over: 0,
            filter: CheckFilter::new(mode),
            spares: BTreeMap::new(),
            spare_round: Moment::default(),
        }
    }

    pub fn offer(
        &mut self,
        mut checks: Vec<Check>,
        peer: &Peer,
        at_work: &[u64],
        log_state: &LogState,
        now: Moment,
    ) {
        checks.retain(|check| is_sound(check, peer, log_state));
        checks.retain(|check| self.filter.admits(check, log_state, now));
        checks.sort_by_key(|check| check.rank);
        for mut check in checks.into_iter().take(POOL_SIZE) {
            drop_oversized(&mut check.context, &mut check.picture);
            // Equal blind checks stay apart, or common states would count as little as rare ones.
            let draw = check.chose.map(|_| (&check.robot, check.rank));
            // A `None` adds nothing to the hash, so "check" keeps the id apart from a question's.
            let id = QuestionId::of(("check", &check.situation, draw), log_state);
            if self.pool.iter().chain(&self.candidates).any(|drawn| drawn.id == id) {
                continue;
            }
            let drawn = Drawn { id, check, at: now };
            let role = drawn.check.situation.policy.role;
            if is_surplus(&drawn.check, at_work[role.index()], log_state) {
                if self.spares.get(&role).is_none_or(|spare| drawn.check.rank < spare.check.rank) {
                    self.spares.insert(role, drawn);
                }
            } else if self.mode.is_lockstep() {
                // The order in which hosts' reports arrive must not matter.
                let evicted = keep_lowest(&mut self.pool, drawn);
                evicted.into_iter().for_each(|drawn| self.remember(drawn));
            } else if self.is_crowded || self.pool.len() == POOL_SIZE {
                self.is_crowded = true;
                keep_lowest(&mut self.candidates, drawn);
            } else {
                self.pool.push(drawn);
            }
        }
    }

    /// Keeps the teacher of a fleet that seldom decides from waiting for the checks that it needs.
    pub fn offer_spares(&mut self, log_state: &LogState, now: Moment) {
        if self.mode.is_lockstep() || now.since(self.spare_round) < SPARE_ROUND_MS {
            return;
        }
        self.spare_round = now;
        for (role, spare) in std::mem::take(&mut self.spares) {
            let max_error = f64::from(log_state.task().role(role).max_error);
            let has_one = self.pool.iter().any(|drawn| drawn.check.situation.policy.role == role);
            let has_room = self.pool.len() < POOL_SIZE;
            if !has_one && has_room && log_state.check_record(role).score().high > max_error {
                self.pool.push(spare);
            }
        }
    }

    /// Withdraws the checks that new entries have made pointless.
    pub fn settle(&mut self, log_state: &LogState, now: Moment) {
        let stays = |drawn: &Drawn| self.filter.admits(&drawn.check, log_state, now);
        self.candidates.retain(stays);
        self.spares.retain(|_, spare| stays(spare));
        let withdrawn: Vec<_> = self.pool.extract_if(.., |drawn| !stays(drawn)).collect();
        withdrawn.into_iter().for_each(|drawn| self.remember(drawn));
        // A late answer still teaches, but says nothing of the policy that runs now.
        for drawn in self.evicted.iter_mut().filter(|drawn| is_outdated(&drawn.check, log_state)) {
            drawn.check.chose = None;
        }
    }

    /// Ends the round, if it is due. A check that a teacher is looking at stays.
    pub fn refresh(&mut self, now: Moment, is_held: impl Fn(QuestionId) -> bool) {
        if now.since(self.round) < ROUND_MS {
            return;
        }
        self.round = now;
        if self.pool.len() == POOL_SIZE
            && !self.candidates.is_empty()
            && let Some(oldest) = self.pool.iter().position(|drawn| !is_held(drawn.id))
        {
            let oldest = self.pool.remove(oldest);
            self.remember(oldest);
        }
        let room = POOL_SIZE - self.pool.len();
        self.is_crowded = self.candidates.len() > room;
        self.pool.extend(self.candidates.drain(..).take(room));
    }

    fn remember(&mut self, mut drawn: Drawn) {
        drawn.check.picture = None;
        self.evicted.truncate(REMEMBERED - 1);
        self.evicted.push_front(drawn);
    }

    /// A check that is, or lately was, on offer.
    pub fn recall(&self, id: QuestionId) -> Option<&Check> {
        let found = self.pool.iter().chain(&self.evicted).find(|drawn| drawn.id == id);
        found.map(|drawn| &drawn.check)
    }

    /// Forgets a check that has its answer, and says whether there was one.
    pub fn close(&mut self, id: QuestionId) -> bool {
        let was_check = self.recall(id).is_some();
        self.pool.retain(|drawn| drawn.id != id);
        self.evicted.retain(|drawn| drawn.id != id);
        was_check
    }

    /// Any lesson settles a shadow check. A blind one needs its own answer, to count.
    pub fn learn(&mut self, lesson: &Arc<Taught>, now: Moment) {
        self.filter.learn(lesson, now);
        let situation = &lesson.situation;
        let stays =
            |Drawn { check, .. }: &Drawn| check.chose.is_some() || check.situation != *situation;
        self.pool.retain(stays);
        self.candidates.retain(stays);
    }

    /// Notes that a teacher has answered.
    pub fn count_answer(&mut self, was_check: bool) {
        let starts_over = was_check || self.pool.is_empty();
        self.passed_over = if starts_over { 0 } else { self.passed_over.saturating_add(1) };
    }

    /// Whether the first check goes before the questions.
    pub fn is_due(&self) -> bool {
        self.passed_over >= ANSWERS_PER_CHECK
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = QuestionId> {
        self.pool.iter().map(|drawn| drawn.id)
    }

    pub fn question(&self, id: QuestionId, now: Moment) -> Option<Question> {
        let Drawn { check, at, .. } = self.pool.iter().find(|drawn| drawn.id == id)?;
        Some(Question {
            id,
            situation: check.situation.clone(),
            reason: Reason::Check,
            waiting: 0,
            similar: 0,
            robots: vec![check.robot.clone()],
            silent: Vec::new(),
            waited_ms: if self.mode.is_lockstep() { 0 } else { now.since(*at) },
            context: check.context.clone(),
            picture: check.picture.clone(),
            lesson: None,
            held_by: None,
            either: None,
        })
    }
}

fn is_sound(check: &Check, peer: &Peer, log_state: &LogState) -> bool {
    let actions = || log_state.task().role(check.situation.policy.role).actions.len();
    peer.speaks_for(&check.robot)
        && may_ask(peer, &check.situation, log_state)
        && check.chose.is_none_or(|chose| chose.index() < actions())
}

/// Adds `drawn` in order of rank, and returns the one for which there is no room.
fn keep_lowest(kept: &mut Vec<Drawn>, drawn: Drawn) -> Option<Drawn> {
    let key = |drawn: &Drawn| (drawn.check.rank, drawn.id);
    let at = kept.partition_point(|other| key(other) < key(&drawn));
    kept.insert(at, drawn);
    if kept.len() > POOL_SIZE { kept.pop() } else { None }
}
