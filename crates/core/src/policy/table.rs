//! The table learner: a state gets the action of the lessons that match it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Guess, Reason, Verdict};
use crate::state_index::StateIndex;
use crate::task::Role;
use crate::{ActionId, Answer, Revision, Situation, Taught, Value};

/// The share of one state's lessons that must agree.
const AGREEMENT: f32 = 0.8;

/// The lessons that say the same in one state, oldest first. Logs repeat themselves, and a
/// decision must not cost more for it.
pub(super) struct Group {
    pub answer: Answer,
    pub lessons: Vec<Arc<Taught>>,
}

type Groups<'a> = SmallVec<[&'a Group; 4]>;

impl Group {
    fn state(&self) -> &[Value] {
        &self.lessons[0].situation.state
    }

    fn newest(&self) -> Revision {
        self.lessons[self.lessons.len() - 1].revision
    }

    /// Of groups that are equally near, the one with the least rank counts.
    fn rank<'a>(&self, role: &'a Role) -> (Reverse<usize>, &'a str, Revision) {
        let name = &role.action(self.answer.action).name;
        (Reverse(self.lessons.len()), name, self.lessons[0].revision)
    }

    fn allowed(&self, role: &Role, situation: &Situation) -> impl Iterator<Item = ActionId> {
        let is_allowed = |&action: &_| role.allows(action, &situation.state, &situation.barred);
        self.answer.actions().filter(is_allowed)
    }

    fn is_allowed(&self, role: &Role, situation: &Situation) -> bool {
        self.allowed(role, situation).next().is_some()
    }
}

/// A policy's live lessons, by state.
#[derive(Default)]
pub(super) struct Table {
    groups: StateIndex<Vec<Group>>,
    count: usize,
    /// How many lessons name each action, if any do.
    by_action: BTreeMap<ActionId, usize>,
}

impl Table {
    pub fn add(&mut self, role: &Role, lesson: Arc<Taught>) {
        let answer = lesson.answer();
        self.count += 1;
        answer.actions().for_each(|action| *self.by_action.entry(action).or_default() += 1);
        let groups = self.groups.entry(role, &lesson.situation.state);
        if let Some(group) = groups.iter_mut().find(|group| group.answer == answer) {
            let at = group.lessons.partition_point(|other| other.revision < lesson.revision);
            return group.lessons.insert(at, lesson);
        }
        groups.reserve_exact(1);
        groups.push(Group { answer, lessons: vec![lesson] });
    }

    pub fn remove(&mut self, role: &Role, lesson: &Taught) {
        self.count -= 1;
        self.by_action.retain(|action, count| {
            *count -= usize::from(lesson.accepts(*action));
            *count > 0
        });
        let groups = self.groups.entry(role, &lesson.situation.state);
        for group in groups.iter_mut() {
            let found = group.lessons.binary_search_by_key(&lesson.revision, |kept| kept.revision);
            found.map(|at| group.lessons.remove(at)).ok();
        }
        groups.retain(|group| !group.lessons.is_empty());
        if groups.is_empty() {
            self.groups.remove(&lesson.situation.state);
        }
    }

    pub fn revise(&mut self, role: &Role, lesson: Arc<Taught>) {
        for group in self.groups.entry(role, &lesson.situation.state) {
            let found = group.lessons.binary_search_by_key(&lesson.revision, |kept| kept.revision);
            if let Ok(at) = found {
                group.lessons[at] = lesson.clone();
            }
        }
    }

    pub fn count_of(&self, action: ActionId) -> usize {
        self.by_action.get(&action).copied().unwrap_or(0)
    }

    /// The lessons whose states are within the tolerances of `state`, in groups that say the same.
    pub fn matching<'a>(
        &'a self,
        role: &'a Role,
        state: &'a [Value],
    ) -> impl Iterator<Item = &'a [Arc<Taught>]> {
        let groups = self.groups.matching(role, state).flat_map(|(_, groups)| groups);
        groups.map(|group| group.lessons.as_slice())
    }

    /// The first of the lessons that match `situation` and decide on `action`.
    pub fn deciding<'a>(
        &'a self,
        role: &'a Role,
        situation: &'a Situation,
        action: ActionId,
    ) -> Option<&'a Arc<Taught>> {
        let (voters, _) = self.voters(Revision(0), role, situation);
        voters.into_iter().find(|group| group.answer.accepts(action))?.lessons.first()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn lessons(&self) -> impl Iterator<Item = &Arc<Taught>> {
        self.groups.iter().flat_map(|(_, groups)| groups).flat_map(|group| &group.lessons)
    }

    pub fn exactly(&self, state: &[Value]) -> std::slice::Iter<'_, Group> {
        self.groups.get(state).map(|groups| groups.iter()).unwrap_or_default()
    }

    pub fn judge(&self, role: &Role, situation: &Situation) -> Verdict {
        self.judge_after(Revision(0), role, situation)
    }

    /// The verdict of the groups that have a lesson after `age`.
    pub fn judge_after(&self, age: Revision, role: &Role, situation: &Situation) -> Verdict {
        let (voters, any_match) = self.voters(age, role, situation);
        if let [only] = voters[..]
            && only.answer.also.is_empty()
        {
            return Verdict::Sure(Guess { action: only.answer.action, confidence: 1.0 });
        }
        let actions = voters.iter().flat_map(|group| group.allowed(role, situation));
        let Some(guess) = most_voted(role, &voters, actions) else {
            return Verdict::Unsure(if any_match { Reason::NotAllowed } else { Reason::New }, None);
        };
        if guess.confidence >= AGREEMENT {
            return Verdict::Sure(guess);
        }
        let any_pair = |is_so: fn(&Answer, &Answer) -> bool| {
            voters.iter().any(|one| voters.iter().any(|other| is_so(&one.answer, &other.answer)))
        };
        if any_pair(Answer::contradicts) {
            return Verdict::Unsure(Reason::Disputed, Some(guess));
        }
        // Answers that were each given with the other barred leave the choice open.
        if any_pair(|one, other| !one.overlaps(other)) {
            return Verdict::Unsure(Reason::Unsure, Some(guess));
        }
        // Each two agree on something, but no action suits all. So the last word holds.
        let newest = voters.iter().max_by_key(|group| group.newest());
        let actions = newest.into_iter().flat_map(|group| group.allowed(role, situation));
        Verdict::Sure(most_voted(role, &voters, actions).unwrap_or(guess))
    }

    /// The groups that have a say, and whether any matched at all. They are of one state: the
    /// nearest that matches and has an allowed first choice.
    fn voters<'a>(
        &'a self,
        age: Revision,
        role: &'a Role,
        situation: &'a Situation,
    ) -> (Groups<'a>, bool) {
        let mut voters = Groups::new();
        let mut any_match = false;
        for (_, groups) in self.groups.matching(role, &situation.state) {
            any_match = true;
            let newer = groups.iter().filter(|group| group.newest() > age);
            voters.extend(newer.filter(|group| group.is_allowed(role, situation)));
        }
        if voters.len() < 2 {
            return (voters, any_match);
        }
        if voters.iter().any(|group| !group.answer.barred.is_empty()) {
            let stands =
                |one: &&Group| !voters.iter().any(|first| one.answer.yields_to(&first.answer));
            let standing: Groups = voters.iter().copied().filter(stands).collect();
            // Where choices yield to each other in a circle, all of them vote.
            if !standing.is_empty() {
                voters = standing;
            }
        }
        let rank =
            |group: &&Group| (offset(role, &situation.state, group.state()), group.rank(role));
        let nearest = voters.iter().copied().min_by_key(rank).map(Group::state);
        voters.retain(|group| Some(group.state()) == nearest);
        (voters, any_match)
    }

    /// Up to `limit` of the lessons that vote, taking from each group in turn so that a dispute
    /// shows all its sides.
    pub fn behind(&self, role: &Role, situation: &Situation, limit: usize) -> Vec<Arc<Taught>> {
        let (voters, _) = self.voters(Revision(0), role, situation);
        let turns = voters.iter().flat_map(|group| group.lessons.iter().take(limit).enumerate());
        let mut turns: Vec<_> = turns.collect();
        turns.sort_by_key(|(turn, lesson)| (*turn, lesson.revision));
        turns.into_iter().take(limit).map(|(_, lesson)| lesson.clone()).collect()
    }

    /// The most similar lesson that has the same nulls and an allowed action.
    pub fn nearest(&self, role: &Role, situation: &Situation) -> Option<&Arc<Taught>> {
        let Situation { state, barred, .. } = situation;
        // Without this, the search would read every lesson in vain.
        self.by_action.keys().find(|&&action| role.allows(action, state, barred))?;
        let is_allowed = |group: &Group| group.is_allowed(role, situation);
        let nearest = self.groups.nearest(role, state, |groups| groups.iter().any(is_allowed));
        let allowed = nearest.into_iter().flatten().filter(|group| is_allowed(group));
        allowed.min_by_key(|group| group.rank(role))?.lessons.first()
    }
}

/// Of `actions`, the one that most lessons accept, or else that most name first.
fn most_voted(
    role: &Role,
    voters: &[&Group],
    actions: impl Iterator<Item = ActionId>,
) -> Option<Guess> {
    let mut votes = BTreeMap::<ActionId, (usize, usize)>::new();
    for Group { answer, lessons } in voters {
        for action in answer.actions() {
            let (accepted, first) = votes.entry(action).or_default();
            *accepted += lessons.len();
            *first += if action == answer.action { lessons.len() } else { 0 };
        }
    }
    let action =
        actions.max_by_key(|action| (votes[action], Reverse(&role.action(*action).name)))?;
    let total: usize = voters.iter().map(|group| group.lessons.len()).sum();
    Some(Guess { action, confidence: votes[&action].0 as f32 / total as f32 })
}

/// The squared distance between two states that match, in billionths of each tolerance. Whole
/// numbers keep the order of the features from changing the sum.
fn offset(role: &Role, first: &[Value], second: &[Value]) -> u128 {
    let pairs = role.features.iter().zip(first.iter().zip(second)).filter(|(_, (a, b))| a != b);
    let steps = pairs.filter_map(|(feature, (a, b))| {
        if feature.kind.is_array() {
            return Some((feature.array_difference(first, second) * 1e9).ceil() as u128);
        }
        Some(((a.get()? - b.get()?).abs() / feature.kind.tolerance() * 1e9).ceil() as u128)
    });
    steps.map(|steps| steps.max(1).pow(2)).sum()
}
