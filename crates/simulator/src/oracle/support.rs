//! What rules and lessons support in a state.

use super::history::Log;
use super::lesson::LessonRecord;
use super::rule::PlacedRule;
use crate::task::{ACTIONS, Actions, Edition, FAR, Facts, GAP, Kind};

/// Distances that differ by less than this count as equal.
const ROUNDING: f64 = 1e-9;

/// What a robot may do. Where the manual leaves a choice, it holds every outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Support {
    /// The actions that it was told to do.
    pub told: Actions,
    /// Those of them that a rule told it.
    pub ruled: Actions,
    /// Those with all that the rule calls as good, among which a `q` role goes by its values.
    pub as_good: Actions,
    /// Whether it may ask because its lessons disagree.
    pub is_disputed: bool,
    /// Whether it may ask because it was not told, or leave the state to its learner.
    pub is_open: bool,
    /// The actions of matching lessons that leave the choice between them open.
    pub undecided: Actions,
}

impl Support {
    const OPEN: Self =
        Self { told: 0, ruled: 0, as_good: 0, is_disputed: false, is_open: true, undecided: 0 };

    /// The first rule that covers the state decides, unless a newer lesson matches there. Where it
    /// may not have met a value, what comes after it may decide too.
    pub fn of(log: Log, kind: Kind, robot: &str, facts: &Facts, barred: Actions) -> Self {
        let edition = log.edition;
        let lessons = Vec::from_iter(log.lessons_of(kind, robot));
        let of_lessons_after = |age: usize| {
            let newer = || lessons.iter().filter(move |(number, _)| *number > age);
            // A lesson that is said again counts with all that have said it.
            let is_newer = |(number, lesson): &&(usize, &LessonRecord)| {
                *number > age || newer().any(|(_, newer)| newer.says_same_as(lesson, edition))
            };
            let counted = lessons.iter().filter(is_newer).map(|(_, lesson)| *lesson);
            Self::of_lessons(&Vec::from_iter(counted), facts, barred, edition)
        };
        let mut support = Self::default();
        for PlacedRule { rule, age, .. } in log.rules.live() {
            let content = &rule.content;
            let applies = !content.is_never && content.may_hold(kind, robot, facts);
            let choice = content.actions.iter().find(|&action| barred >> action & 1 == 0);
            let Some(&choice) = choice.filter(|_| applies) else { continue };
            if content.lacks_a_value(facts, edition) {
                break;
            }
            let as_good = content.actions.iter().fold(0, |all, action| all | 1 << action) & !barred;
            let ruled = Self { told: 1 << choice, ruled: 1 << choice, as_good, ..Self::default() };
            let decided = of_lessons_after(*age).unwrap_or(ruled);
            if support == Self::default() && rule.has_met(facts, edition) {
                return decided;
            }
            support = support.or(decided);
        }
        support.or(of_lessons_after(0).unwrap_or(Self::OPEN))
    }

    fn or(self, other: Self) -> Self {
        Self {
            told: self.told | other.told,
            ruled: self.ruled | other.ruled,
            as_good: self.as_good | other.as_good,
            is_disputed: self.is_disputed || other.is_disputed,
            is_open: self.is_open || other.is_open,
            undecided: self.undecided | other.undecided,
        }
    }

    /// What `lessons`, oldest first, say, if any matches and has an allowed action. Second choices
    /// yield to first ones, and the nearest state of the rest decides.
    fn of_lessons(
        lessons: &[&LessonRecord],
        facts: &Facts,
        barred: Actions,
        edition: Edition,
    ) -> Option<Self> {
        let has_say = |lesson: &&LessonRecord| {
            lesson.actions & !barred != 0 && lesson.matches(facts, edition, edition.tolerance)
        };
        let all = Vec::from_iter(lessons.iter().copied().filter(has_say));
        let stands = |lesson: &&LessonRecord| {
            !all.iter().any(|first| first.turns_down(lesson) && !lesson.turns_down(first))
        };
        let standing = Vec::from_iter(all.iter().copied().filter(stands));
        let voters = if standing.is_empty() { all } else { standing };
        let mut gaps = Vec::from_iter(voters.iter().map(|lesson| lesson.facts[GAP]));
        gaps.dedup();
        let distance = |gap: &Option<f64>| gap.zip(facts[GAP]).map_or(0.0, |(a, b)| (a - b).abs());
        let least = gaps.iter().map(distance).reduce(f64::min)?;
        let nearest = gaps.iter().filter(|gap| distance(gap) <= least + ROUNDING);
        let vote_at = |gap: &Option<f64>| {
            let there = voters.iter().copied().filter(|lesson| lesson.facts[GAP] == *gap);
            Self::of_vote(&Vec::from_iter(there), barred)
        };
        nearest.map(vote_at).reduce(Self::or)
    }

    /// Of one state's lessons, 80% must agree. If each two share an action, the newest holds.
    fn of_vote(voters: &[&LessonRecord], barred: Actions) -> Self {
        let votes = |action| voters.iter().filter(|lesson| lesson.actions & action != 0).count();
        let actions = (0..ACTIONS.len()).map(|action| 1 << action);
        let agreed: Actions = actions.filter(|&action| votes(action) * 5 >= voters.len() * 4).sum();
        let any_pair = |is_so: fn(&LessonRecord, &LessonRecord) -> bool| {
            voters.iter().any(|one| voters.iter().any(|other| is_so(one, other)))
        };
        if agreed & !barred != 0 {
            Self { told: agreed & !barred, ..Self::default() }
        } else if any_pair(|one, other| one.turns_down(other) && other.turns_down(one)) {
            Self { is_disputed: true, ..Self::default() }
        } else if any_pair(|one, other| one.actions & other.actions == 0) {
            let named = voters.iter().fold(0, |all, lesson| all | lesson.actions);
            Self { undecided: named & !barred, ..Self::OPEN }
        } else {
            Self { told: voters[voters.len() - 1].actions & !barred, ..Self::default() }
        }
    }
}

/// Whether a learner may make `action` of these lessons: five or more have the same nulls, and
/// among them are the action, each bool's value and a gap of that order.
pub fn may_generalise(
    lessons: &[&LessonRecord],
    facts: &Facts,
    action: usize,
    edition: Edition,
) -> bool {
    let has_nulls = |lesson: &&&LessonRecord| {
        edition.features().all(|at| lesson.facts[at].is_some() == facts[at].is_some())
    };
    let alike = Vec::from_iter(lessons.iter().filter(has_nulls));
    let is_seen = |at: usize| match at {
        GAP if facts[GAP] != Some(FAR) => true,
        _ => alike.iter().any(|lesson| lesson.facts[at] == facts[at]),
    };
    alike.len() >= 5
        && alike.iter().any(|lesson| lesson.actions >> action & 1 == 1)
        && edition.features().all(is_seen)
}
