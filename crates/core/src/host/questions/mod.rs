//! A host's questions, with equal situations merged: those on which robots wait, and those that
//! are kept after their robots have moved on.

mod kept;
mod selection;

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::HashMap;
use slab::Slab;
use smallvec::SmallVec;

use self::kept::Kept;
pub use self::kept::MOST_KEPT;
use super::RobotId;
use super::teams::Hearing;
use crate::log::LogState;
use crate::policy::{Reason, Verdict};
use crate::ranking::{Assessor, Benefit, Region};
use crate::state_index::StateIndex;
use crate::task::Role;
use crate::wire::{Asked, CloseCall};
use crate::{ActionSet, Moment, PolicyKey, Shown, Situation, Value};

/// The room for kept questions' pictures. A question whose picture does not fit is not kept.
const KEPT_PICTURE_BYTES: usize = 32 << 20;
/// A report takes no further picture once it has this much of them. The rest follow later.
const REPORTED_PICTURE_BYTES: usize = 256 << 10;
/// The most robots, and the most silent teammates, that a question names.
const MOST_NAMED: usize = 3;

pub(super) struct Question {
    pub situation: Situation,
    /// The actions that only `never` rules bar there.
    pub ruled_out: ActionSet,
    reason: Reason,
    /// When the first of its robots began to wait, or it was first kept.
    since: Moment,
    /// None, if it is kept.
    pub robots: SmallVec<[RobotId; 4]>,
    pub shown: Option<Box<Shown>>,
    picture_sent: bool,
    /// Answered. It lingers, unseen, until its robots have observed again.
    freed: bool,
    /// Whether a newer `never` bars more in its state. It may not hold in a state within the
    /// tolerances, so robots ask anew.
    is_overtaken: bool,
    /// Breaks ties without regard to the state, so that the first few are a fair sample.
    lot: u64,
    /// Worked out for a report, and forgotten when its policy changes.
    benefit: Option<Box<Benefit>>,
}

impl Question {
    fn has_waiting(&self) -> bool {
        !self.freed && !self.robots.is_empty()
    }

    fn assess(&mut self, assessor: &mut Assessor) {
        if self.benefit.is_none() {
            self.benefit = assessor.assess(&self.situation).map(Box::new);
        }
    }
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
    /// The questions that no lesson answers.
    index: HashMap<(PolicyKey, ActionSet), StateIndex<u32>>,
    /// How many of those have robots waiting.
    open: usize,
    kept: Kept,
    /// The slots of those in the last report. The hub has forgotten the pictures of all others.
    reported: Vec<usize>,
    places: Vec<Option<Place>>,
}

fn group(situation: &Situation) -> (PolicyKey, ActionSet) {
    (situation.policy.clone(), situation.barred.clone())
}

impl Questions {
    /// How many questions have robots waiting.
    pub fn count(&self) -> usize {
        self.open
    }

    /// How many have none.
    pub fn kept_count(&self) -> usize {
        self.kept.count()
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
        let is_barred_alike = |question: &Question| {
            !question.is_overtaken && question.situation.barred == situation.barred
        };
        self.question_of(robot).is_some_and(is_barred_alike)
            && self.asks_in(robot, role, &situation.state)
    }

    /// The same, whatever actions are barred.
    pub fn asks_in(&self, robot: RobotId, role: &Role, state: &[Value]) -> bool {
        self.question_of(robot).is_some_and(|question| {
            !question.freed && role.same_situation(&question.situation.state, state)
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
        let known = self.find(role, situation);
        let slot = known.unwrap_or_else(|| self.insert(role, situation, reason, since));
        let question = &mut self.questions[slot];
        if question.robots.is_empty() {
            self.open += 1;
        }
        if question.robots.is_empty() && known.is_some() {
            self.kept.remove(slot);
            question.reason = reason;
            question.since = since;
            question.shown = None;
        }
        if self.places.len() <= robot.index() {
            self.places.resize(robot.index() + 1, None);
        }
        self.places[robot.index()] =
            Some(Place { question: slot as u32, at: question.robots.len() as u32 });
        question.robots.push(robot);
        question.since = question.since.min(since);
        question
    }

    fn find(&self, role: &Role, situation: &Situation) -> Option<usize> {
        let index = self.index.get(&group(situation))?;
        let mut slots = index.matching(role, &situation.state).map(|(_, slot)| *slot as usize);
        slots.find(|&slot| !self.questions[slot].is_overtaken)
    }

    fn insert(
        &mut self,
        role: &Role,
        situation: &Situation,
        reason: Reason,
        since: Moment,
    ) -> usize {
        let slot = self.questions.insert(Question {
            lot: foldhash::quality::FixedState::default().hash_one(situation),
            situation: situation.clone(),
            ruled_out: ActionSet::default(),
            reason,
            since,
            robots: SmallVec::new(),
            shown: None,
            picture_sent: false,
            freed: false,
            is_overtaken: false,
            benefit: None,
        });
        *self.index.entry(group(situation)).or_default().entry(role, &situation.state) =
            slot as u32;
        slot
    }

    /// Keeps a question on which no robot waits, if it is not there already and there is room.
    pub fn keep(
        &mut self,
        role: &Role,
        (situation, ruled_out): (&Situation, ActionSet),
        reason: Reason,
        shown: Option<&Shown>,
        now: Moment,
    ) {
        if self.kept.has_room(now) && self.find(role, situation).is_none() {
            let slot = self.insert(role, situation, reason, now);
            self.questions[slot].shown = shown.cloned().map(Box::new);
            self.questions[slot].ruled_out = ruled_out;
            self.add_kept(slot, now);
        }
    }

    /// Gives kept questions back the actions that no `never` bars any more. Robots that wait do
    /// that themselves, by asking anew.
    fn lift_bars(&mut self, log: &LogState) {
        let is_ruled = |slot: &usize| !self.questions[*slot].ruled_out.is_empty();
        for slot in Vec::from_iter(self.kept.slots().filter(is_ruled)) {
            let Question { situation, ruled_out, .. } = &self.questions[slot];
            let own = situation.barred.iter().filter(|&action| !ruled_out.contains(action));
            let unbound = Situation { barred: own.collect(), ..situation.clone() };
            let lifted = log.rules().bind(&unbound).into_owned();
            if ruled_out.iter().all(|action| lifted.barred.contains(action)) {
                continue;
            }
            self.close(slot);
            let role = log.task().role(lifted.policy.role);
            let verdict = log.judge(&lifted);
            if matches!(verdict, Verdict::Sure(_)) || self.find(role, &lifted).is_some() {
                self.kept.remove(slot);
                self.remove(slot);
                continue;
            }
            *self.index.entry(group(&lifted)).or_default().entry(role, &lifted.state) = slot as u32;
            let question = &mut self.questions[slot];
            if let Verdict::Unsure(reason, _) = verdict {
                question.reason = reason;
            }
            question.ruled_out = log.rules().ruled_out(&lifted, &unbound.barred);
            question.situation = lifted;
            (question.freed, question.is_overtaken, question.picture_sent) = (false, false, false);
            question.benefit = None;
        }
    }

    fn add_kept(&mut self, slot: usize, now: Moment) {
        let bytes = |slot: usize| {
            let picture = self.questions[slot].shown.as_ref().and_then(|it| it.picture.as_ref());
            picture.map_or(0, |picture| picture.len())
        };
        let all_bytes = || self.kept.slots().chain([slot]).map(bytes).sum::<usize>();
        if bytes(slot) > 0 && all_bytes() > KEPT_PICTURE_BYTES {
            return self.remove(slot);
        }
        if let Some(oldest) = self.kept.add(slot, now) {
            self.remove(oldest);
        }
    }

    /// Takes `robot` out of its question, if it has one. A question goes with its last robot.
    pub fn withdraw(&mut self, robot: RobotId) {
        if let Some(slot) = self.take_out(robot) {
            self.remove(slot);
        }
    }

    /// The same for a robot that has come to another situation. Its question is kept, unless a
    /// teammate's silence raised it: links drop all the time, and come back untaught.
    pub fn move_on(&mut self, robot: RobotId, role: &Role, now: Moment) {
        let Some(slot) = self.take_out(robot) else { return };
        let Question { situation, freed, .. } = &self.questions[slot];
        let missed_teammate = situation.state[role.observed..].iter().any(|value| value.is_null());
        if *freed || missed_teammate || !self.kept.has_room(now) {
            return self.remove(slot);
        }
        self.add_kept(slot, now);
    }

    /// Returns the slot of the robot's question, if it was the last to wait there.
    fn take_out(&mut self, robot: RobotId) -> Option<usize> {
        let place = self.places.get_mut(robot.index())?.take()?;
        let slot = place.question as usize;
        let Question { robots, freed, .. } = &mut self.questions[slot];
        robots.swap_remove(place.at as usize);
        if let Some(moved) = robots.get(place.at as usize) {
            self.places[moved.index()] = Some(place);
        }
        self.open -= usize::from(robots.is_empty() && !*freed);
        robots.is_empty().then_some(slot)
    }

    fn remove(&mut self, slot: usize) {
        self.close(slot);
        self.questions.remove(slot);
    }

    fn close(&mut self, slot: usize) {
        let question = &mut self.questions[slot];
        if std::mem::replace(&mut question.freed, true) {
            return;
        }
        self.open -= usize::from(!question.robots.is_empty());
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
            question.benefit = None;
            question.is_overtaken =
                log_state.rules().bind(&question.situation).barred != question.situation.barred;
            match log_state.judge(&question.situation) {
                Verdict::Sure(_) => answered.push(slot),
                Verdict::Unsure(Reason::NotAllowed, _) if question.reason == Reason::Failed => {}
                Verdict::Unsure(reason, _) => question.reason = reason,
                Verdict::Refitting => {}
            }
        }
        for slot in answered {
            if self.questions[slot].robots.is_empty() {
                self.kept.remove(slot);
                self.remove(slot);
            } else {
                freed(&self.questions[slot]);
                self.close(slot);
            }
        }
    }

    /// Each situation in which robots wait, and how many.
    pub fn waiting(&self) -> impl Iterator<Item = (&Situation, u64)> {
        let questions = self.questions.iter().map(|(_, question)| question);
        let open = questions.filter(|question| question.has_waiting());
        open.map(|question| (&question.situation, question.robots.len() as u64))
    }

    pub fn oldest(&self) -> Option<&Question> {
        let open = self.questions.iter().map(|(_, question)| question);
        open.filter(|question| question.has_waiting())
            .min_by_key(|question| (question.since, question.lot))
    }

    /// Has the pictures sent again, as after a report that was lost.
    pub fn repeat_pictures(&mut self) {
        self.questions.iter_mut().for_each(|(_, question)| question.picture_sent = false);
    }

    /// For a report: up to `limit` questions on which robots wait, half as many kept ones, and
    /// how many robots wait in each region.
    pub fn for_report(
        &mut self,
        limit: usize,
        log: &LogState,
        hearing: &Hearing,
    ) -> (Vec<Asked>, Vec<(Region, u32)>) {
        self.lift_bars(log);
        let assessor = &mut Assessor::new(log);
        let (mut slots, crowds) = selection::waiting(&mut self.questions, limit, assessor);
        let kept = self.kept.slots().collect();
        slots.extend(selection::kept(&mut self.questions, kept, limit / 2, assessor));
        let earlier = std::mem::replace(&mut self.reported, slots.clone());
        let mut picture_bytes = 0;
        let asked = slots.into_iter().map(|slot| {
            let question = &mut self.questions[slot];
            question.picture_sent &= earlier.contains(&slot);
            let shown = question.shown.as_deref();
            let picture = shown.and_then(|shown| shown.picture.clone());
            let has_room = picture_bytes < REPORTED_PICTURE_BYTES;
            let picture = picture.filter(|_| has_room && !question.picture_sent);
            picture_bytes += picture.as_ref().map_or(0, |picture| picture.len());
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
                benefit: question.benefit.as_deref().cloned(),
            }
        });
        (asked.collect(), crowds.largest())
    }
}
