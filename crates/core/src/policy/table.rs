//! The table learner: a state gets the action of the lessons that match it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Guess, Reason, Verdict};
use crate::state_index::StateIndex;
use crate::task::Role;
use crate::{ActionId, ActionSet, Revision, Situation, Taught, Value};

/// The share of one state's lessons that must agree.
const AGREEMENT: f32 = 0.8;

/// The lessons that say the same in one state, oldest first. Logs repeat themselves, and a
/// decision must not cost more for it.
pub(super) struct Answer {
    pub action: ActionId,
    pub barred: ActionSet,
    pub lessons: Vec<Arc<Taught>>,
}

type Answers<'a> = SmallVec<[&'a Answer; 4]>;

impl Answer {
    fn state(&self) -> &[Value] {
        &self.lessons[0].situation.state
    }

    /// Of answers that are equally near, the one with the least rank counts.
    fn rank<'a>(&self, role: &'a Role) -> (Reverse<usize>, &'a str, Revision) {
        (Reverse(self.lessons.len()), &role.action(self.action).name, self.lessons[0].revision)
    }

    fn contradicts(&self, other: &Self) -> bool {
        self.lessons[0].situation.contradicts(self.action, other.action, &other.barred)
    }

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
        for answer in &voters {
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
        if guess.confidence >= AGREEMENT {
            return Verdict::Sure(guess);
        }
        // Answers that were each given with the other barred differ, but are no dispute.
        let is_disputed =
            voters.iter().any(|one| voters.iter().any(|other| one.contradicts(other)));
        Verdict::Unsure(if is_disputed { Reason::Disputed } else { Reason::Unsure }, Some(guess))
    }

    /// The answers that have a say, and whether any matched at all. They are of one state: the
    /// nearest that matches and has an allowed first choice.
    fn voters<'a>(
        &'a self,
        role: &'a Role,
        Situation { state, barred, .. }: &'a Situation,
    ) -> (Answers<'a>, bool) {
        let mut voters = Answers::new();
        let mut any_match = false;
        for (_, answers) in self.answers.matching(role, state) {
            any_match = true;
            voters.extend(answers.iter().filter(|one| role.allows(one.action, state, barred)));
        }
        if voters.len() < 2 {
            return (voters, any_match);
        }
        if voters.iter().any(|answer| !answer.barred.is_empty()) {
            let stands = |answer: &&Answer| !voters.iter().any(|first| answer.yields_to(first));
            let standing: Answers = voters.iter().copied().filter(stands).collect();
            // Where choices yield to each other in a circle, all of them vote.
            if !standing.is_empty() {
                voters = standing;
            }
        }
        let rank = |answer: &&Answer| (offset(role, state, answer.state()), answer.rank(role));
        let nearest = voters.iter().copied().min_by_key(rank).map(Answer::state);
        voters.retain(|answer| Some(answer.state()) == nearest);
        (voters, any_match)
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
        let allowed = nearest.into_iter().flatten().filter(is_allowed);
        allowed.min_by_key(|answer| answer.rank(role))?.lessons.first()
    }
}

/// The squared distance between two states that match, in billionths of each tolerance. Whole
/// numbers keep the order of the features from changing the sum.
fn offset(role: &Role, first: &[Value], second: &[Value]) -> u128 {
    let pairs = role.features.iter().zip(first.iter().zip(second)).filter(|(_, (a, b))| a != b);
    let steps = pairs.filter_map(|(feature, (a, b))| {
        Some(((a.get()? - b.get()?).abs() / feature.kind.tolerance() * 1e9).ceil() as u128)
    });
    steps.map(|steps| steps.max(1).pow(2)).sum()
}
