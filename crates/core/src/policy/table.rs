//! The table learner: a state gets the action of the lessons that match it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Guess, Reason, Verdict};
use crate::state_index::StateIndex;
use crate::task::Role;
use crate::{ActionId, ActionSet, Situation, Taught, Value};

/// The share of matching lessons that must agree.
const AGREEMENT: f32 = 0.8;

/// The lessons that say the same in one state, oldest first. Logs repeat themselves, and a
/// decision must not cost more for it.
pub(super) struct Answer {
    pub action: ActionId,
    pub barred: ActionSet,
    pub lessons: Vec<Arc<Taught>>,
}

impl Answer {
    fn is_of(&self, lesson: &Taught) -> bool {
        self.action == lesson.action && self.barred == lesson.situation.barred
    }

    /// Whether this is the second choice, given while `first`'s action was barred.
    fn yields_to(&self, first: &Self) -> bool {
        self.barred.contains(first.action) && !first.barred.contains(self.action)
    }
}

/// A policy's live lessons, by state.
#[derive(Default)]
pub(super) struct Table {
    answers: StateIndex<Vec<Answer>>,
    count: usize,
    /// How many lessons each action has, if any.
    by_action: BTreeMap<ActionId, usize>,
}

impl Table {
    pub fn add(&mut self, role: &Role, lesson: Arc<Taught>) {
        self.count += 1;
        *self.by_action.entry(lesson.action).or_default() += 1;
        let answers = self.answers.entry(role, &lesson.situation.state);
        if let Some(answer) = answers.iter_mut().find(|answer| answer.is_of(&lesson)) {
            let at = answer.lessons.partition_point(|other| other.revision < lesson.revision);
            return answer.lessons.insert(at, lesson);
        }
        let (action, barred) = (lesson.action, lesson.situation.barred.clone());
        answers.reserve_exact(1);
        answers.push(Answer { action, barred, lessons: vec![lesson] });
    }

    pub fn remove(&mut self, role: &Role, lesson: &Taught) {
        self.count -= 1;
        self.by_action.entry(lesson.action).and_modify(|count| *count -= 1);
        self.by_action.retain(|_, count| *count > 0);
        let answers = self.answers.entry(role, &lesson.situation.state);
        for answer in answers.iter_mut() {
            let found = answer.lessons.binary_search_by_key(&lesson.revision, |kept| kept.revision);
            found.map(|at| answer.lessons.remove(at)).ok();
        }
        answers.retain(|answer| !answer.lessons.is_empty());
        if answers.is_empty() {
            self.answers.remove(&lesson.situation.state);
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn lessons(&self) -> impl Iterator<Item = &Arc<Taught>> {
        self.answers.iter().flat_map(|(_, answers)| answers).flat_map(|answer| &answer.lessons)
    }

    pub fn exactly(&self, state: &[Value]) -> std::slice::Iter<'_, Answer> {
        self.answers.get(state).map(|answers| answers.iter()).unwrap_or_default()
    }

    pub fn judge(&self, role: &Role, situation: &Situation) -> Verdict {
        let (voters, any_match) = self.voters(role, situation);
        let mut votes = SmallVec::<[(ActionId, usize); 4]>::new();
        for answer in voters {
            match votes.iter_mut().find(|(action, _)| *action == answer.action) {
                Some((_, count)) => *count += answer.lessons.len(),
                None => votes.push((answer.action, answer.lessons.len())),
            }
        }
        let total: usize = votes.iter().map(|(_, count)| count).sum();
        let rank =
            |(action, count): &(ActionId, usize)| (*count, Reverse(&role.action(*action).name));
        let Some((action, count)) = votes.into_iter().max_by_key(rank) else {
            return Verdict::Unsure(if any_match { Reason::NotAllowed } else { Reason::New }, None);
        };
        let guess = Guess { action, confidence: count as f32 / total as f32 };
        if guess.confidence < AGREEMENT {
            return Verdict::Unsure(Reason::Disputed, Some(guess));
        }
        Verdict::Sure(guess)
    }

    /// The matching answers that have a say, and whether any matched at all.
    fn voters<'a>(
        &'a self,
        role: &'a Role,
        Situation { state, barred, .. }: &'a Situation,
    ) -> (SmallVec<[&'a Answer; 4]>, bool) {
        let (mut allowed, mut any_match) = (SmallVec::<[&Answer; 4]>::new(), false);
        for answer in self.answers.matching(role, state).flat_map(|(_, answers)| answers) {
            any_match = true;
            allowed.extend(role.allows(answer.action, state, barred).then_some(answer));
        }
        if allowed.iter().any(|answer| !answer.barred.is_empty()) {
            let stands = |answer: &&Answer| !allowed.iter().any(|first| answer.yields_to(first));
            let standing: SmallVec<_> = allowed.iter().copied().filter(stands).collect();
            // Where choices yield to each other in a circle, all of them vote.
            if !standing.is_empty() {
                allowed = standing;
            }
        }
        (allowed, any_match)
    }

    /// Up to `limit` of the lessons that vote, taking from each answer in turn so that a dispute
    /// shows all its sides.
    pub fn behind(&self, role: &Role, situation: &Situation, limit: usize) -> Vec<Arc<Taught>> {
        let (voters, _) = self.voters(role, situation);
        let turns = voters.iter().flat_map(|answer| answer.lessons.iter().take(limit).enumerate());
        let mut turns: Vec<_> = turns.collect();
        turns.sort_by_key(|(turn, lesson)| (*turn, lesson.revision));
        turns.into_iter().take(limit).map(|(_, lesson)| lesson.clone()).collect()
    }

    /// The most similar lesson that has the same nulls and an allowed action.
    pub fn nearest(&self, role: &Role, situation: &Situation) -> Option<&Arc<Taught>> {
        let Situation { state, barred, .. } = situation;
        // Without this, the search would read every lesson in vain.
        self.by_action.keys().find(|&&action| role.allows(action, state, barred))?;
        let is_allowed = |answer: &&Answer| role.allows(answer.action, state, barred);
        let nearest =
            self.answers.nearest(role, state, |all| all.iter().any(|one| is_allowed(&one)));
        let rank = |answer: &&Answer| {
            let name = &role.action(answer.action).name;
            (Reverse(answer.lessons.len()), name, answer.lessons[0].revision)
        };
        nearest.into_iter().flatten().filter(is_allowed).min_by_key(rank)?.lessons.first()
    }
}
