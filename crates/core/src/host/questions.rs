//! Who waits for a lesson, with equal situations merged.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::HashMap;
use slab::Slab;
use smallvec::SmallVec;

use super::RobotId;
use super::teams::Hearing;
use crate::log::LogState;
use crate::policy::{Reason, Verdict};
use crate::state_index::StateIndex;
use crate::task::Role;
use crate::wire::{Asked, CloseCall};
use crate::{ActionSet, Moment, PolicyKey, Shown, Situation};

/// The head start of the question with the largest crowd.
const CROWD_MS: u64 = 15_000;
/// The most robots, and the most silent teammates, that a question names.
const MOST_NAMED: usize = 3;

pub(super) struct Question {
    pub situation: Situation,
    reason: Reason,
    /// When the first of its robots began to wait.
    since: Moment,
    pub robots: SmallVec<[RobotId; 4]>,
    pub shown: Option<Box<Shown>>,
    picture_sent: bool,
    /// Answered. It lingers, unseen, until its robots have observed again.
    freed: bool,
    /// Breaks ties without regard to the state, so that the first few are a fair sample.
    lot: u64,
}

/// A robot's place in a question.
#[derive(Clone, Copy)]
struct Place {
    question: u32,
    at: u32,
}

#[derive(Default)]
pub(super) struct Questions {
    questions: Slab<Question>,
    /// The open questions.
    index: HashMap<(PolicyKey, ActionSet), StateIndex<u32>>,
    open: usize,
    places: Vec<Option<Place>>,
}

fn group(situation: &Situation) -> (PolicyKey, ActionSet) {
    (situation.policy.clone(), situation.barred.clone())
}

impl Questions {
    /// How many questions are open.
    pub fn count(&self) -> usize {
        self.open
    }

    fn question_of(&self, robot: RobotId) -> Option<&Question> {
        let place = (*self.places.get(robot.index())?)?;
        Some(&self.questions[place.question as usize])
    }

    pub fn is_asking(&self, robot: RobotId) -> bool {
        self.question_of(robot).is_some_and(|question| !question.freed)
    }

    pub fn is_freed(&self, robot: RobotId) -> bool {
        self.question_of(robot).is_some_and(|question| question.freed)
    }

    /// Whether `robot` already asks about this situation, give or take the tolerances.
    pub fn asks_about(&self, robot: RobotId, role: &Role, situation: &Situation) -> bool {
        self.question_of(robot).is_some_and(|question| {
            !question.freed
                && question.situation.barred == situation.barred
                && role.same_situation(&question.situation.state, &situation.state)
        })
    }

    /// Adds `robot`, which has no question, to the one for `situation`.
    pub fn ask(
        &mut self,
        robot: RobotId,
        role: &Role,
        situation: &Situation,
        reason: Reason,
        since: Moment,
    ) -> &mut Question {
        let index = self.index.entry(group(situation)).or_default();
        let known = index.matching(role, &situation.state).next().map(|(_, slot)| *slot);
        let slot = known.unwrap_or_else(|| {
            let slot = self.questions.insert(Question {
                lot: foldhash::quality::FixedState::default().hash_one(situation),
                situation: situation.clone(),
                reason,
                since,
                robots: SmallVec::new(),
                shown: None,
                picture_sent: false,
                freed: false,
            });
            self.open += 1;
            *index.entry(role, &situation.state) = slot as u32;
            slot as u32
        });
        let question = &mut self.questions[slot as usize];
        if self.places.len() <= robot.index() {
            self.places.resize(robot.index() + 1, None);
        }
        self.places[robot.index()] =
            Some(Place { question: slot, at: question.robots.len() as u32 });
        question.robots.push(robot);
        question.since = question.since.min(since);
        question
    }

    /// Takes `robot` out of its question, if it has one.
    pub fn withdraw(&mut self, robot: RobotId) {
        let Some(place) = self.places.get_mut(robot.index()).and_then(Option::take) else { return };
        let slot = place.question as usize;
        let robots = &mut self.questions[slot].robots;
        robots.swap_remove(place.at as usize);
        if let Some(moved) = robots.get(place.at as usize) {
            self.places[moved.index()] = Some(place);
        } else if robots.is_empty() {
            self.close(slot);
            self.questions.remove(slot);
        }
    }

    fn close(&mut self, slot: usize) {
        let question = &mut self.questions[slot];
        if std::mem::replace(&mut question.freed, true) {
            return;
        }
        self.open -= 1;
        let group = group(&question.situation);
        if let Some(index) = self.index.get_mut(&group) {
            index.remove(&question.situation.state);
            if index.is_empty() {
                self.index.remove(&group);
            }
        }
    }

    /// Puts each open question of a `changed` policy to that policy again, and tells `freed` of
    /// those that it now answers.
    pub fn rethink(
        &mut self,
        log_state: &LogState,
        changed: impl Fn(&PolicyKey) -> bool,
        mut freed: impl FnMut(&Question),
    ) {
        let mut answered = Vec::new();
        let open = self.questions.iter_mut().filter(|(_, question)| !question.freed);
        for (slot, question) in open.filter(|(_, question)| changed(&question.situation.policy)) {
            match log_state.judge(&question.situation) {
                Verdict::Sure(_) => answered.push(slot),
                Verdict::Unsure(Reason::NotAllowed, _) if question.reason == Reason::Failed => {}
                Verdict::Unsure(reason, _) => question.reason = reason,
                Verdict::Refitting => {}
            }
        }
        for slot in answered {
            freed(&self.questions[slot]);
            self.close(slot);
        }
    }

    pub fn oldest(&self) -> Option<&Question> {
        let open = self.questions.iter().map(|(_, question)| question).filter(|asked| !asked.freed);
        open.min_by_key(|question| (question.since, question.lot))
    }

    /// Has the pictures sent again, as after a report that was lost.
    pub fn repeat_pictures(&mut self) {
        self.open_mut().for_each(|question| question.picture_sent = false);
    }

    /// Up to `limit` questions for a report, which has room for one picture.
    pub fn for_report(&mut self, limit: usize, hearing: &Hearing, log: &LogState) -> Vec<Asked> {
        let mut has_room = true;
        let asked = self.most_useful(limit).into_iter().map(|question| {
            let shown = question.shown.as_deref();
            let picture = shown.and_then(|shown| shown.picture.clone());
            let picture = picture.filter(|_| has_room && !question.picture_sent);
            has_room &= picture.is_none();
            question.picture_sent |= picture.is_some();
            let named = || question.robots.iter().take(MOST_NAMED).copied();
            let state = &question.situation.state;
            let silent = named().flat_map(|robot| hearing.silent_teammates(robot, state));
            Asked {
                situation: question.situation.clone(),
                reason: question.reason,
                waiting: question.robots.len() as u64,
                robots: named().map(|robot| hearing.robots[robot].name.clone()).collect(),
                silent: BTreeSet::from_iter(silent.take(MOST_NAMED)).into_iter().cloned().collect(),
                waited_ms: hearing.now.since(question.since),
                context: shown.and_then(|shown| shown.context.clone()),
                close_call: CloseCall::of(&question.situation, log),
                picture,
            }
        });
        asked.collect()
    }

    fn open_mut(&mut self) -> impl Iterator<Item = &mut Question> {
        self.questions.iter_mut().map(|(_, question)| question).filter(|question| !question.freed)
    }

    /// Up to `limit` open questions, in the queue's order.
    fn most_useful(&mut self, limit: usize) -> Vec<&mut Question> {
        let mut open: Vec<_> = self.open_mut().collect();
        let crowd = open.iter().map(|question| question.robots.len() as u64).max().unwrap_or(1);
        let rank = |question: &&mut Question| {
            (question.since.ago(CROWD_MS * question.robots.len() as u64 / crowd), question.lot)
        };
        if open.len() > limit {
            open.select_nth_unstable_by_key(limit, rank);
            open.truncate(limit);
        }
        open.sort_unstable_by_key(rank);
        open
    }
}
