//! Which lessons the teacher is asked about once more, and when.
//!
//! A lesson gets one second look, or two if it was answered both ways at the first. One that takes
//! its place there gets none. So they end.

mod doubt;
mod review;
mod uses;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

pub use doubt::Doubt;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
pub use review::{Review, Reviewed};
use uuid::Uuid;

use self::uses::Uses;
use super::question::may_ask;
use super::{Question, QuestionId};
use crate::log::{Confirmation, LogState, Plan, Refusal};
use crate::policy::Reason;
use crate::routing::Peer;
use crate::wire::{MOST_USES, Use};
use crate::{Lesson, PolicyKey, Revision, Taught};

/// The most second looks on offer.
const MOST_OFFERED: usize = 16;
/// Past this many doubts, the less pressing half is forgotten.
const MOST_DOUBTS: usize = 1024;
/// After this many other answers, a second look goes first.
const ANSWERS_PER_LOOK: u32 = 8;
/// A look whose answers were refused this often lapses. Its lesson stays among the doubtful.
const MOST_CONFLICTS: u8 = 3;
/// An urgent one lasts longer, since robots may be going wrong meanwhile.
const MOST_URGENT_CONFLICTS: u8 = 10;
/// After this many further entries, the teacher comes afresh to a lesson that they wavered on.
const ENTRIES_TO_FORGET: u64 = 16;

/// A lesson that deserves a second look.
#[derive(Clone, Debug)]
pub struct Doubtful {
    /// The lesson.
    pub lesson: Arc<Taught>,
    /// The most pressing reason.
    pub doubt: Doubt,
    /// About how many decisions it has driven.
    pub uses: u64,
}

struct Raised {
    doubt: Doubt,
    conflicts: u8,
}

/// Lessons are named by their revisions here, which a change of task leaves as they are.
#[derive(Default)]
pub struct SecondLooks {
    /// A script that is asked twice says the same, and doubts come at times that no run repeats.
    is_scripted: bool,
    raised: BTreeMap<Revision, Raised>,
    /// Lessons that are not confirmed, but that the teacher has weighed against another answer.
    weighed: HashSet<Revision>,
    /// Lessons that were confirmed only after another answer, and from when to ask again.
    wavered_on: HashMap<Revision, Revision>,
    uses: Uses,
    unreviewed: IndexSet<PolicyKey, foldhash::fast::RandomState>,
    /// The answers to other questions that were given while a look was on offer.
    passed_over: u32,
}

fn question_id(lesson: Revision, log_state: &LogState) -> QuestionId {
    QuestionId::of(("confirm", lesson), log_state)
}

/// The live lesson whose second look `answer` is for. The look need not be on offer any more.
fn looked_at<'a>(answer: &Lesson, log_state: &'a LogState) -> Option<&'a Arc<Taught>> {
    let question: QuestionId = answer.question.as_ref()?.parse().ok()?;
    let (situation, _) = answer.meaning(log_state.task()).ok()?;
    let mut lessons = log_state.policy(&situation.policy).answers(&situation.state).flatten();
    let lesson = lessons.find(|lesson| question_id(lesson.revision, log_state) == question);
    // Only a newer lesson goes before a rule, so confirming this one would change nothing.
    lesson.filter(|lesson| !log_state.rules().overrules(lesson))
}

impl SecondLooks {
    pub fn new(is_scripted: bool) -> Self {
        Self { is_scripted, ..Self::default() }
    }

    /// Asks for a second look at a live lesson, unless it has had one.
    pub fn raise(&mut self, lesson: &Taught, doubt: Doubt, log_state: &LogState) {
        let is_weighed = doubt != Doubt::AgainstRule && self.weighed.contains(&lesson.revision);
        if is_weighed || !doubt.applies_to(lesson, log_state) {
            return;
        }
        let raised = self.raised.entry(lesson.revision).or_insert(Raised { doubt, conflicts: 0 });
        raised.doubt = raised.doubt.min(doubt);
        if self.raised.len() > MOST_DOUBTS {
            for (lesson, _) in self.ranked(|_| true).split_off(MOST_DOUBTS / 2) {
                self.raised.remove(&lesson);
            }
        }
    }

    /// Takes the uses that a host reports.
    pub fn count_uses(&mut self, uses: &[Use], peer: &Peer, log_state: &LogState) {
        for &used in uses.iter().take(MOST_USES) {
            let lesson = log_state.live_at(used.lesson);
            let Some(lesson) = lesson.filter(|lesson| may_ask(peer, &lesson.situation, log_state))
            else {
                continue;
            };
            self.uses.add(lesson, used);
            if self.uses.is_much(lesson) {
                let is_due = |from: &Revision| *from <= log_state.head().revision;
                if self.wavered_on.get(&lesson.revision).is_some_and(is_due) {
                    self.wavered_on.remove(&lesson.revision);
                    self.raise(lesson, Doubt::Wavered, log_state);
                }
                self.raise(lesson, Doubt::MuchUsed, log_state);
            }
            if used.is_repeated {
                self.raise(lesson, Doubt::Repeated, log_state);
            }
        }
    }

    pub fn uses(&self, lesson: Revision) -> u64 {
        self.uses.of(lesson)
    }

    /// The plan for `answer`, if it is for a second look.
    pub fn plan(
        &mut self,
        id: Uuid,
        answer: &Lesson,
        log_state: &LogState,
    ) -> Option<Result<Plan, Refusal>> {
        let lesson = looked_at(answer, log_state).filter(|_| !log_state.is_taken(id))?;
        if lesson.is_repeated_by(answer, log_state.task()) {
            return Some(log_state.plan_confirm(Confirmation { id, lesson: lesson.id }));
        }
        let plan = log_state.plan_teach(id, answer);
        if let Err(Refusal::Conflict(_)) = plan
            && let Some(raised) = self.raised.get_mut(&lesson.revision)
        {
            raised.conflicts = raised.conflicts.saturating_add(1);
            // It has had its turn, and comes again at once only if it is urgent.
            self.passed_over = u32::from(raised.doubt.is_urgent());
        }
        Some(plan)
    }

    /// Takes a lesson that is in the log, with the question that it answers.
    pub fn learn(&mut self, lesson: &Taught, question: Option<QuestionId>, log_state: &LogState) {
        self.unreviewed.insert(lesson.situation.policy.clone());
        if lesson.import.is_some() {
            return;
        }
        let is_looked_at =
            |revision: &Revision| Some(question_id(*revision, log_state)) == question;
        if let Some(looked_at) = self.raised.keys().copied().find(is_looked_at) {
            self.raised.remove(&looked_at);
            self.weighed.insert(lesson.revision);
            // One that was replaced is in doubt again if an undo brings it back.
            self.weighed.extend(log_state.live_at(looked_at).map(|_| looked_at));
            // Only a confirmed answer can contest a rule.
            if log_state.rules().is_opposed_by(lesson) {
                self.raise(lesson, Doubt::AgainstRule, log_state);
            }
            self.passed_over = 0;
            return;
        }
        self.examine(lesson, log_state);
        let is_offered = self.raised.values().any(Raised::is_offered);
        self.passed_over = if is_offered { self.passed_over.saturating_add(1) } else { 0 };
    }

    /// Notes that a lesson was confirmed.
    pub fn confirm(&mut self, lesson: Uuid, log_state: &LogState) {
        self.passed_over = 0;
        let Some((lesson, _)) = log_state.lesson(lesson) else { return };
        let raised = self.raised.remove(&lesson.revision);
        if raised.is_some_and(|raised| raised.conflicts > 0 && raised.doubt != Doubt::Wavered) {
            let from = Revision(log_state.head().revision.0 + ENTRIES_TO_FORGET);
            self.wavered_on.insert(lesson.revision, from);
        }
    }

    /// Follows a change of task, after which the lessons may drive other decisions.
    pub fn retask(&mut self, log_state: &LogState) {
        self.uses = Uses::default();
        self.unreviewed = log_state.live().map(|lesson| lesson.situation.policy.clone()).collect();
    }

    fn examine(&mut self, lesson: &Taught, log_state: &LogState) {
        if let Some(doubt) = Doubt::of_new(lesson, log_state) {
            self.raise(lesson, doubt, log_state);
        }
    }

    /// An undone answer to a look leaves its lesson as doubtful as it was.
    pub fn undo(&mut self, id: Uuid, log_state: &LogState) {
        let confirmed = log_state.confirmation(id).map(|confirmation| confirmation.lesson);
        let undone = log_state.lesson(id).map(|(lesson, _)| lesson);
        let replaced = undone.into_iter().flat_map(|lesson| lesson.replaces.iter().copied());
        for id in confirmed.into_iter().chain(replaced) {
            let revision = log_state.lesson(id).map(|(lesson, _)| lesson.revision);
            let Some(lesson) = revision.and_then(|revision| log_state.live_at(revision)) else {
                continue;
            };
            self.unreviewed.insert(lesson.situation.policy.clone());
            self.examine(lesson, log_state);
            if self.uses.is_much(lesson) {
                self.raise(lesson, Doubt::MuchUsed, log_state);
            }
        }
        self.unreviewed.extend(undone.map(|lesson| lesson.situation.policy.clone()));
    }

    /// A lesson that is brought back is as doubtful as it was.
    pub fn bring_back(&mut self, lesson: &Taught, log_state: &LogState) {
        self.unreviewed.insert(lesson.situation.policy.clone());
        if log_state.live_at(lesson.revision).is_some() {
            self.examine(lesson, log_state);
        }
    }

    /// Drops the doubts that the entries followed so far have ended.
    pub fn settle(&mut self, log_state: &LogState) {
        self.raised.retain(|&revision, raised| {
            log_state.live_at(revision).is_some_and(|live| raised.doubt.applies_to(live, log_state))
        });
    }

    /// The review of the policy whose changes have waited longest for one.
    pub fn next_review(&mut self, log_state: &LogState) -> Option<Review> {
        if self.is_scripted {
            return None;
        }
        let policy = self.unreviewed.shift_remove_index(0)?;
        // An undone lesson may name a role that the task has lost.
        let is_known = policy.role.index() < log_state.task().roles.len();
        is_known.then(|| Review::of(policy, log_state))
    }

    /// Takes the result of a review, in place of the policy's last.
    pub fn take_review(&mut self, reviewed: Reviewed, log_state: &LogState) {
        let Reviewed { task, policy, doubted } = reviewed;
        if !Arc::ptr_eq(&task, log_state.task()) {
            return;
        }
        self.raised.retain(|revision, raised| {
            let lesson = log_state.live_at(*revision);
            let is_cleared = raised.doubt == Doubt::Neighbours
                && raised.conflicts == 0
                && lesson.is_some_and(|lesson| lesson.situation.policy == policy)
                && !doubted.contains(revision);
            !is_cleared
        });
        for lesson in doubted.into_iter().filter_map(|revision| log_state.live_at(revision)) {
            self.raise(lesson, Doubt::Neighbours, log_state);
        }
    }

    /// The doubts that pass `keep`, the most pressing first.
    fn ranked(&self, keep: impl Fn(&Raised) -> bool) -> Vec<(Revision, Doubt)> {
        let kept = self.raised.iter().filter(|(_, raised)| keep(raised));
        let mut ranked = Vec::from_iter(kept.map(|(lesson, raised)| (*lesson, raised.doubt)));
        ranked.sort_by_cached_key(|&(lesson, doubt)| {
            (doubt, Reverse(self.uses.of(lesson)), Reverse(lesson))
        });
        ranked
    }

    fn on_offer(&self) -> impl Iterator<Item = (Revision, Doubt)> + use<> {
        let most = if self.is_scripted { 0 } else { MOST_OFFERED };
        self.ranked(Raised::is_offered).into_iter().take(most)
    }

    /// The looks on offer, the most pressing first.
    pub fn offered(&self, log_state: &LogState) -> Vec<(QuestionId, Doubt)> {
        self.on_offer().map(|(lesson, doubt)| (question_id(lesson, log_state), doubt)).collect()
    }

    /// The look that goes before the robots that wait, if one does.
    pub fn due(&self, log_state: &LogState) -> Option<QuestionId> {
        let may_go_first = |&(revision, doubt): &(Revision, Doubt)| {
            log_state.live_at(revision).is_some_and(|live| !doubt.is_premature(live, log_state))
        };
        let (lesson, doubt) = self.on_offer().find(may_go_first)?;
        let turn = if doubt.is_urgent() { 1 } else { ANSWERS_PER_LOOK };
        (self.passed_over >= turn).then(|| question_id(lesson, log_state))
    }

    /// A look, while it is open. It does not say what was taught.
    pub fn question(&self, id: QuestionId, log_state: &LogState) -> Option<Question> {
        let mut open = self.raised.iter().filter(|(_, raised)| raised.is_offered());
        let (lesson, _) = open.find(|(lesson, _)| question_id(**lesson, log_state) == id)?;
        let lesson = log_state.live_at(*lesson)?;
        Some(Question {
            id,
            situation: lesson.situation.clone(),
            reason: Reason::Confirm,
            waiting: 0,
            similar: 0,
            robots: Vec::new(),
            silent: Vec::new(),
            waited_ms: 0,
            context: None,
            picture: None,
            lesson: Some(lesson.id),
            held_by: None,
            either: None,
        })
    }

    /// The lessons in doubt, the most pressing first.
    pub fn doubtful(&self, log_state: &LogState) -> Vec<Doubtful> {
        let listed = self.ranked(|_| true).into_iter().filter_map(|(revision, doubt)| {
            let lesson = log_state.live_at(revision)?.clone();
            Some(Doubtful { lesson, doubt, uses: self.uses.of(revision) })
        });
        listed.collect()
    }
}

impl Raised {
    fn is_offered(&self) -> bool {
        self.conflicts < if self.doubt.is_urgent() { MOST_URGENT_CONFLICTS } else { MOST_CONFLICTS }
    }
}
